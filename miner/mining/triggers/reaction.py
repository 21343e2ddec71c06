"""A strong reaction: praise or frustration. The labels are too few to train on, so these are patterns."""

import re
from collections.abc import Iterator

from miner.language import lexicon
from miner.mining.analysis import Analysis
from miner.model import Trigger

THRESHOLD = 0.5
SIGNS = (
    "praise: a superlative",
    "praise: delight",
    "praise: a compliment",
    "frustration: swearing",
    "frustration: a groan",
    "frustration: has said it before",
    "frustration: says so",
)
HEAT = re.compile(r"[!！]{3}|[?？]{3}|\?!\?|\w\?\? ")
SHOUTED = re.compile(r"\b(?:STOP|WHY|WRONG|AGAIN|STILL|EXACT|DID|TOLD)\b|^(?:[A-Z']{2,20}[ ,.!]{1,3}){3}")
# Beyond this, a prompt is a brief or a paste, and its capitals and exclamations are formatting.
READ_CHARACTERS = 300


def detect(analysis: Analysis) -> Iterator[Trigger]:
    for turn in analysis.turns:
        said = turn.own[:READ_CHARACTERS]
        found = lexicon.families_in(SIGNS, said)
        if not found and turn.previous and said == turn.own and (HEAT.search(said) or SHOUTED.search(said)):
            found = ["frustration: shouting"]
        yield Trigger(turn.prompt.id, "reaction", 1 - 0.5 ** len(found), ", ".join(found))
