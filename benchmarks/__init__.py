"""Measures miner from outside. docs/speed.md gives the method."""
