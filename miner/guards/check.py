"""Checks a tool call against one guard."""

from __future__ import annotations

from functools import cached_property

from miner.guards import files, later_words, programs
from miner.guards.call import Call
from miner.guards.matching import fits
from miner.guards.pattern import Pattern, words_of
from miner.guards.scope import is_within
from miner.guards.walk import Run
from miner.text import shell

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing typing would slow every tool call
    from collections.abc import Iterable

    from miner.store.guards import GuardKind

PLACES = {"@commit": "commit messages", "@pr": "pull requests"}


class Guard:
    """The check that enforces one memory.

    Each line of `lines` is a command, path, text or tool that it stops, or a limit: `branch` or `in`, a tab and a name.
    A guard on commands may also have `tool` lines, since a tool often does the same as a command.
    """

    def __init__(
        self, memory_id: int, summary: str, kind: GuardKind, lines: str, step: str = "", project_id: int | None = None
    ) -> None:
        self.project_id = project_id
        self.memory_id, self.summary, self.kind, self.lines, self.step = memory_id, summary, kind, lines, step
        parts = [line.rpartition("\t") for line in lines.split("\n") if line]
        self.patterns = [value for label, _, value in parts if not label]
        self.branches = [value for label, _, value in parts if label == "branch"]
        self.places = [value for label, _, value in parts if label == "in"]
        self.tools = self.patterns if kind == "tool" else [value for label, _, value in parts if label == "tool"]

    def forbids(self, call: Call) -> bool:
        """Whether the call is denied whatever came before it. A guard with a step needs `follow` instead."""
        if any(is_tool(pattern, call.tool) for pattern in self.tools):
            return self._holds_at(call, call.cwd, None)
        if self.kind == "command":
            return any(self._names(run, call) for run in call.runs)
        if self.kind == "text":
            return self._adds_text(call)
        return self.kind in ("edit", "read") and self._touches(call)

    def follow(self, call: Call, has_passed: bool) -> Course:
        """Go through a call in order, given whether the step has passed since the last edit."""
        course, area = Course(), call.scope.area
        edits: dict[Run | None, set[str]] = {}
        for path, by in call.edits:
            if self._is_in_place(path, call.cwd) and call.scope.holds(self.project_id, path):
                edits.setdefault(by, set()).add(area(path))
        course.edited |= edits.get(None, set())
        # What the step writes itself is no edit, as in `uv run ruff check --fix . | tee log`.
        own = {run.step: run for run in call.runs if self.is_step(run)}
        awaited: Run | None = None  # the step, while the line goes on only if that passes
        is_output = is_certain = False
        for run in call.runs:
            step = run.step
            is_output = step in own or (is_output and step.is_piped_into)
            if step in own:
                awaited, is_certain = None if "!" in step.all_words[:2] else own[step], False
                course.ran_step.add(area(own[step].folder))
                continue
            if awaited and not is_certain:
                is_certain = step.separator == "||" and run.program == "exit"
                is_masked = is_output and "pipefail" not in call.line
                if is_masked or not (is_certain or _waits_for(awaited.step, step, call.line)):
                    awaited = None
            if self._names(run, call):
                if not (awaited and is_within(area(run.folder), area(awaited.folder))):
                    course.gated.add(here := area(run.folder))
                    course.is_denied |= not has_passed or any(is_within(each, here) for each in course.edited)
            elif run in edits and not is_output:
                course.edited |= edits[run]
                course.ran_step = {ran for ran in course.ran_step if not any(is_within(e, ran) for e in edits[run])}
                awaited = awaited if awaited and area(awaited.folder) in course.ran_step else None
        return course

    def is_step(self, run: Run) -> bool:
        """Whether this is the required step, in any form: `bun run verify` counts for `bun verify`."""
        return self._step.fits(run, "") and not run.command.has("--help", "--version", "--dry-run")

    def acts_in(self, call: Call) -> bool:
        """Whether the call's edits, or else its folder, are in the guard's project and on one of its branches."""
        return any(self._holds_at(call, *each) for each in call.edits or [(call.cwd, None)])

    def as_json(self) -> dict[str, object]:
        limits = {"branches": self.branches, "in": self.places, "tools": self.tools}
        return {
            "kind": self.kind,
            "patterns": self.patterns,
            "step": self.step or None,
            **limits,
            "check": self.describe(),
        }

    def describe(self) -> str:
        listed, places = _listed(self.patterns), _listed(self.places)
        if self.step:
            moments = " or ".join(filter(None, [listed, "a turn that edited files ends" * (self.kind == "finish")]))
            text = f"requires `{self.step}` since the last edit{places and f' of {places}'} before {moments}"
        else:
            verb = {"edit": " editing", "read": " reading", "text": " adding", "tool": " the tool"}.get(self.kind, "")
            text = f"forbids{verb} {listed}{places and f' to {places}'}"
            text += f" or the tool {_listed(self.tools)}" if self.tools and self.kind == "command" else ""
        return f"{text} on the branch {_listed(self.branches)}" if self.branches else text

    def _holds_on(self, branch: str) -> bool:
        return not self.branches or (bool(branch) and any(fits(branch, each) for each in self.branches))

    def _holds_at(self, call: Call, path: str, run: Run | None, is_anywhere: bool = False) -> bool:
        """`is_anywhere` is for a pattern that names a place itself, and so holds for the project's sessions too."""
        if self.branches and not self._holds_on(call.branch_at(path, run)):
            return False
        place = run.folder if run and path in PLACES else path
        return any(call.scope.holds(self.project_id, each) for each in [place, *[call.cwd] * is_anywhere])

    @cached_property
    def _commands(self) -> list[Pattern]:
        return [Pattern(words_of(each)) for each in self.patterns]

    @cached_property
    def _step(self) -> Pattern:
        return Pattern(words_of(self.step))

    def _names(self, run: Run, call: Call) -> bool:
        for pattern in self._commands:
            if not pattern.fits(run, self.summary):
                continue
            is_bare = len(pattern.words) == 1 or pattern.program in ("python", "pytest") or run.launcher[-1:] == ["uv"]
            is_launched = run.launcher and run.launcher != run.words[:1] and not pattern.runner
            if is_bare and is_launched and later_words.is_asked_for(run.launcher, run.program, self.summary):
                continue
            if self._holds_on(run.branch) and call.scope.holds(self.project_id, run.folder):
                return True
        return False

    def _touches(self, call: Call) -> bool:
        """A temporary file with a forbidden name may be edited. It may not be read, since it could be a copy."""
        is_read, cwd = self.kind == "read", call.cwd
        for pattern in self.patterns:
            is_rooted = pattern.startswith(("/", "~"))
            touched = [
                (path, run)
                for path, run in call.written + (call.read if is_read else [])
                if files.covers(pattern, path, cwd)
                and (is_read or is_rooted or not _is_aside(call, pattern, path, run))
            ]
            touched += [(folder, run) for folder, run in call.removed if files.holds(folder, pattern, cwd)]
            touched += [
                (path, None) for each in (call.searches if is_read else ()) for path in each.shown(pattern, cwd)
            ]
            if any(self._holds_at(call, path, run, is_rooted) for path, run in touched):
                return True
        return False

    def _adds_text(self, call: Call) -> bool:
        is_rooted = any(place[0] in "/~" for place in self.places)
        return any(
            any(map(each.adds, self.patterns))
            and self._is_in_place(each.place, call.cwd)
            and (is_rooted or not (files.is_scratch(each.place, call.cwd) or call.scope.is_agents_own(each.place)))
            and self._holds_at(call, each.place, each.run, is_rooted)
            for each in call.additions
        )

    def _is_in_place(self, path: str, cwd: str) -> bool:
        if not self.places or path in PLACES:
            return not self.places or path in self.places
        return any(files.covers(place, path, cwd) for place in self.places)


