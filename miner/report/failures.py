"""Finds the failures that cost the most time, each with its command and its error."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from miner.language.commands import Step, acts, program, written_steps
from miner.store.report import FailedCall
from miner.text import failures
from miner.text.normalize import clipped, one_line

# A failure counts for at most this long. A longer gap usually means that a permission prompt waited for the user.
LONGEST_SECONDS = 600
MOST_FAILURES = 20

# What a compiler, a linter or a test says about the code under work.
DIAGNOSTIC = re.compile(
    r"(?i)\.\w{1,5}(?::\d+:\d+|\(\d+,\d+\))(?!\))|\berror TS\d|assertion|\bexpect\(|--- FAIL|\(fail\)|\b[1-9]\d* fail"
    r"|pre-commit|lint-staged"
)
CHECK = re.compile(
    r"(?i)(?:^|[:_/-])(?:\w*tests?|spec|\w*lint\w*|\w*check|build|verify|validate|fmt|format)(?:$|[:_.-])"
    r"|^(?:tsc|jest|mocha|mypy|pyright|ruff|biome|prettier|clippy|vet|rspec|rubocop|phpunit|xcodebuild|tox)$"
)
# A check that fails like this never got to the code.
CANNOT_RUN = re.compile(
    failures.NEVER_STARTED + r"|no module named|: not found|permission denied|not permitted|already in use"
    r"|connection refused|no rule to make|no matches found|not installed|(?:script|task)[^\n]{0,40} not found"
)
FOLDERS = r"(?<![^\s'\"=])/(?:[^\s/]+/){2,}(?=[^\s/])"
LONGEST_COMMAND = 60


class _Failure(NamedTuple):
    call: FailedCall
    steps: list[Step]
    error: str


def costliest(calls: Iterable[FailedCall], fixes: Mapping[str, int], fewest: int) -> list[dict[str, Any]]:
    """The failures, grouped by error. `fixes` gives the memory for an error's signature."""
    groups = defaultdict(list)
    for call in calls:
        if error := failures.stated_error(call.output):
            failure = _Failure(call, _failed_steps(call, error), error)
            if not _is_edit_and_test_loop(failure):
                groups[failures.signature(error)].append(failure)
    found = [_figures(group, fixes, fewest) for group in groups.values()]
    return sorted(found, key=lambda figures: -figures["seconds"])[:MOST_FAILURES]


def _figures(group: list[_Failure], fixes: Mapping[str, int], fewest: int) -> dict[str, Any]:
    latest = group[-1]
    known_fixes = (fixes.get(failures.signature(each.call.output)) for each in reversed(group))
    return {
        "error": re.sub(FOLDERS, "…/", latest.error),
        "command": latest.call.command or latest.call.tool,
        "step": _shortened(latest.steps),
        "occurrences": len(group),
        "sessions": len({each.call.session for each in group}),
        "seconds": round(sum(min(each.call.seconds, LONGEST_SECONDS) for each in group)),
        "memory_id": next(filter(None, known_fixes), None),
        "too_few": len(group) < fewest,
    }


def _failed_steps(call: FailedCall, error: str) -> list[Step]:
    """The command of the line that the error names most. If it names none, all that do any work."""
    steps = written_steps(call.command) if call.tool == "Bash" else []
    named = set(re.findall(r"[\w./@=*-]*[\w/*]", error))

    def mentions(step: Step) -> int:
        return 2 * len(named.intersection(program(step)[:1])) + len(named.intersection(step[1:]))

    if any(map(mentions, steps)):
        return [max(steps, key=mentions)]
    return [step for step in steps if acts(step) and step[0] not in ("cd", "export")] or steps or [(call.tool,)]


def _shortened(steps: list[Step]) -> str:
    """One command with its arguments, or the first words of several. An absolute path keeps only its last part."""
    texts = [" ".join(step if len(steps) == 1 else program(step)[:3]) for step in steps]
    return clipped(one_line(re.sub(FOLDERS, "…/", "; ".join(dict.fromkeys(texts)))), LONGEST_COMMAND)


def _is_edit_and_test_loop(failure: _Failure) -> bool:
    """Whether a test, build or linter found fault with the code under work, which is what it is for."""
    if DIAGNOSTIC.search(failure.error):
        return True
    if failure.call.tool != "Bash" or CANNOT_RUN.search(failure.error):
        return False
    is_check = any(CHECK.search(word) for step in failure.steps if acts(step) for word in program(step)[:5])
    is_fixed_by_an_edit = failure.call.then_edited and not re.search(failures.SURROUNDINGS, failure.error)
    return is_check or is_fixed_by_an_edit or bool(DIAGNOSTIC.search(failure.call.output))
