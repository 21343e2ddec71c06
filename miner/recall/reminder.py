"""Tells the user at the start of a session, now and then, how much waits for review."""

import os
import sqlite3
import time

from miner.store import waiting
from miner.system import locations

PAUSE_SECONDS = 3 * 86400


def review_reminder(db: sqlite3.Connection) -> str:
    """A line for the user, or "" if nothing waits or they were told in the last few days."""
    marker = os.path.join(locations.home(), ".reminded")
    if os.path.exists(marker) and 0 <= time.time() - os.path.getmtime(marker) < PAUSE_SECONDS:
        return ""
    counts = {"suggestion": len(waiting.suggestions(db)), "conflict": len(waiting.conflicts(db))}
    counts["proposed change"] = len(waiting.changes(db))
    parts = [f"{count} {noun}" if count == 1 else f"{count} {noun}s" for noun, count in counts.items() if count]
    if not parts:
        return ""
    try:
        os.close(os.open(marker, os.O_WRONLY | os.O_CREAT, 0o600))
        os.utime(marker)
    except OSError:  # without the marker, every session would be told
        return ""
    return f"miner: {' and '.join(parts)} to review. Run `miner review`."
