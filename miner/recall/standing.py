"""Orders the memories for the start of a session, when there is nothing yet to match them against."""

from miner.recall import rank
from miner.recall.rank import Hit
from miner.store.recallable import MemoryLookup, MemoryRow

# In replays, what came up in the last few days of work predicted the next repeat better than confidence or counts.
HALF_WEIGHT_DAYS, LEAST_RECENCY = 3, 0.1
# The weight of an entry that a hook can still recall at its moment, and of a fix, which comes back with its error.
LATER_WEIGHT, FIX_WEIGHT = 0.3, 1e-4
# A memory that the user wrote counts as if it had come up in this many sessions.
USERS_OWN_SESSIONS = 9


def standing(lookup: MemoryLookup) -> list[Hit]:
    """Return all that the project's agents are told, in the order in which they get room: rules before fixes."""
    return rank.for_the_agent(lookup, "start", [Hit(memory, _parts(memory)) for memory in lookup.standing()])


def _parts(memory: MemoryRow) -> dict[str, float]:
    quiet_days = 0 if memory.users_own else memory.quiet_days
    return {
        "pinned": 1e9 if memory.pinned else 1.0,
        "confidence": max(memory.confidence, 0.01),
        "importance": rank.importance(memory)
        * max(memory.sessions, USERS_OWN_SESSIONS if memory.users_own else 1) ** 0.5,
        "recency": memory.strength * max(1 / (1 + quiet_days / HALF_WEIGHT_DAYS), LEAST_RECENCY),
        "urgency": 1.0 if memory.moment in (None, "session") else LATER_WEIGHT,
        "kind": FIX_WEIGHT if memory.kind == "fix" else 1.0,
        "brevity": max(len(memory.summary), 50) ** -0.5,
    }
