"""A recovery: a call failed, then a different approach worked."""

import re

from miner.core import failures
from miner.language.commands import acts, likeness, program
from miner.learned.ngrams import Bag, named, scale, word_grams
from miner.model import Trigger
from miner.triggers.attempts import Attempt
from miner.triggers.turns import EDITING_TOOLS

THRESHOLD = 0.42
REASONS = {
    "instead": "a changed call worked",
    "first": "the same call worked after another step",
    "other": "another approach worked",
    "edited": "the call worked after a file was changed",
    "retried": "the call worked when tried again",
}


def features(attempt: Attempt) -> list[Bag]:
    """The error, the failed command, what the agent said about it and the shape of what followed."""
    reply = next((event.text for event in attempt.after[:2] if event.kind == "reply"), "")
    shape = named("shape", _shape(attempt))
    return [
        word_grams("error", failures.signature(attempt.failure.text)),
        word_grams("output", attempt.failure.text[:300]),
        word_grams("command", " ".join(program(attempt.culprit)[:3])),
        word_grams("reply", reply[:200]),
        shape,
        shape,  # twice the weight, since it generalises better than any one n-gram
    ]


def detect(attempt: Attempt, probability: float) -> Trigger | None:
    if probability < THRESHOLD or attempt.remedy.way == "none":
        return None
    return Trigger(attempt.failure.id, "recovery", probability, REASONS[attempt.remedy.way])


def error_kind(attempt: Attempt) -> str:
    kinds = {"never started": failures.NEVER_STARTED, "surroundings": failures.SURROUNDINGS, "error": failures.ERROR}
    return next((kind for kind, sign in kinds.items() if re.search(sign, attempt.error)), "none")


def _shape(attempt: Attempt) -> list[str]:
    failure, remedy, kind = attempt.failure, attempt.remedy, error_kind(attempt)
    roles = [
        "edit" if call.tool in EDITING_TOOLS else f"same {call.outcome}" if call.tool == failure.tool else call.tool[:4]
        for call in attempt.calls[:4]
    ]
    return [
        f"tool {failure.tool[:4]}",
        f"outcome {failure.outcome}",
        f"output {scale(len(failure.text)) // 2}",
        f"kind {kind}",
        f"way {remedy.way}",
        f"{kind} {remedy.way}",
        f"{remedy.way} after {scale(remedy.distance)}",
        f"likeness {round(4 * likeness(attempt.culprit, remedy.step))}",
        f"acts {acts(attempt.culprit)} {acts(remedy.step)}",
        f"next {roles[:1]}",
        f"then {roles[:2]}",
        f"edits {'edit' in roles}",
        f"person steps in {any(event.kind in ('prompt', 'interrupt') for event in attempt.after[:3])}",
        f"recurs {any(call.text == failure.text for call in attempt.calls[:3])}",
        f"blames a word {bool(attempt.blamed.intersection(attempt.culprit))}",
    ]
