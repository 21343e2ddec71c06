"""Orders the memories for the start of a session, when there is nothing yet to match them against."""

from miner.recall import rank
from miner.recall.rank import Hit
from miner.store.recallable import MemoryLookup, MemoryRow

# In replays, what came up in the last few days of work predicted the next repeat better than confidence or counts.
HALF_WEIGHT_DAYS, LEAST_RECENCY = 3, 0.1
# A fix can still arrive with its error, and an entry at its moment. A correction can only be prevented beforehand.
LATER_WEIGHT = 0.3
# What the user wrote down has had no chance to recur, and should not need to.
USERS_OWN_SESSIONS = 9


def standing(lookup: MemoryLookup, every_moment: bool = False) -> list[Hit]:
    """The project's memories and the global ones, those most likely to be needed first.

    A journal entry that is about one file, command, error or topic waits for that moment. But a hook speaks only
    after the fact, so one that is pinned or keeps coming up is stated here too, if there is room.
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
