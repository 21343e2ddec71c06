"""The queries behind ageing, which archives memories that are no longer needed."""

from collections import defaultdict
from typing import Literal, NamedTuple

from miner.store.connection import Store

AgeTier = Literal["ephemeral", "active", "durable"]


class Age(NamedTuple):
    """A row of `ages`. schema.sql explains the fields."""

    tier: AgeTier
    quiet_days: int
    strength: float
    evidence: str
    faded: bool


class Usage(NamedTuple):
    """What a memory's age depends on. `renewed` is when it was last said, recalled or acted on."""

    memory_id: int
    project_id: int | None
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
        """SELECT id, project_id, pinned OR kept AND withheld = '' OR id IN (SELECT memory_id FROM guards WHERE active),
                  max(sessions, 1) + max(user_votes, 0),
                  touched_at IS NOT NULL AND user_votes >= 0
                      OR EXISTS (SELECT 1 FROM recalls WHERE memory_id = memories.id),
                  last_seen,
                  max(last_seen, created_at, CASE WHEN user_votes >= 0 THEN coalesce(touched_at, '') ELSE '' END,
                      (SELECT coalesce(max(at), '') FROM recalls
                       WHERE memory_id = memories.id AND recalls.kind != 'start' AND vote >= 0)),
                  tier, quiet_days, strength, evidence, faded
           FROM memories LEFT JOIN ages ON ages.memory_id = memories.id WHERE status IN ('active', 'archived')"""
    )
    return [Usage._make([*row[:7], Age(*row[7:]) if row[7] else None]) for row in rows]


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


def save(store: Store, memory_id: int, age: Age) -> None:
    """Call it in a transaction, and derive afterwards."""
    store.execute(
        """INSERT INTO ages SELECT id, ?, ?, ?, ?, ? FROM memories WHERE id = ?
           ON CONFLICT DO UPDATE SET (tier, quiet_days, strength, evidence, faded) = (?, ?, ?, ?, ?)""",
        [*age, memory_id, *age],
    )
