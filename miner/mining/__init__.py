"""Turns stored events into memories: triggers, the offline scribe and the language model's journal."""
