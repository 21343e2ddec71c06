"""Finds the moments of surprise. A module for each trigger: events in, triggers out, no I/O."""
