"""Finds the moments of surprise in one session.

Each trigger is a module with `detect(analysis)`, which scores events, and the `THRESHOLD` from which a score counts.
A repeat spans sessions, so it is found after grouping, in offline/repeats.py.
"""

from miner.mining.triggers import correction, instruction, reaction, recovery

DETECTORS = {"correction": correction, "instruction": instruction, "reaction": reaction, "recovery": recovery}
