"""Orders the memories for the start of a session, when there is nothing yet to match them against."""

from miner.recall import rank
from miner.recall.block import LONGEST_LINE
from miner.recall.rank import Hit
from miner.store.recallable import Card, Shelf

# In replays, what came up in the last few days of work predicted the next repeat better than confidence or counts.
HALF_WEIGHT_DAYS, LEAST_RECENCY = 3, 0.1
# A fix can still arrive when its error does. A correction can only be prevented beforehand.
RECOVERY_WEIGHT = 0.3
# What the user wrote down has had no chance to recur, and should not need to.
USERS_OWN_SESSIONS = 9


def standing(shelf: Shelf) -> list[Hit]:
    """The project's memories and the global ones, those most likely to be needed first."""
    return rank.ranked(shelf, "start", [Hit(card, _parts(card)) for card in shelf.standing()])


def _parts(card: Card) -> dict[str, float]:
    is_fix = card.trigger == "recovery"
    quiet_days = 0 if card.users_own else card.quiet_days
    return {
        "pinned": 1e6 if card.pinned else 1.0,
        "confidence": max(card.confidence, 0.01),
        "importance": rank.importance(card) * max(card.sessions, USERS_OWN_SESSIONS if card.users_own else 1) ** 0.5,
        "recency": card.strength * max(1 / (1 + quiet_days / HALF_WEIGHT_DAYS), LEAST_RECENCY),
        "urgency": RECOVERY_WEIGHT if is_fix else 1.0,
        "brevity": max(len(card.summary) if is_fix else min(len(card.summary), LONGEST_LINE), 50) ** -0.5,
    }
