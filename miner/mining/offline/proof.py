"""Finds the fix that was seen to work: the same operation succeeded after a harmless change that bears on the error.

Every kind of change here is known to be harmless. Any other step is at most a suggestion.
"""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from miner.clients.hook_event import EDITING_TOOLS
from miner.language.commands import Step, acts, program, written_steps
from miner.mining.attempts import Attempt
from miner.model import Event

MISSING = re.compile(
    r"(?i)not found|cannot find|can't find|could not (?:find|resolve|load)|no module named|not installed|missing"
    r"|no such file|failed to (?:resolve|load|spawn)|unable to (?:resolve|load)|cannot load|did not initialize"
)
UNKNOWN_OPTION = re.compile(r"(?i)(?:unknown|unrecognized|invalid|illegal|unexpected|bad|no such) (?:\w+ )?\w*")
UNQUOTED = re.compile(r"(?i)no matches found|bad pattern|syntax error|parse error|event not found|no such file")
MANAGERS = r"npm|pnpm|yarn|bun|pip3?|uv|uv pip|python3? -m pip|poetry|pipenv|bundle|composer|mise|deno|dotnet|mix"
INSTALL = re.compile(rf"(?:{MANAGERS}) (?:install|i|ci|sync|restore|deps\.get|add)\b|go mod (?:tidy|download)|yarn$")
BUILD = re.compile(
    r"(?:(?:npx|bunx|pnpx) )?(?:npm|pnpm|yarn|bun|turbo|nx|make|just|mise|cargo|go|prisma|tsc|cmake|\./gradlew|mvn)"
    r"(?: run| --?(?:filter|cwd|w|F|C|workspace)[ =]\S+| -r)* (?:--)?(?:build|compile|generate|codegen)(?: |$)"
    r"|git submodule update --init|(?:source|\.) \S*/activate$|nvm use\b"
)
# Options that would install outside the project, or from somewhere else than the usual registry.
UNUSUAL_INSTALL = re.compile(r"://|\bgit\+| (?:-g|--global|--system|--user|--force|--registry|--\S*index\S*|-i)\b")
LAUNCHER = re.compile(
    r"(?:(?:PYTHONPATH|LC_ALL|LANG)=\S+ )?(?:(?:uv|poetry|pipenv|pdm|hatch) run(?: --(?:with|extra|group) \S+)* "
    r"|(?:pnpm|yarn|npm|bundle) exec |mise (?:exec|x) -- |(?:npx|bunx|uvx|pnpm|yarn) )?"
    r"(?:(?:\./)?(?:\.?venv/bin|node_modules/\.bin|vendor/bin|/usr/bin|/bin)/)?(?:python3?(?: -m)? )?"
)
# Programs that only read, whatever their options. A wrong option of any other program may be its safety catch.
READS = re.compile(
    r"(?:cat|ls|grep|rg|head|tail|wc|stat|date|du|df|od|diff|base64|ps|jq|tree|sed -n|git (?:log|diff|show|status)"
    r"|gh \w+ (?:view|list|checks|status|diff)|(?:go|cargo|bun) test|pytest)\b"
)
CHECK = r"\S+ (?:run )?(?:test|lint|check|typecheck)\b"
WRAPPERS = ("timeout", "gtimeout", "time", "watch")
PREPARATIONS = (1, 2)  # how many steps a fix may take


class Fix(NamedTuple):
    """The `steps` to run first, or the one that took the failed one's place. Fixes with one `name` are one lesson."""

    way: Literal["first", "instead", "without", "quoted", "in the shell"]
    steps: tuple[Step, ...]
    name: str


def proven_fix(attempt: Attempt) -> Fix | None:
    if attempt.failure.tool in ("Grep", "Glob"):
        return _search_in_the_shell(attempt)
    if attempt.failure.tool != "Bash" or not attempt.culprit:
        return None
    tried, between, has_edited = written_steps(attempt.failure.command), list[Step](), False
    for call, following in zip_longest(attempt.calls, attempt.calls[1:]):
        has_edited = has_edited or call.tool in EDITING_TOOLS
        for step in written_steps(call.command) if call.tool == "Bash" and call.outcome == "ok" else ():
            if step == attempt.culprit:
                return None if has_edited or _failed_unseen(step, call, following) else _preparation(attempt, between)
            # A wrong option or missing quotes stay wrong whatever else happens, but a missing program may have come.
            if fix := _respelling(attempt, step) or (None if between else _other_launcher(attempt, step)):
                return None if _failed_unseen(step, call, following) else fix
            if acts(step) and step not in tried and step not in between and step[0] != "cd":
                between.append(step)
    return None


