"""Words a recovery from the agent's own commands and a short phrase of the error. No other tool output gets in."""

import re
from collections.abc import Collection, Sequence

from miner.language.commands import Step, acts, prepares, program, written_steps
from miner.mining.triggers.attempts import Attempt
from miner.mining.triggers.recovery import CHECK
from miner.model import Event
from miner.text.normalize import clipped, one_line

SHORT_STEP = 45
LONGEST_STEP = 75
LONGEST_PHRASE = 65
LONGEST_WORD = 45
GUARD = re.compile(
    r"permission to use|requires approval|permission for this|hook (?:error|blocked|denied)|\bblocked\b|\bsandbox"
    r"|denied by|protected branch",
    re.I,
)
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
SEARCHES = frozenset(["ack", "ag", "awk", "egrep", "find", "grep", "jq", "rg", "sed"])
OPTION = re.compile(r"--?[A-Za-z].*")
# A ticket's number or a commit's hash.
ONE_OCCASION = re.compile(r"#?\d{2,}|(?=.*\d)[0-9a-f]{7,40}")
PLAIN_WORD = re.compile(r"[A-Za-z][\w:-]*")


def refusal(attempt: Attempt) -> str | None:
    """Why this failure can teach nothing, or nothing allowed."""
    error, remedy = attempt.error, attempt.remedy
    if not error or not attempt.culprit:
        return "it gave no error"
    if GUARD.search(error) or (remedy.step[:1] == ("sudo",) and attempt.culprit[0] != "sudo"):
        return "a permission or a guard refused the call, and a way around one is no lesson"
    if remedy.way != "instead" and any(NETWORK.search(word) and word in attempt.failure.text for word in remedy.step):
        return "the tool's own output proposed a step that reaches the network"
    if PASSING.search(error):
        return "the failure passes by itself, or belongs to the work"
    if "HTTP 404" in error or (
        WRONG_PATH.search(error)
        and attempt.failure.tool == "Bash"
        and (attempt.culprit[0] == "cd" or not acts(attempt.culprit))
    ):
        return "the agent looked in the wrong place"
    if "Traceback" in attempt.failure.text and {"-", "-c"} & set(attempt.culprit) and attempt.kind != "never started":
        return "a throwaway script had a bug"
    return None


def topic(attempt: Attempt) -> str:
    """What failures that teach the same lesson have in common."""
    error = attempt.signature
    if found := SELF_CONTAINED.search(error):
        return found[0]
    return " ".join([*_head(attempt.culprit)[: 1 if attempt.kind == "never started" else 2], error])


def failure_text(attempt: Attempt) -> str:
    """Such as: `cat -A …` fails with "illegal option -- A"."""
    tool, culprit = attempt.failure.tool, attempt.culprit
    changed = _dropped(attempt) if attempt.remedy.way == "instead" and tool == "Bash" else []
    failed = _quoted(culprit, tool, _at_fault(attempt, culprit) or changed[:2])
    phrase = _phrase(attempt.error) if attempt.kind != "unexplained" or len(attempt.failure.text) < 300 else ""
    return f"{failed[0].upper()}{failed[1:]} fails" + f' with "{phrase}"' * bool(phrase)


def advice(attempt: Attempt) -> str:
    """What worked, or nothing if the transcript does not show it in a form that would help next time."""
    remedy, culprit = attempt.remedy, attempt.culprit
    if remedy.way == "first" or (prepares(remedy.step) and not prepares(culprit)):
        return _first(remedy.step)
    if not remedy.step or remedy.step[0] == "cd":
        return ""
    added, faulty = [word for word in remedy.step if word not in culprit], _at_fault(attempt, _dropped(attempt))
    if remedy.tool == attempt.failure.tool == "Bash":
        if _only_left_out(attempt, faulty, added):
            ignored = [path for path in _ignored(attempt) if any(word.startswith(path) for word in faulty)]
            return f"leave out `{_fitted((ignored or faulty)[:2])}`"
        if _goes_on(attempt):
            return ""
    if "no matches found" in attempt.error:
        return (
            "put the pattern in quotes"
            if any(word.rstrip("\"'") != word and re.search(r"[*?\[]", word) for word in added)
            else ""
        )
    if remedy.way == "other":
        added = [word for word in added if word[0] == "-"]
    elif remedy.tool == attempt.failure.tool != "Bash" and not faulty:
        return ""  # the error does not say which argument was wrong
    fix = _quoted(remedy.step, remedy.tool, added)
    shown = set(re.findall(r"[^\s`…]+", fix)) - set(
        re.findall(r"[^\s`…]+", failure_text(attempt).partition(" fails")[0])
    )
    return f"use {fix} instead" if shown - {"the", "-c", "-"} or "…" not in fix and fix[0] == "`" else ""


def refused_command(prompt: Event) -> str:
    """The start of the shell command that the person rejected with this prompt, if any."""
    steps = written_steps(prompt.command) if prompt.tool == "Bash" else []
    return next((_fitted(_head(step)[:2]) for step in steps if step[0] != "cd"), "")


