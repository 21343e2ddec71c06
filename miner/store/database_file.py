"""Low-level access to the SQLite file, light enough for the hook to import."""

from __future__ import annotations

import os
import sqlite3

# The format that this version writes, as kept in `PRAGMA user_version`. Raise it with each migration.
FORMAT = 3
# The hook must never wait for mining.
HOOK_LOCK_WAIT_SECONDS = 0.1
UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


def version(db: sqlite3.Connection) -> int:
    """The format that the file says it has."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def is_unwritable(error: BaseException) -> bool:
    """Whether the error may come from a full or read-only disk."""
    return isinstance(error, OSError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in UNWRITABLE


def connect_for_hook(path: str, wait: float = HOOK_LOCK_WAIT_SECONDS) -> sqlite3.Connection:
    """Connect without upgrading the store. On a full or read-only disk, the connection can only read."""
    db = sqlite3.connect(path, timeout=wait, isolation_level=None)
    try:
        version(db)
        db.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.Error as error:
        db.close()
        if not is_unwritable(error):
            raise
        return connect_read_only(path)
    return db


def connect_read_only(path: str) -> sqlite3.Connection:
    """Connect without creating the side files that even a reader needs in WAL mode.

    This takes no locks, so it is only for a disk on which nobody can write.
    """
    from urllib.parse import quote  # too slow to import on every hook call

    has_log = os.path.exists(f"{path}-wal") and os.path.getsize(f"{path}-wal") > 0
    options = "mode=ro&vfs=unix-none" if has_log else "immutable=1"
    uri = f"file:{quote(os.fsencode(path))}?{options}"
    db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the log's index in memory
    return db