class Course:
    """What a call does, for a guard with a step. Each set holds the areas in which it happens: see `Scope.area`."""

    def __init__(self) -> None:
        self.is_denied = False
        self.edited: set[str] = set()
        self.ran_step: set[str] = set()  # after the last edit there
        self.gated: set[str] = set()  # a command relies on the step having passed in an earlier call


def is_tool(pattern: str, tool: str) -> bool:
    """An MCP tool also goes by its own name and by its server's. Codex writes a hyphen in those as an underscore."""
    pattern, tool = (name.lower().replace("-", "_") for name in (pattern, tool))
    if not tool.startswith("mcp__"):
        return any(
            fits(name, pattern.replace("_", "")) for name in (tool.replace("_", ""), *["task"] * (tool == "agent"))
        )
    server, _, own = tool.removeprefix("mcp__").rpartition("__")
    # A plugin's server is plugin_PLUGIN_SERVER, and a connector is claude_ai_SERVER.
    servers = [
        server,
        *[server.split("_", 2)[-1], server.rpartition("_")[2]] * server.startswith(("plugin_", "claude_ai_")),
    ]
    names = [f"{start}{each}{end}" for start in ("mcp__", "") for each in servers for end in ("", "__", f"__{own}")]
    return any(fits(name, pattern) for name in (tool, own, *names))


def _waits_for(step: shell.Step, later: shell.Step, line: str) -> bool:
    """Whether the later command is left out if the step fails, given that those between them are."""
    is_apart = later.subshells != step.subshells[: len(later.subshells)]  # as in a later command's `$(a; b)`
    if is_apart or later.all_words[:1] == ["then"] or not later.words:
        return True
    return later.separator not in ("||", "&") and (later.separator not in (";", "\n") or "set -e" in line)


def _is_aside(call: Call, pattern: str, path: str, run: Run | None) -> bool:
    """Whether a relative pattern fits only by chance: a temporary file, a copy sent out, or the agent's own plan."""
    if pattern.startswith("*") and "/" not in pattern and call.scope.is_agents_own(path):
        return True
    is_copy = run is not None and run.program in programs.COPIERS and "/." not in path
    return files.is_scratch(path, call.cwd) or (is_copy and not call.scope.is_work(path))


def _listed(names: Iterable[str]) -> str:
    return " or ".join(PLACES.get(name, f"`{name}`") for name in names)
