"""Matches memories to a prompt, file, command or failure, ranks them, and formats the block for the agent."""
