"""The queries behind ageing, which archives memories that are no longer needed."""

from collections import defaultdict
from typing import Literal, NamedTuple

from miner.store.connection import Store

AgeTier = Literal["ephemeral", "active", "durable"]


class Age(NamedTuple):
    """A row of `ages`. format1/3_recall.sql explains the fields."""

    tier: AgeTier
    quiet_days: int
    strength: float
    evidence: str


class Usage(NamedTuple):
    """What a memory's age depends on. `renewed` is when it was last said, recalled or acted on."""

    memory_id: int
    project_id: int | None
    status: str
    kept: bool
    confirmations: int
    used: bool
    last_seen: str
    renewed: str
    stored: Age | None


def usages(store: Store) -> list[Usage]:
    """The usage of each current or archived memory.

    A recall at session start does not renew a memory, since it happens whether or not the memory is needed.
    """
    rows = store.execute(
        """SELECT id, project_id, status, pinned OR id IN (SELECT memory_id FROM guards WHERE active),
                  max(sessions, 1) + max(user_votes, 0),
                  touched_at IS NOT NULL AND user_votes >= 0
                      OR EXISTS (SELECT 1 FROM recalls WHERE memory_id = memories.id AND shown != 'name'),
                  last_seen,
                  max(last_seen, created_at, CASE WHEN user_votes >= 0 THEN coalesce(touched_at, '') ELSE '' END,
                      (SELECT coalesce(max(at), '') FROM recalls
                       WHERE memory_id = memories.id AND kind != 'start' AND vote >= 0)),
                  tier, quiet_days, strength, evidence
           FROM memories LEFT JOIN ages ON ages.memory_id = memories.id WHERE status IN ('active', 'archived')"""
    )
    return [Usage._make([*row[:8], Age(*row[8:]) if row[8] else None]) for row in rows]


def worked_days(store: Store) -> dict[int | None, list[str]]:
    """Each project's days of work in order, and under None, the days on which any was worked on."""
    rows = store.execute(
        """SELECT project_id, substr(started_at, 1, 10) FROM sessions WHERE subagent = '' AND NOT scripted
           UNION SELECT project_id, substr(at, 1, 10) FROM sessions CROSS JOIN events ON session_id = sessions.id
                 WHERE substr(started_at, 1, 10) != substr(ended_at, 1, 10) AND NOT scripted AND kind = 'prompt'"""
    )
    days: dict[int | None, set[str]] = defaultdict(set)
    for project_id, day in rows:
        days[project_id].add(day)
        days[None].add(day)
    return {project_id: sorted(found) for project_id, found in days.items()}


def save(store: Store, memory_id: int, age: Age, status: str) -> None:
    """Store a memory's age, and archive or revive it. Call it in a transaction."""
    store.execute("INSERT OR REPLACE INTO ages SELECT id, ?, ?, ?, ? FROM memories WHERE id = ?", [*age, memory_id])
    store.execute(
        """UPDATE memories SET status = :status
           WHERE id = :id AND status != :status AND status IN ('active', 'archived')""",
        {"status": status, "id": memory_id},
    )
