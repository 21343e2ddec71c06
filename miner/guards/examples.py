"""Makes up a call that a guard stops, and a near one that it lets through. Both are really tried."""

import re
import shlex
from collections.abc import Iterator

from miner.guards import files, programs
from miner.guards.call import Call
from miner.guards.check import PLACES, Guard
from miner.guards.pattern import words_of
from miner.guards.propose import PROGRAMS

KNOWN_PROGRAMS = {*PROGRAMS, *programs.RUN_NOTHING, *programs.WITH_SUBCOMMANDS, *programs.INTERPRETERS}
KNOWN_PROGRAMS |= {*programs.ENVIRONMENTS, *programs.TASK_RUNNERS}
FOLDER = "/example/project"
OTHER_BRANCH = "another-branch"


def missed(guard: Guard) -> str:
    """The plainest call of one of its patterns that the guard would not stop, if there is one."""
    calls = (_call(guard, pattern, _branch(guard)) for pattern in guard.patterns)
    return next((_shown(call) for call in calls if not _stops(guard, call)), "")


def stopped(guard: Guard) -> str:
    where = f", on {_branch(guard)}" if guard.branches else ""
    if not guard.patterns:
        edited = _file(guard) if guard.places else "a file"
        return f"the end of a turn that edited {edited} and did not run `{guard.step}` afterwards{where}"
    return f"`{_shown(_call(guard, guard.patterns[0], ''))}`{where}"


def let_through(guard: Guard) -> str:
    if not guard.patterns:
        return f"a turn without an edit, or one in which `{guard.step}` passed after the last edit"
    if guard.branches and not _stops(guard, call := _call(guard, guard.patterns[0], OTHER_BRANCH)):
        return f"`{_shown(call)}`, on another branch"
    return next((f"`{_shown(call)}`" for call in _near(guard) if not _stops(guard, call)), "")


def _near(guard: Guard) -> Iterator[Call]:
    pattern = _filled(guard.patterns[0])
    words = words_of(pattern)
    if guard.kind == "tool":
        server = pattern.rpartition("__")[0]
        yield from (Call(name, {}, FOLDER, "") for name in (f"{server}__another_tool" if server else "Read", "Bash"))
        return
    if guard.kind == "text":
        lines = [f"sed -i {shlex.quote(f's|{pattern}||')} {shlex.quote(_file(guard))}"]
    elif guard.kind in ("edit", "read"):
        lines = [f"{program} {shlex.quote(_filled(files.alternatives(pattern)[0]))}" for program in ("cat", "ls")]
    elif guard.step:
        lines = [f"{guard.step} && {pattern}"]
    elif len(words) > 1:
        lines = [shlex.join(words[:-1])] * (len(words) > 2) + [f"{pattern} --help", f"echo {pattern}"]
    else:
        lines = [f"uv run {pattern}"] * (pattern in ("python", "pytest", "black", "ruff")) + [f"which {pattern}"]
    yield from (Call("Bash", {"command": line}, FOLDER, "") for line in lines)


def _call(guard: Guard, pattern: str, branch: str) -> Call:
    if guard.kind == "tool":
        return Call(_filled(pattern), {}, FOLDER, branch)
    if guard.kind in ("edit", "read"):
        return Call(guard.kind.title(), {"file_path": _filled(files.alternatives(pattern)[0])}, FOLDER, branch)
    line = _filled(pattern)
    if guard.kind == "text":
        forms = {"@commit": "git commit -m {}", "@pr": "gh pr create --body {}"}
        form = forms.get([*guard.places, ""][0])
        text = shlex.quote(pattern)
        line = form.format(text) if form else f"echo {text} >> {shlex.quote(_file(guard))}"
    return Call("Bash", {"command": line}, FOLDER, branch)


def _stops(guard: Guard, call: Call) -> bool:
    return guard.follow(call, False).is_denied if guard.step else guard.forbids(call)


def _shown(call: Call) -> str:
    return call.line or f"{call.tool} {call.text('file_path')}".strip()


def _file(guard: Guard) -> str:
    return next((_filled(files.alternatives(each)[0]) for each in guard.places if each not in PLACES), "notes.txt")


def _branch(guard: Guard) -> str:
    return _filled(guard.branches[0]) if guard.branches else ""


def _filled(pattern: str) -> str:
    """The pattern with something in the place of each wildcard."""
    return re.sub(r"\*+|\?", "x", pattern)
