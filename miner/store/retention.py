"""Expires old conversations."""

from datetime import UTC, date, datetime

from miner.store import events
from miner.store.connection import Store, transaction

# A memory rests on more than the event that it cites: the steps beside a prompt, and the calls that fixed a failure.
BEFORE, AFTER_PROMPT, AFTER_FAILURE = 1, 1, 16


def expire(store: Store, days: int) -> int:
    """Delete the events older than `days` that no memory rests on, and return their number. 0 days keeps all."""
    if not days:
        return 0
    # Whole days, so that the index is rebuilt once a day rather than in every pass.
    cutoff = date.fromordinal(max(1, datetime.now(UTC).toordinal() - days)).isoformat()
    store.execute("PRAGMA secure_delete = ON")
    with transaction(store):
        # Without its whole conversation, mining might not find a lesson again, and would withdraw it.
        # It withdraws only the offline scribe's memories.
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
