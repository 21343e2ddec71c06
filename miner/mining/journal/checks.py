"""Checks an entry's words against the events that it cites, and estimates how likely it is to be usable."""

import math
import re
from collections.abc import Callable, Sequence

from miner.memory import gate
from miner.mining.journal import bearing, names
from miner.mining.journal.answer import Change
from miner.mining.journal.excerpts import Excerpt
from miner.model import USERS_PROBABILITY, Entity, Hold
from miner.store.lessons import Revision

LONGEST, LONGEST_STEP, MOST_STEPS = 400, 240, 12
# Terms of the log-odds that an entry is usable: its state, the model's own confidence, and the number of sittings.
KEPT, WATCHED, OWN_CONFIDENCE, SITTINGS = 1.4, -0.6, 0.6, 0.5
# The highest probability of an entry, which is just below that of the user's own words.
SUREST = USERS_PROBABILITY - 0.01
# These steps stay within the person's own branch and its pull request.
WITHIN_THE_BRANCH = re.compile(
    r"(?i)\bpush(?:es|ing)?\b(?![^.;]*\b(?:main|master|trunk|default branch|tags?|prod\w*|force)\b)"
    r"|\b(?:post|submit|close)\b(?=[^.;]*\b(?:pr|pull request|review|thread|comment|reply)s?\b)"
)


def words_of(revision: Revision) -> str:
    return " ".join([revision.text, *(f"{step.rstrip('.')}." for step in revision.steps)])


def refusal(revision: Revision) -> str | None:
    """Why these words may not be stored at all."""
    too_long = len(revision.steps) > MOST_STEPS or any(len(step) > LONGEST_STEP for step in revision.steps)
    if not 0 < len(revision.text) <= LONGEST or too_long:
        return "its text is empty or too long"
    return gate.refusal(f"{words_of(revision)} {revision.cue}")


def hold(revision: Revision, cited: Sequence[Excerpt], earlier: str, is_known: Callable[[str], bool]) -> Hold:
    """Why these words must wait for the user.

    `earlier` is what has passed this check before: the entry's former text, or that of those it was made from.
    `is_known` says whether the person, or a call that worked, has used a name.
    """
    text = words_of(revision)
    if gate.is_destructive(text) and not gate.is_destructive(earlier):
        return Hold.DESTRUCTIVE
    if _orders_outward(text) and not (revision.kind == "fix" and _orders_outward(_failed(cited) or earlier)):
        return Hold.OUTWARD
    if not (earlier and bearing.keeps([text], earlier)) and not bearing.supports(cited, text):
        return Hold.UNSUPPORTED
    errors = " ".join(each.event.text for each in cited if each.event.kind == "call")
    vouched = set(names.to_use(earlier, earlier))
    if any(name not in vouched and not is_known(name) for name in names.to_use(text, errors)):
        return Hold.FOREIGN_NAME
    return Hold.NONE


def probability(is_kept: bool, own_confidence: float | None, sittings: int) -> float:
    """Estimate how likely the entry is to be usable. The model's own confidence runs low, so it is only one term."""
    own = min(max(0.7 if own_confidence is None else own_confidence, 0.05), 0.95)
    odds = (KEPT if is_kept else WATCHED) + OWN_CONFIDENCE * math.log(own / (1 - own))
    return round(min(1 / (1 + math.exp(-odds - SITTINGS * math.log(max(sittings, 1)))), SUREST), 3)


def entities(change: Change, text: str, cited: Sequence[Excerpt]) -> list[Entity]:
    """Those of the entry's people, files and tools that its text or its events name."""
    evidence = " ".join([text, *(str(excerpt.fields) for excerpt in cited)]).lower()
    named = [
        *(Entity("person", name) for name in change.people or ()),
        *(Entity("file", name.removeprefix("./").rstrip("/")) for name in change.files or ()),
        *(Entity("tool", name.partition(" ")[0]) for name in change.tools or ()),
    ]
    return [each for each in named if 1 < len(each.name) < 200 and each.name.lower() in evidence][:12]


def _orders_outward(text: str) -> bool:
    return gate.acts_outward(WITHIN_THE_BRANCH.sub("update", text))


def _failed(cited: Sequence[Excerpt]) -> str:
    return " ".join(f"`{each.event.command}`" for each in cited if each.event.kind == "call")
