"""Says what a failure of the database or the disk means, and what to do about it."""

import errno
import sqlite3

from miner.system import locations
from miner.system.errors import MinerError

EXPECTED = (MinerError, sqlite3.DatabaseError, OSError)

FULL = "the disk is full. Free some space: nothing is lost, and the next pass carries on."
DAMAGED = "the store is damaged, and left as it is. `miner restore` brings back a backup, and `--new` starts afresh."
ADVICE = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_IOERR: "the disk may be full or failing. Nothing is lost; the next pass carries on.",
    sqlite3.SQLITE_BUSY: "another program keeps the store locked. Close it and try again.",
    sqlite3.SQLITE_READONLY: "the store is read-only. Make it and its folder writable.",
    sqlite3.SQLITE_CANTOPEN: "the store cannot be opened. Check that it and its folder are yours and writable.",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}


def explain(error: Exception) -> str:
    """Return one line for the user about any of the EXPECTED errors."""
    if isinstance(error, sqlite3.DatabaseError):
        advice = ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "`miner doctor` checks the store.")
        return f"{locations.database()}: {error}: {advice}"
    if isinstance(error, OSError):
        cause = FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause
    return str(error)
