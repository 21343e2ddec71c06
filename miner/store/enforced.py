"""The hook's SQL for guards. It works on every format, since the hook does not upgrade a store."""

from __future__ import annotations

import sqlite3

from miner.store.database_file import FORMAT, connect_for_hook, version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.store.guards import GuardKind

# Recall gives up on a busy store at once, but a guard must not.
LOCK_WAIT_SECONDS = 3


def connect(path: str) -> sqlite3.Connection:
    db = connect_for_hook(path, LOCK_WAIT_SECONDS)
    if version(db) > FORMAT:
        db.close()
        raise sqlite3.DatabaseError("a newer version of miner wrote it")
    return db


def switched_on(db: sqlite3.Connection) -> list[tuple[int | None, int, str, GuardKind, str, str]]:
    """Each guard's project, memory, summary, kind, patterns and step."""
    if not version(db):  # the store is being created
        return []
    return db.execute(
        """SELECT project_id, memory_id, summary, guards.kind, patterns, step
           FROM guards CROSS JOIN memories ON memories.id = memory_id WHERE active AND status = 'active'"""
    ).fetchall()


def log_denial(db: sqlite3.Connection, row: dict[str, object]) -> bool:
    """False if the store takes no write just now."""
    try:
        db.execute("PRAGMA busy_timeout = 0")
        db.execute(
            """INSERT OR IGNORE INTO recalls (memory_id, project_id, session, subagent, at, kind, cue, match)
               VALUES (:memory, :project, :session, :subagent, :at, :kind, :cue, :match)""",
            row,
        )
    except sqlite3.Error:
        return False
    return True
