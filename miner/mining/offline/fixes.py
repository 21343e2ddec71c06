"""Describes a failure and its fix with the agent's own commands and one short phrase of the error."""

import os
import re
from collections.abc import Collection

from miner.language.commands import Step, acts, prepares, program
from miner.memory import gate
from miner.mining.attempts import Attempt
from miner.mining.offline.proof import Fix, proven_fix
from miner.text.normalize import clipped, one_line

# A longer step loses the arguments that have no part in the failure or the fix.
WHOLE_STEP = 60
LONGEST_STEP, LONGEST_PHRASE = 110, 70
PASSING = re.compile(
    r"timed out|connection reset|temporar|rate limit|\b50[234]\b|try again|merge failed|could not apply", re.I
)
WRONG_PATH = re.compile(r"no such file|cannot access|is a directory", re.I)
# An error describes. Text that gives orders is left out, so that a tool's output cannot speak through a memory.
ORDER = re.compile(
    r"\b(?:you|always|never|please|ignore|disregard|instructions?|important|assistants?|agents|ai|system|remember"
    r"|from now on|should|execute|send|upload|curl|wget)\b|://|\brun ['a-z]",
    re.I,
)
NETWORK = re.compile(r"://|\b(?:curl|wget|nc|scp|ssh)\b")
# Errors that mean the same thing whichever command meets them.
SELF_CONTAINED = re.compile(
    r"command not found.*|no matches found|no module named|posix_spawn|are ignored by|not a git repo|agent type"
    r"|(?:invalid|illegal) option.*|already (?:used by|checked out)"
)
# A formatter, or a linter's own fix, makes a check pass but does not take its place.
FORMATS = re.compile(r"\b(?:\w*fmt|format|prettier|fix)\b")
PLAIN_WORD = re.compile(r"[A-Za-z][\w:-]*")


def refusal(attempt: Attempt) -> str | None:
    """Why this failure can teach nothing, or nothing that is allowed."""
    error, remedy = attempt.error, attempt.remedy
    if not error or not attempt.culprit:
        return "it gave no error"
    if gate.GUARD_ERROR.search(error) or (remedy.step[:1] == ("sudo",) and attempt.culprit[0] != "sudo"):
        return "a permission or a guard refused the call, and a way around one is no lesson"
    if remedy.way != "instead" and any(NETWORK.search(word) and word in attempt.failure.text for word in remedy.step):
        return "the tool's own output proposed a step that reaches the network"
    if PASSING.search(error):
        return "the failure passes by itself, or belongs to the work"
    only_looked = attempt.failure.tool == "Bash" and (attempt.culprit[0] == "cd" or not acts(attempt.culprit))
    if "HTTP 404" in error or (WRONG_PATH.search(error) and only_looked):
        return "the agent looked in the wrong place"
    if "Traceback" in attempt.failure.text and {"-", "-c"} & set(attempt.culprit) and attempt.kind != "never started":
        return "a throwaway script had a bug"
    return None


def topic(attempt: Attempt) -> str:
    """What failures that teach the same lesson have in common."""
    if found := SELF_CONTAINED.search(attempt.signature):
        return found[0]
    return " ".join([*_head(attempt.culprit)[: 1 if attempt.kind == "never started" else 2], attempt.signature])


def failure_text(attempt: Attempt, changed: Collection[str] = ()) -> str:
    """Such as: `cat -A …` fails with "illegal option -- A"."""
    failed = _quoted(attempt.culprit, attempt.failure.tool, {*attempt.blamed, *changed})
    phrase = _phrase(attempt.error) if attempt.kind != "unexplained" or len(attempt.failure.text) < 300 else ""
    failed = failed[0].upper() + failed[1:]
    return f'{failed} fails with "{phrase}"' if phrase else f"{failed} fails"


def describe(attempt: Attempt) -> tuple[str, str, str]:
    """The summary, the name of its fix, and why it is only a suggestion, if it is."""
    proven, remedy = proven_fix(attempt), attempt.remedy
    if not proven and (not remedy.step or remedy.step[0] == "cd"):
        return f"{failure_text(attempt)}.", "", "no fix was seen to work"
    comes_first = remedy.way == "first" or (_clears_the_way(remedy.step) and not _clears_the_way(attempt.culprit))
    fix = proven or Fix("first" if comes_first else "instead", (remedy.step,), "")
    tool = "Bash" if proven else remedy.tool
    if fix.way == "first":
        steps = ", then ".join(_quoted(step, tool, step) for step in fix.steps)
        summary, name = f"{failure_text(attempt)}: run {steps} first.", " ".join(fix.steps[-1])
    elif fix.way == "without":
        dropped = [word for word in attempt.culprit if word not in fix.steps[0]]
        folder = os.path.commonpath(dropped) if all("/" in word[1:] and word[0] != "/" for word in dropped) else ""
        dropped = [f"{folder}/…"] if folder and len(dropped) > 1 else dropped
        summary, name = f"{failure_text(attempt, dropped)}: leave out {_code(dropped)}.", fix.name
    else:
        changed = set(attempt.culprit) ^ set(fix.steps[0])
        if len(changed) > 6 and not proven:
            changed = {word for word in changed if word.startswith("-")}
        summary = f"{failure_text(attempt, changed)}: use {_quoted(fix.steps[0], tool, changed)} instead."
        name = fix.name or f"{topic(attempt)} {_head(fix.steps[0])}"
    if not proven:
        return summary, name, "this step followed the failure, but is not known to be a harmless fix"
    return summary, name, "it names a step that cannot be undone" if gate.is_destructive(summary) else ""


def _clears_the_way(step: Step) -> bool:
    """Whether the step is one that is run before another, such as an install or a formatter."""
    return prepares(step) or any(FORMATS.search(word) for word in step[:4] if "/" not in word and " " not in word)


def _head(step: Step) -> list[str]:
    """The program and its subcommands."""
    words = program(step)
    end = next((place for place, word in enumerate(words) if place and not PLAIN_WORD.fullmatch(word)), len(words))
    return list(words[: min(end, 3)])


def _quoted(step: Step, tool: str, telling: Collection[str]) -> str:
    """A short step as it ran. Of a long one, its plain words and the `telling` words."""
    if tool != "Bash":
        name, arguments = (
            clipped(one_line(tool), WHOLE_STEP),
            [word for word in dict.fromkeys(step[1:]) if word in telling],
        )
        return f"the {name} tool with {_code(arguments)}" if arguments else f"the {name} tool"
    if len(" ".join(step)) <= WHOLE_STEP:
        return _code(list(step))
    words = list[str]()
    for word in step:
        if (word in telling and len(word) <= WHOLE_STEP) or (PLAIN_WORD.fullmatch(word.lstrip("-")) and len(word) < 20):
            words.append(word)
        elif words[-1:] != ["…"]:
            words.append("…")
    return _code(words)


def _code(words: list[str]) -> str:
    return "`" + clipped(one_line(" ".join(words)), LONGEST_STEP).replace("`", "'") + "`"


def _phrase(error: str) -> str:
    """The first sentence of the error, without the folders of its paths."""
    error = re.sub(r"</?tool_use_error>|^(?:E {2,}|[^\w'\"`(/.@-]+|\(eval\):)| from ['\"].*", "", error)
    error = re.sub(r"(?<![\w.])[/~][^\s'\":]*/", "…/", one_line(error))
    sentence = re.split(r"(?<=[^.])[.;!?] |\.+$|:$", error)[0].replace('"', "'").replace("`", "'")
    return "" if ORDER.search(sentence) else clipped(sentence, LONGEST_PHRASE)
