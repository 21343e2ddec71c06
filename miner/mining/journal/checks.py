"""Checks an entry that the language model wrote against the events that it cites."""

import math
import re
from collections.abc import Sequence

from miner.language.words import terms
from miner.memory import gate
from miner.memory.record import USERS_PROBABILITY
from miner.mining.journal.answer import Change
from miner.mining.journal.excerpts import Excerpt
from miner.mining.learned.models import logit, sigmoid
from miner.model import Entity

LONGEST = 300
# Terms of the log-odds that an entry is usable: its state, the model's own confidence, and the number of sittings.
KEPT, WATCHED, OWN_CONFIDENCE, SITTINGS = 1.4, -0.6, 0.6, 0.5
# The highest probability of an entry, which is just below that of the user's own words.
SUREST = USERS_PROBABILITY - 0.01
ADDRESS = re.compile(r"\w+://[^\s`\"')]+")


def refusal(text: str, is_fix: bool, cited: Sequence[Excerpt]) -> str | None:
    """Why a new entry may not be stored at all."""
    if not cited:
        return "it cites no event"
    if not is_fix and all(excerpt.event.kind != "prompt" for excerpt in cited):
        return "a rule comes only from what the person said"
    return wording_refusal(text)


def wording_refusal(text: str) -> str | None:
    return gate.refusal(text) if 0 < len(text) <= LONGEST else "its text is empty or too long"


def held_because(text: str, change: Change, cited: Sequence[Excerpt], earlier: str = "") -> str:
    """Why the entry must wait for the user. `earlier` is the text that it had, or that it was made from."""
    if change.destructive or gate.is_destructive(text):
        return "it orders a step that cannot be undone"
    if not earlier and all(excerpt.event.doubt for excerpt in cited):
        return "it rests on words that were rewound, or that a program may have typed"
    evidence = " ".join([earlier, *map(_trusted_text, cited)])
    if not set(terms(text)) & set(terms(evidence)) or any(url not in evidence for url in ADDRESS.findall(text)):
        return "its sources do not bear its words out"
    return ""


def probability(is_kept: bool, own_confidence: float | None, sittings: int) -> float:
    """Estimate how likely the entry is to be usable. The model's own confidence runs low, so it is only one term."""
    own = logit(min(max(0.7 if own_confidence is None else own_confidence, 0.05), 0.95))
    odds = (KEPT if is_kept else WATCHED) + OWN_CONFIDENCE * own + SITTINGS * math.log(max(sittings, 1))
    return round(min(sigmoid(odds), SUREST), 3)


def entities(change: Change, text: str, cited: Sequence[Excerpt]) -> list[Entity]:
    """Those of the entry's people, files and tools that its text or its events name."""
    evidence = " ".join([text, *(str(excerpt.fields) for excerpt in cited)]).lower()
    named = [
        *(Entity("person", name) for name in change.people or ()),
        *(Entity("file", name.removeprefix("./").rstrip("/")) for name in change.files or ()),
        *(Entity("tool", name.partition(" ")[0]) for name in change.tools or ()),
    ]
    return [each for each in named if 1 < len(each.name) < 200 and each.name.lower() in evidence][:12]


def _trusted_text(excerpt: Excerpt) -> str:
    """The person's words and the agent's own. A tool's error is not among them."""
    return " ".join(str(value) for name, value in excerpt.fields.items() if name not in ("error", "marks"))
