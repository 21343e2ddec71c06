"""Reads the agents' transcripts into events."""