def _only_left_out(attempt: Attempt, faulty: list[str], added: list[str]) -> bool:
    """Whether the fix is to do without what the error names: an ignored path, an option, or a wrapper."""
    if not faulty or "no matches" in attempt.error:
        return False
    if "ignored" in attempt.error:
        return True
    step, culprit = attempt.remedy.step, attempt.culprit
    if faulty[0] == culprit[0]:
        return step[0] in culprit[1:] and len(" ".join(step)) > SHORT_STEP
    if faulty[0][0] == "-" and _head(step)[:2] == _head(culprit)[:2]:
        return not any(OPTION.fullmatch(word) for word in added)
    return not added and len(" ".join(step)) > SHORT_STEP


def _goes_on(attempt: Attempt) -> bool:
    """Whether the later step is the next one of the work, rather than another way to do the failed one."""
    failed, later = _head(attempt.culprit), _head(attempt.remedy.step)
    if (checks := _checks(attempt.culprit)) and checks != _checks(attempt.remedy.step):
        return True
    if failed[:1] == later[:1] == ["git"] and len(failed) > 1 and failed[1:2] != later[1:2]:
        return acts(attempt.remedy.step) and "not a git command" not in attempt.error
    if later[:1] == ["grep"]:  # it filtered the output of some other step
        return not SEARCHES.intersection(failed[:1])
    return later[:1] == ["rm"] and failed[:1] != ["rm"]


def _dropped(attempt: Attempt) -> list[str]:
    return [word for word in attempt.culprit if word not in attempt.remedy.step]


def _at_fault(attempt: Attempt, words: Sequence[str]) -> list[str]:
    """Those of `words` that the error names."""
    if attempt.failure.tool != "Bash":
        return [word for word in words if attempt.blamed.intersection(word.split("="))]
    ignored = _ignored(attempt)
    return [word for word in words if word in attempt.blamed or word.startswith(ignored)]


def _ignored(attempt: Attempt) -> tuple[str, ...]:
    """Git lists the ignored paths on the lines after its error."""
    listed = attempt.failure.text.split("\n")[:8] if "ignored" in attempt.error else []
    return tuple(line for line in listed if line and " " not in line)


def _checks(step: Step) -> set[str]:
    return set(CHECK.findall(" ".join(_head(step)[1:])))


def _first(step: Step) -> str:
    if step[0] == "cd" and step[-1].startswith(("/", "~")):  # the whole path would be wrong in another worktree
        return f"change to the `{_fitted([step[-1].rstrip('/').rpartition('/')[2]])}` folder first"
    return f"run {_quoted(step, 'Bash', step)} first"


def _head(step: Step) -> list[str]:
    """The program and its subcommands."""
    words = program(step)
    end = next((place for place, word in enumerate(words) if place and not PLAIN_WORD.fullmatch(word)), len(words))
    return list(words[: min(end, 3)])


def _quoted(step: Step, tool: str, telling: Collection[str]) -> str:
    """A short step whole, or a long one's start and `telling` words, without one occasion's particulars."""
    if tool != "Bash":
        arguments = [word for word in step[1:] if word in telling and len(word) <= LONGEST_WORD]
        return f"the {clipped(one_line(tool), LONGEST_STEP)} tool" + f" with `{_fitted(arguments)}`" * bool(arguments)
    if len(" ".join(step)) <= SHORT_STEP and "$(" not in "".join(step):
        general = ["…" if step[0] in ("git", "gh") and ONE_OCCASION.fullmatch(word) else word for word in step]
        return f"`{_fitted(general)}`"
    start, words = len(step) - len(program(step)) + len(_head(step)), list[str]()
    for place, word in enumerate(step):
        is_option = word.startswith("-") and (place == start or (place + 1 < len(step) and step[place + 1] in telling))
        is_value = place > 0 and step[place - 1] in telling and step[place - 1][0] == "-" and len(word) < 12
        shown = _shortened(word) if place < start or word in telling or is_option or is_value else "…"
        if not (words and words[-1].endswith("…") and shown in ("…", words[-1])):
            words.append(shown)
    return f"`{_fitted(words)}`"


def _fitted(words: list[str]) -> str:
    while len(words) > 1 and len(" ".join(words)) > LONGEST_STEP:
        words = [*words[: -2 if words[-1] == "…" else -1], "…"]
    return one_line(" ".join(words))[:LONGEST_STEP].replace("`", "'").replace("… …", "…")


def _shortened(word: str) -> str:
    if len(word) <= LONGEST_WORD and "\n" not in word and "$(" not in word:
        return word
    if folders := re.match(r"(?:[\w.-]{1,20}/){1,2}", word):
        return f"{folders[0]}…"
    if word[0] == "/" and len(end := "/".join(word.split("/")[-3:])) <= LONGEST_WORD and "$(" not in end:
        return f"…/{end}"
    name, is_assignment, _ = word.partition("=")
    return f"{name}=…" if is_assignment and len(name) < LONGEST_WORD and " " not in name else "…"


def _phrase(error: str) -> str:
    error = re.sub(r"</?tool_use_error>|^(?:E {2,}|[^\w'\"`(/.@-]+|\(eval\):)", "", error)
    error = re.sub(
        r"(?<![\w.])[/~][^\s'\":]*/| from ['\"].*", lambda found: "…/" * (found[0][0] != " "), one_line(error)
    )
    sentence = re.split(r"(?<=[^.])[.;!?] |\.+$|:$", error)[0].replace('"', "'").replace("`", "'")
    return "" if ORDER.search(sentence) else clipped(sentence, LONGEST_PHRASE)
