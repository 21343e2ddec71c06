"""Orders the memories for the start of a session, when there is nothing yet to match them against."""

from miner.recall import rank
from miner.recall.rank import Hit
from miner.store.recallable import MemoryLookup, MemoryRow

# In replays, what came up in the last few days of work predicted the next repeat better than confidence or counts.
HALF_WEIGHT_DAYS, LEAST_RECENCY = 3, 0.1
# The weight of a memory that a hook can still recall later: a fix with its error, or an entry at its moment.
LATER_WEIGHT = 0.3
# A memory that the user wrote counts as if it had come up in this many sessions.
USERS_OWN_SESSIONS = 9


def standing(lookup: MemoryLookup, every_moment: bool = False) -> list[Hit]:
    """Return the project's memories and the global ones, those most likely to be needed first.

    A journal entry about one file, command, error or topic is left out, since a hook recalls it at that moment. That
    can be too late, so it is included if it is pinned or has come up more than once, or with `every_moment`.
    """
    due = (m for m in lookup.standing() if every_moment or m.pinned or m.sessions > 1 or not _has_a_moment(m))
    return rank.for_the_agent(lookup, "start", [Hit(memory, _parts(memory)) for memory in due])


def _has_a_moment(memory: MemoryRow) -> bool:
    return memory.moment not in (None, "session")


def _parts(memory: MemoryRow) -> dict[str, float]:
    is_fix = memory.trigger == "recovery" and memory.moment != "session"
    quiet_days = 0 if memory.users_own else memory.quiet_days
    return {
        "pinned": 1e6 if memory.pinned else 1.0,
        "confidence": max(memory.confidence, 0.01),
        "importance": rank.importance(memory)
        * max(memory.sessions, USERS_OWN_SESSIONS if memory.users_own else 1) ** 0.5,
        "recency": memory.strength * max(1 / (1 + quiet_days / HALF_WEIGHT_DAYS), LEAST_RECENCY),
        "urgency": LATER_WEIGHT if is_fix or _has_a_moment(memory) else 1.0,
        "brevity": max(len(memory.summary), 50) ** -0.5,
    }
