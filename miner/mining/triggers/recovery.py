"""A recovery: a call failed, then a different approach worked."""

import re
from collections.abc import Iterator

from miner.clients.hook_event import EDITING_TOOLS
from miner.language.commands import acts, likeness, program
from miner.language.words import overlap
from miner.mining.analysis import Analysis
from miner.mining.attempts import Attempt
from miner.mining.learned.ngrams import Bag, named, scale, word_grams
from miner.model import Trigger

THRESHOLD = 0.4
CHECK = re.compile(r"test|lint|check|fmt|verify|build")
ERROR_SIGNS = {
    "a check": r"\b(?:\d+ (?:errors?|failed|failing|problems?|issues?)|fail(?:ed)?:|--- fail|assert|expect|lint"
    r"|prettier|warning)",
    "a compiler": r"\.\w{1,4}[:(]\d+[:,]\d+|error\[e\d|error ts\d|syntaxerror|undefined:",
    "an exception": r"\b(?:key|type|value|attribute|index|name|reference)error\b",
    "a conflict": r"\bconflict|could not apply",
    "the network": r"timed? ?out|connection|\btls\b|\bhttp \d|status code|rate limit",
    "a path": r"no such file|cannot access|is a directory|does not exist|enoent",
    "usage": r"usage:|--help|did you mean|hint:|available \w+:|try '",
    "quoting": r"unmatched|unexpected eof|parse error|no matches found|bad substitution",
    "no command": r"^exit code 12[67]",
    "a plain exit": r"^exit code 1\b",
    "killed": r"^exit code 1[34]\d",
}
REPLY_SIGNS = {
    "changes approach": r"\binstead\b|\b(?:different|another|correct|right) \w+|\bdirectly\b|let me (?:use|try)",
    "names a lack": r"n't (?:support|have|exist|installed|available)|not (?:installed|available|supported)"
    r"|\bneed(?:s)? to\b",
    "fixes code": r"\b(?:fix|tests?|lint|compil|type error|conflict)",
    "dismisses it": r"\b(?:expected|pre-?existing|unrelated|harmless|fine|as intended|passe[sd])\b",
}
REASONS = {
    "instead": "a changed call worked",
    "first": "the same call worked after another step",
    "other": "another approach worked",
    "unclear": "the agent went on in another way",
    "edited": "the call worked after a file was changed",
    "retried": "the call worked when tried again",
}


def features(attempt: Attempt) -> list[Bag]:
    """The error, the failed command, what the agent said about it and the shape of what followed."""
    reply = next((event.text for event in attempt.after[:2] if event.kind == "reply"), "")
    shape = named(
        "shape", [*_shape(attempt), *_signs(ERROR_SIGNS, attempt.failure.text), *_signs(REPLY_SIGNS, reply[:250])]
    )
    return [
        word_grams("output", attempt.failure.text[:300]),
        word_grams("command", " ".join(program(attempt.culprit)[:3])),
        word_grams("reply", reply[:200]),
        shape,
        shape,  # twice the weight, since it generalises better than any one n-gram
    ]


def detect(analysis: Analysis) -> Iterator[Trigger]:
    continued = [attempt for attempt in analysis.attempts if attempt.remedy.way != "none"]
    scores = analysis.models.recovery.probabilities([features(attempt) for attempt in continued])
    for attempt, score in zip(continued, scores, strict=True):
        yield Trigger(attempt.failure.id, "recovery", score, REASONS[attempt.remedy.way])


def _signs(patterns: dict[str, str], text: str) -> list[str]:
    text = text.lower()
    return [name for name, pattern in patterns.items() if re.search(pattern, text)]


def _closest_success(attempt: Attempt) -> float:
    """How much of the whole command line comes back in one of the next calls that worked."""
    words = frozenset(attempt.failure.command.split())
    worked = (call for call in attempt.calls[:3] if call.outcome == "ok" and call.tool == attempt.failure.tool)
    return max((overlap(words, frozenset(call.command.split())) for call in worked), default=0)


def _shape(attempt: Attempt) -> list[str]:
    failure, remedy, kind = attempt.failure, attempt.remedy, attempt.kind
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
        f"script {bool({'-', '-c', '-e'}.intersection(attempt.culprit))} {remedy.way}",
        f"check {bool(CHECK.search(' '.join(attempt.culprit[:4])))} {kind}",
        f"steps {scale(failure.command.count('&&') + failure.command.count(';'))}",
        f"error comes first {attempt.error in failure.text[:200]}",
        f"seconds {scale(failure.seconds) // 2}",
        f"drops a blamed word {bool(remedy.step and attempt.blamed & (set(attempt.culprit) - set(remedy.step)))}",
        f"successes {sum(call.outcome == 'ok' for call in attempt.calls[:3])}",
        f"{kind}, tried again {int(4 * _closest_success(attempt))}",
        f"blames a word {bool(attempt.blamed.intersection(attempt.culprit))}",
    ]
