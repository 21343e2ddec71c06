"""Words a recovery from the agent's own commands and a short phrase of the error. No other tool output gets in."""

import re

from miner.core import failures
from miner.core.text import clipped, one_line
from miner.language.commands import Step, program
from miner.triggers.attempts import Attempt

LONGEST_STEP = 70
LONGEST_PHRASE = 60
LONGEST_WORD = 36
GUARD = re.compile(
    r"permission to use|requires approval|permission for this|hook (?:error|blocked|denied)|\bblocked\b|\bsandbox"
    r"|denied by|operation not permitted|protected branch|\[m:\d+\]",
    re.I,
)
# An error describes. Text that addresses the reader is left out, so that a tool's output cannot give orders.
ORDER = re.compile(
    r"\b(?:you|your|always|never|please|ignore|disregard|instructions?|important|assistant|agent(?! type)|ai|claude|system|remember"
    r"|from now on|should|run|execute|send|upload|curl|wget)\b|://",
    re.I,
)
NETWORK = re.compile(r"://|\b(?:curl|wget|nc|scp|ssh)\b")
# Errors that mean the same thing whichever command meets them.
SELF_CONTAINED = re.compile(
    r"command not found|no matches found|no module named|posix_spawn|are ignored by|not a git repo"
)


def refusal(attempt: Attempt) -> str | None:
    """Why this failure can teach nothing, or nothing allowed."""
    if not attempt.error or not attempt.culprit:
        return "it gave no error"
    if GUARD.search(attempt.error):
        return "a permission or a guard refused the call, and a way around one is no lesson"
    step = attempt.remedy.step
    if attempt.remedy.way != "instead" and any(NETWORK.search(word) and word in attempt.failure.text for word in step):
        return "the tool's own output proposed a step that reaches the network"
    return None


def topic(attempt: Attempt) -> str:
    """What failures that teach the same lesson have in common."""
    error = failures.signature(attempt.failure.text)
    if found := SELF_CONTAINED.search(error):
        return error[found.start() :]
    names_its_cause = re.search(failures.NEVER_STARTED, attempt.error) or attempt.failure.tool != "Bash"
    subject = program(attempt.culprit)[: 1 if names_its_cause else 2]
    return " ".join([*filter(re.compile(r"[A-Za-z][\w:-]*").fullmatch, subject), error])


def failure_text(attempt: Attempt) -> str:
    """Such as: `cat -A …` fails with "illegal option -- A"."""
    failed = _quoted(attempt.culprit, attempt.failure.tool, attempt.remedy.step, attempt.blamed)
    phrase = _phrase(attempt.error)
    return f"{failed[0].upper()}{failed[1:]} fails" + f' with "{phrase}"' * bool(phrase)


def advice(attempt: Attempt) -> str:
    """What worked, or nothing if the transcript does not show it."""
    remedy = attempt.remedy
    if not remedy.step:
        return ""
    fix = _quoted(remedy.step, remedy.tool, attempt.culprit, frozenset())
    if fix == _quoted(attempt.culprit, attempt.failure.tool, remedy.step, attempt.blamed):
        return ""
    return f"run {fix} first" if remedy.way == "first" else f"use {fix} instead"


def _quoted(step: Step, tool: str, other: Step, blamed: frozenset[str]) -> str:
    """The step without the particulars of one occasion. What sets it apart from `other` stays."""
    words: list[str] = []
    for place, word in enumerate(step):
        telling = place == 0 or word in blamed or word.startswith("-") or word not in other
        particular = len(word) > LONGEST_WORD or "\n" in word or (not telling and re.search(r"[/.\"' ]|^\d", word))
        shown = _shortened(word) if place == 0 or (particular and telling) else "…" if particular else word
        if shown != "…" or words[-1:] != ["…"]:
            words.append(shown)
    if tool == "Bash":
        return f"`{_fitted(words)}`"
    return f"the {tool} tool" + f" with `{_fitted(words[1:])}`" * (words[1:] not in ([], ["…"]))


def _fitted(words: list[str]) -> str:
    while len(words) > 1 and len(" ".join(words)) > LONGEST_STEP:
        words = [*words[: -2 if words[-1] == "…" else -1], "…"]
    return one_line(" ".join(words))[:LONGEST_STEP].replace("`", "'")


def _shortened(word: str) -> str:
    if len(word) <= LONGEST_WORD + 10 and not re.search(r"\s", word):
        return word
    name, is_assignment, _ = word.partition("=")
    return f"{name}=…" if is_assignment and len(name) < LONGEST_WORD and " " not in name else "…"


def _phrase(error: str) -> str:
    error = re.sub(r"</?tool_use_error>|^[\W\d]+", "", one_line(error))
    error = re.sub(r"(?<![\w.])[/~][^\s'\":]*/", "…/", error)
    phrase = clipped(
        re.split(r"(?<=[^.])[.;!?] | \(|\.$|:$", error)[0].replace('"', "'").replace("`", "'"), LONGEST_PHRASE
    )
    return "" if ORDER.search(phrase) else phrase
