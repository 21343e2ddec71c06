"""Expires old conversations."""

from dataclasses import replace
from datetime import UTC, date, datetime

from miner.store import events, lessons
from miner.store.connection import Store, transaction

# How many events around a cited one are kept too: the steps beside a prompt, and the calls that fixed a failure.
BEFORE, AFTER_PROMPT, AFTER_FAILURE = 1, 1, 16


def cutoff_day(days: int) -> str:
    """Return the day before which events expire, or an empty string if none does.

    Events expire by whole days, so that the search index is rebuilt once a day rather than in every pass.
    """
    return date.fromordinal(max(1, datetime.now(UTC).toordinal() - days)).isoformat() if days else ""


def expire(store: Store, days: int) -> int:
    """Delete the events older than `days` that no memory needs, and return their number. 0 days keeps all."""
    if not (cutoff := cutoff_day(days)):
        return 0
    store.execute("PRAGMA secure_delete = ON")
    with transaction(store):
        _retain_lessons(store, cutoff)
        deleted = store.execute(
            """DELETE FROM events
               WHERE session_id IN (SELECT id FROM sessions WHERE started_at < :cutoff AND NOT changed)
                 AND at < :cutoff AND id NOT IN (
                   SELECT near.id FROM citations JOIN events AS cited ON cited.id = event_id
                   JOIN events AS near ON near.session_id = cited.session_id AND near.position
                        BETWEEN cited.position - :before AND cited.position + iif(cited.kind = 'call', :fix, :after)
                   WHERE near.id = cited.id OR near.kind != 'prompt')""",
            {"cutoff": cutoff, "before": BEFORE, "after": AFTER_PROMPT, "fix": AFTER_FAILURE},
        ).rowcount
        if deleted:
            events.reindex(store)
    return deleted


def _retain_lessons(store: Store, cutoff: str) -> None:
    """Take the lessons of expiring conversations from the offline scribe, which might not find them again."""
    rows = store.execute(
        """SELECT DISTINCT memory_id FROM citations JOIN events ON events.id = event_id
           JOIN sessions ON sessions.id = session_id JOIN memories ON memories.id = memory_id
           WHERE started_at < ? AND scribe = 'offline'""",
        [cutoff],
    )
    for memory_id, revisions in lessons.of(store, [memory_id for (memory_id,) in rows]).items():
        if revisions[-1].state == "keep":
            lessons.write(store, replace(revisions[-1], author="retained", group_id=""), memory_id)
