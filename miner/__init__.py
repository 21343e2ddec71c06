"""Turns the surprises in coding-agent transcripts into memories. The Python API is `miner.api`."""

__version__ = "0.3.0"
