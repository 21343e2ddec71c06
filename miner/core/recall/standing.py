"""Orders the memories for the start of a session, when there is nothing yet to match them against."""

from miner.core.recall import rank
from miner.core.recall.rank import Hit
from miner.core.recall.shelf import Card, Shelf


def standing(shelf: Shelf) -> list[Hit]:
    """The project's memories and the global ones, those most likely to be needed first."""
    return rank.ranked(shelf, "start", [Hit(card, _parts(card)) for card in shelf.standing()])


def _parts(card: Card) -> dict[str, float]:
    # What the user wrote down has not had the chance to recur, and should not need to.
    sittings = max(card.sessions, 6 if card.users_own else 1)
    return {
        "pinned": 1000.0 if card.pinned else 1.0,
        "confidence": card.confidence,
        "importance": rank.importance(card) * sittings**0.5,
        "recency": rank.recency(card),
    }
