"""Expires old conversations."""

from datetime import UTC, date, datetime

from miner.store import events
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
        # Without its whole conversation, mining might not find a lesson again, and would withdraw it.
        # It withdraws only the offline scribe's memories, so these stop counting as that scribe's.
        store.execute(
            """UPDATE memories SET scribe = 'retained' WHERE scribe = 'offline' AND status != 'withdrawn' AND id IN (
                   SELECT memory_id FROM sources JOIN events ON events.id = event_id
                   JOIN sessions ON sessions.id = session_id WHERE started_at < ?)""",
            [cutoff],
        )
        deleted = store.execute(
            """DELETE FROM events
               WHERE session_id IN (SELECT id FROM sessions WHERE started_at < :cutoff AND NOT changed)
                 AND at < :cutoff AND id NOT IN (
                   SELECT near.id FROM sources JOIN events AS cited ON cited.id = event_id
                   JOIN events AS near ON near.session_id = cited.session_id AND near.position
                        BETWEEN cited.position - :before AND cited.position + iif(cited.kind = 'call', :fix, :after)
                   WHERE near.id = cited.id OR near.kind != 'prompt')""",
            {"cutoff": cutoff, "before": BEFORE, "after": AFTER_PROMPT, "fix": AFTER_FAILURE},
        ).rowcount
        if deleted:
            events.reindex(store)
    return deleted
