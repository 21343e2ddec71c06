"""Describes a failure and its fix with the agent's own commands and one short phrase of the error."""

import re
from collections.abc import Collection
from itertools import takewhile

from miner.language.commands import Step, acts, prepares, program
from miner.memory import gate
from miner.mining.attempts import Attempt
from miner.mining.offline.proof import Fix, proven_fix
from miner.model import Hold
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
# What belongs to one occasion: a number, a commit, an address or the path of a file.
OCCASIONAL = re.compile(r"(?<![\w.$])\d+(?!\w|\.\d)|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|^[~/]|/[^/]+/|/[^/]*\w\.\w|://|…")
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
    call = _quoted(attempt.culprit, attempt.failure.tool, {*attempt.blamed, *changed})
    return f"{call[0].upper()}{call[1:]} fails" + (f' with "{phrase}"' if (phrase := _phrase(attempt)) else "")


def describe(attempt: Attempt) -> tuple[str, str, Hold]:
    """The summary, the name of its fix, and why it is only a suggestion. Without a fix to pass on, both are empty."""
    if fix := proven_fix(attempt):
        summary = _advice(attempt, fix, "Bash")
        return summary, fix.name, Hold.DESTRUCTIVE if gate.is_destructive(summary) else Hold.NONE
    failed, step = attempt.culprit, attempt.remedy.step
    if attempt.remedy.way == "first" or (_clears_the_way(step) and not _clears_the_way(failed)):
        fix, added = Fix("first", (step,), " ".join(step)), list(step)
    else:  # another call is a substitute only if it keeps the kind of work, and the error is known
        fix = Fix("instead", (step,), f"{topic(attempt)} {_head(step)}")
        added = [word for word in step if word not in failed and acts(step) == acts(failed) and _phrase(attempt)]
    if not added or step[0] == "cd" or any(_is_occasional(word) for word in added if word != step[0] or "=" in word):
        return "", "", Hold.UNPROVEN
    return _advice(attempt, fix, attempt.remedy.tool), fix.name, Hold.UNPROVEN


def _advice(attempt: Attempt, fix: Fix, tool: str) -> str:
    """The failure and the change, without what belongs to that one occasion. Empty if that leaves no change."""
    failed, step = attempt.culprit, fix.steps[0]
    changed, failure = set(failed) ^ set(step), failure_text(attempt)
    if fix.way == "first":
        steps = ", then ".join(_code(each) if tool == "Bash" else _quoted(each, tool, each) for each in fix.steps)
        return "" if "…" in steps else f"{failure}: run {steps} first."
    if fix.way == "without":  # git's output names the folder that it ignores, and anything else is a wrapper
        named = (n for n in attempt.failure.text.split() if any(f"{word}/".startswith(f"{n}/") for word in changed))
        name = next(named, "…") if failed[0] == step[0] else failed[0]
        return "" if _is_occasional(name) else f"{failure}: leave out {_code([name])}."
    if fix.way == "in the shell":
        return f"{failure}: use {_code(step[:1])} in the shell instead."
    if fix.way == "quoted" and any(map(OCCASIONAL.search, changed)):
        return f"{failure}: put quotes around an argument that holds brackets, `?` or `*`."
    before, after = _quoted(failed, attempt.failure.tool, changed), _quoted(step, tool, changed)
    return "" if before == after else f"{failure_text(attempt, changed)}: use {after} instead."


def _is_occasional(word: str) -> bool:
    """A quoted script, such as awk's, is no argument of that kind."""
    return " " not in word and bool(OCCASIONAL.search(word.strip("'\"")))


def _clears_the_way(step: Step) -> bool:
    """Whether the step is one that is run before another, such as an install or a formatter."""
    return prepares(step) or any(FORMATS.search(word) for word in step[:4] if "/" not in word and " " not in word)


def _head(step: Step) -> list[str]:
    """The program and its subcommands."""
    return [*program(step)[:1], *takewhile(PLAIN_WORD.fullmatch, program(step)[1:3])]


def _quoted(step: Step, tool: str, telling: Collection[str]) -> str:
    """A short step as it ran, and of a long one its plain and `telling` words. Its numbers and paths are left out."""
    if tool != "Bash":
        arguments = [word for word in dict.fromkeys(step[1:]) if word in telling and not _is_occasional(word)]
        return f"the {clipped(one_line(tool), WHOLE_STEP)} tool" + (f" with {_code(arguments)}" if arguments else "")
    words, is_short = list(step[:1]), len(" ".join(step)) <= WHOLE_STEP
    for word in step[1:]:
        is_plain = PLAIN_WORD.fullmatch(word.lstrip("-")) and len(word) < 20
        is_shown = is_short or is_plain or (word in telling and len(word) <= WHOLE_STEP)
        if is_shown and not _is_occasional(word):
            words.append(word)
        elif words[-1] != "…":
            words.append("…")
    return _code(words)


def _code(words: Collection[str]) -> str:
    return "`" + clipped(one_line(" ".join(words)), LONGEST_STEP).replace("`", "'") + "`"


def _phrase(attempt: Attempt) -> str:
    """The first sentence of the error, without its numbers and paths."""
    if attempt.kind == "unexplained" and len(attempt.failure.text) >= 300:
        return ""
    error = one_line(re.sub(r"^(?:E {2,}|[^\w'\"`(/.@-]+|\(eval\):)| from ['\"].*", "", attempt.error))
    sentence = re.split(r"(?<=[^.])[.;!?] |\.+$|:$", error)[0].replace('"', "'").replace("`", "'")
    general = re.sub(r"[^\s'(),]*[^\s'(),:]", lambda word: "…" if _is_occasional(word[0]) else word[0], sentence)
    return "" if ORDER.search(sentence) else clipped(general, LONGEST_PHRASE)
