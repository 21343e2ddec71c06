"""What waits for review. The hook counts it too, so this module imports nothing slow."""

import sqlite3

SUGGESTIONS = "SELECT id FROM memories WHERE withheld = 'suggestion'"
CHANGES = "SELECT id FROM memories WHERE status = 'active' AND proposal_id"
CONFLICTS = """
SELECT newer_id, older_id, reason FROM conflicts
JOIN memories AS newer ON newer.id = newer_id JOIN memories AS older ON older.id = older_id
WHERE newer.status = 'active' AND older.status = 'active' AND NOT EXISTS (
    SELECT 1 FROM acts WHERE memory_id = newer_id AND other_id = older_id AND acts.kind = 'keep_both'
                       AND undone_at IS NULL)"""


def suggestions(db: sqlite3.Connection) -> list[int]:
    """The ids of the unconfirmed memories that the user has not voted down."""
    return [memory_id for (memory_id,) in db.execute(SUGGESTIONS)]


def changes(db: sqlite3.Connection) -> list[int]:
    """The ids of the memories for which a language model proposed a change that failed a check."""
    return [memory_id for (memory_id,) in db.execute(CHANGES)]


def conflicts(db: sqlite3.Connection) -> list[tuple[int, int, str]]:
    """The newer id, the older id and the reason of each conflict that the user has not settled."""
    return db.execute(f"{CONFLICTS} ORDER BY newer_id, older_id").fetchall()
