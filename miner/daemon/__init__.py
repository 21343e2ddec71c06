"""The daemon: it schedules, watches and answers hooks, and leaves mining to a child process."""
