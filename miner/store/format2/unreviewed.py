"""The step to format 2 that holds back what format 1 mined and the user never reviewed."""

import logging
import uuid

from sqlite_utils import Database

REWORDED = "an earlier version of miner worded it"
UNCONFIRMED = "it waits for your review"
UNREVIEWED = "origin = 'mined' AND touched_at IS NULL AND status IN ('active', 'archived', 'superseded', 'withdrawn')"
# A short message that set a rule and was kept word for word. The next pass decides on it, and on the others, anew.
QUOTED_WHOLE = """EXISTS (
    SELECT 1 FROM sources JOIN events ON events.id = sources.event_id JOIN triggers ON triggers.event_id = events.id
    WHERE memory_id = memories.id AND triggers.kind = 'instruction' AND length(text) < length(summary) + 16
      AND instr(lower(text), lower(rtrim(summary, '.'))))"""
PROJECT_OF_SOURCE = """SELECT sessions.project_id FROM events JOIN sessions ON sessions.id = session_id
                       WHERE events.id = sources.event_id"""

log = logging.getLogger(__name__)


def hold_back(db: Database) -> None:
    """Reworded memories become suggestions, and global ones return to the projects where they were said."""
    db.execute(f"UPDATE memories SET scribe = 'legacy' WHERE scribe = 'offline' AND {UNREVIEWED}")
    held = db.execute(
        f"""UPDATE memories SET confirmed = 0, held_because = '{REWORDED}'
            WHERE scribe = 'legacy' AND confirmed AND NOT {QUOTED_WHOLE} RETURNING status"""
    ).fetchall()
    db.execute("UPDATE memories SET held_because = ? WHERE NOT confirmed AND held_because = ''", [UNCONFIRMED])
    everywhere = db.execute(f"SELECT id FROM memories WHERE project_id IS NULL AND {UNREVIEWED}").fetchall()
    narrowed = sum(_narrow(db, memory_id) for (memory_id,) in everywhere)
    if (suggestions := held.count(("active",))) or narrowed:
        log.warning(
            "This version of miner tells the agent less on its own. Of the memories that you never reviewed, %d are "
            "now suggestions, and %d global ones went back to the projects where they were said. Nothing was deleted. "
            "`miner backfill` confirms again what is safe, and `miner review` goes through the rest.",
            suggestions,
            narrowed,
        )


def _narrow(db: Database, memory_id: int) -> bool:
    """The project with most sources keeps the id, and each of the others gets a copy with its own sources."""
    rows = db.execute(
        f"""SELECT ({PROJECT_OF_SOURCE}) AS project FROM sources WHERE memory_id = ?
            GROUP BY project ORDER BY count(*) DESC, project""",
        [memory_id],
    ).fetchall()
    for (project_id,) in rows[1:]:
        original = {name: value for name, value in db.table("memories").get(memory_id).items() if name != "id"}
        copy = original | {"uid": uuid.uuid4().hex, "project_id": project_id}
        ids = {"copy": db.table("memories").insert(copy).last_pk, "original": memory_id, "project": project_id}
        db.execute(
            "INSERT INTO memory_index (rowid, text) SELECT :copy, text FROM memory_index WHERE rowid = :original", ids
        )
        db.execute(
            "INSERT INTO links (memory_id, entity_id) SELECT :copy, entity_id FROM links WHERE memory_id = :original",
            ids,
        )
        db.execute(
            f"UPDATE sources SET memory_id = :copy WHERE memory_id = :original AND ({PROJECT_OF_SOURCE}) = :project",
            ids,
        )
    if rows:
        db.execute("UPDATE memories SET project_id = ? WHERE id = ?", [rows[0][0], memory_id])
    return bool(rows)
