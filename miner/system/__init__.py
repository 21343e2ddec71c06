"""The operating system's side: file locations, the clock, errors, git, logs and the daemon's socket."""
