"""Tells words that are meant to last from their lookalikes, by a model of the whole message."""

from functools import lru_cache

from miner.language import lexicon
from miner.language.cues import PERSON
from miner.mining.learned import models
from miner.mining.learned.ngrams import Bag, character_grams, named, word_grams

# The model's classes, each with the reason for which it keeps a quotation from being confirmed.
STANCES = {
    "meant": "",
    "occasion": "it may have been meant for one occasion",
    "paste": "the message may hold somebody else's words",
    "complaint": "it may be a complaint",
    "report": "it may be a report or an answer",
    "irreversible": "it may order a step that cannot be undone",
}
# The share that "meant" needs for a message that states a rule, and for a request, which also has to recur.
AS_A_RULE, AS_A_REQUEST = 0.4, 0.2
CUES = (*PERSON, "one occasion", "complains", "hearsay", "hedges", "asks for a text", "letter", "gives a reason")


def features(message: str) -> list[Bag]:
    return [word_grams("w", message), character_grams("c", message), named("cue", lexicon.families_in(CUES, message))]


@lru_cache(maxsize=8)  # each statement of a message asks
def doubt(message: str, least_share: float) -> str:
    """What else the message is likeliest to be, or "" if "meant" has this share."""
    meant, *others = zip(models.stance().shares([features(message)])[0], STANCES.values(), strict=True)
    return "" if meant[0] >= least_share else max(others)[1]
