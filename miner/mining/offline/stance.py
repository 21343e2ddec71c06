"""Tells words that are meant to last from their lookalikes, by a model of the whole message."""

from miner.language import lexicon
from miner.language.cues import PERSON
from miner.mining.learned import models
from miner.mining.learned.ngrams import Bag, character_grams, named, word_grams
from miner.model import Hold

# The model's classes, each with the reason for which it keeps a quotation from being confirmed.
STANCES = {
    "meant": Hold.NONE,
    "occasion": Hold.OCCASION,
    "paste": Hold.PASTED,
    "complaint": Hold.COMPLAINT,
    "report": Hold.REPORT,
    "irreversible": Hold.DESTRUCTIVE,
}
MEANT_SHARE = 0.4
CUES = (*PERSON, "one occasion", "complains", "hearsay", "hedges", "asks for a text", "letter", "gives a reason")


def features(message: str) -> list[Bag]:
    return [word_grams("w", message), character_grams("c", message), named("cue", lexicon.families_in(CUES, message))]


def doubt(message: str) -> Hold:
    """What else the message is likeliest to be, unless it is probably meant."""
    meant, *others = zip(models.load("stance").shares([features(message)])[0], STANCES.values(), strict=True)
    return Hold.NONE if meant[0] >= MEANT_SHARE else max(others)[1]
