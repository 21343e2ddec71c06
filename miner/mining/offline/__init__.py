"""Turns triggers into candidates for memories: grouping, the gate and the wording."""