def _failed_unseen(step: Step, call: Event, following: Event | None) -> bool:
    """A pipe hides the exit code. If the agent goes on to install something or to try another launcher, it failed."""
    if "|" not in call.command or not following or following.tool != "Bash":
        return False
    launcher, launched = _launched(step)
    later = written_steps(following.command)
    is_relaunched = any(what == launched and how != launcher for how, what in map(_launched, later))
    return is_relaunched or any(INSTALL.match(" ".join(each)) for each in later)


def _search_in_the_shell(attempt: Attempt) -> Fix | None:
    """The agent's own search tool could not start, and the shell's made the same search."""
    for call in attempt.calls[:3] if "spawn" in attempt.error and attempt.failure.command else ():
        for step in written_steps(call.command) if call.tool == "Bash" and call.outcome == "ok" else ():
            if step[0] in ("grep", "ls") and attempt.failure.command in _unquoted(step):
                return Fix("in the shell", (step,), "search in the shell")
    return None


def _preparation(attempt: Attempt, between: Sequence[Step]) -> Fix | None:
    """The steps before the success count as the fix only if something was missing and they all supply things."""
    supplied = MISSING.search(attempt.error) and all(_supplies(step, attempt.error) for step in between)
    name = re.sub(r".*\bbuild\b.*", "build", " ".join(between[-1] if between else ()))
    return Fix("first", tuple(between), name) if supplied and len(between) in PREPARATIONS else None


def _supplies(step: Step, error: str) -> bool:
    """Whether the step builds the project, installs its dependencies, or installs the package that the error names."""
    if not (install := INSTALL.match(line := " ".join(step))):
        return bool(BUILD.match(line))
    packages = re.findall(r"(?<!-[re])(?<!\S) ?['\"]?([@\w][\w/.@-]+)", re.sub(r"-[re] \S+", "", line[install.end() :]))
    named = re.findall(r"[\w-]{3,}", re.sub(MISSING, "", error).lower())
    is_named = any(name in package.lower() for package in packages for name in named)
    return not UNUSUAL_INSTALL.search(line) and (is_named or not packages)


def _other_launcher(attempt: Attempt, step: Step) -> Fix | None:
    """Something was missing, and the step starts the same thing in another way."""
    failed = attempt.culprit
    if not MISSING.search(attempt.error):
        return None
    (old_launcher, old), (new_launcher, new) = _launched(failed), _launched(step)
    if old == new and old_launcher != new_launcher:
        return Fix("instead", (step,), f"launcher {new_launcher.partition(' --')[0]}")
    if failed[0] in attempt.blamed and failed[1:] == step[1:] and _is_same_program(failed[0], step[0]):
        return Fix("instead", (step,), f"program {step[0]}")
    if failed[0] in attempt.blamed and failed[0] in WRAPPERS and step in (failed[1:], failed[2:]):
        return Fix("without", (step,), f"without {failed[0]}")
    return None


def _respelling(attempt: Attempt, step: Step) -> Fix | None:
    """The step is the failed one with the word that the error names quoted, left out or replaced."""
    failed, error = attempt.culprit, attempt.error
    dropped, added = [word for word in failed if word not in step], [word for word in step if word not in failed]
    if UNQUOTED.search(error) and _unquoted(failed) == _unquoted(step):
        return Fix("quoted", (step,), "quoting")
    if "ignored" in error and failed[:2] == step[:2] == ("git", "add") and dropped and not added:
        return Fix("without", (step,), f"without {dropped[0].partition('/')[0]}")
    if not UNKNOWN_OPTION.search(error):
        return None
    if step == failed[1:] and step[0] in attempt.blamed and re.match(rf"{BUILD.pattern}|{CHECK}", " ".join(step)):
        return Fix("without", (step,), f"without {failed[0]}")
    blamed = {word.strip("-") for word in attempt.blamed}
    is_blamed = any(blamed.intersection([*re.split("[,=]", word.strip("-")), word[-1]]) for word in dropped)
    reader, same_reader = (READS.match(" ".join(program(each))) for each in (failed, step))
    only_options = all(word.startswith("-") or "," in word for word in added)
    if is_blamed and reader and same_reader and reader[0] == same_reader[0] and only_options:
        return Fix("instead", (step,), f"option of {reader[0]}")
    return None


def _launched(step: Step) -> tuple[str, str]:
    """The launcher, and what it runs."""
    launcher = LAUNCHER.match(line := " ".join(step))
    return (launcher[0].strip(), line[launcher.end() :]) if launcher else ("", line)


def _is_same_program(failed: str, worked: str) -> bool:
    """Whether the two are spellings of one program, such as gawk and awk, python and python3, or its full path."""
    first, second = (re.sub(r"^(?:~|/(?!tmp|private|var))\S*/|[\d.]+$", "", name) for name in (failed, worked))
    return second in (first, f"g{first}", first.removeprefix("g"))


def _unquoted(step: Step) -> list[str]:
    return [re.sub(r"['\"\\]", "", word) for word in step]
