"""What differs between coding agents: their folders, hook events, tool names and instruction files."""
