"""Checks a tool call against one guard."""

from __future__ import annotations

from functools import cached_property

from miner.guards import files, later_words, programs
from miner.guards.call import Call
from miner.guards.command import Command, spelled
from miner.guards.matching import fits, matches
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

    def __init__(self, memory_id: int, summary: str, kind: GuardKind, lines: str, step: str = "") -> None:
        self.memory_id, self.summary, self.kind, self.lines, self.step = memory_id, summary, kind, lines, step
        parts = [line.rpartition("\t") for line in lines.split("\n") if line]
        self.patterns = [value for label, _, value in parts if not label]
        self.branches = [value for label, _, value in parts if label == "branch"]
        self.places = [value for label, _, value in parts if label == "in"]
        self.tools = self.patterns if kind == "tool" else [value for label, _, value in parts if label == "tool"]

    def forbids(self, call: Call) -> bool:
        """Whether the call is denied whatever came before it. A guard with a step needs `follow` instead."""
        if any(is_tool(pattern, call.tool) for pattern in self.tools):
            return not self.branches or self._holds_on(call.branch_of(call.cwd))
        if self.kind == "command":
            return any(map(self._names, call.runs))
        if self.kind == "text":
            return self._adds_text(call)
        return self.kind in ("edit", "read") and self._touches(call)

    def follow(self, call: Call, has_passed: bool) -> Course:
        """Go through a call in order, given whether the step has passed since the last edit."""
        course = Course()
        changes = dict.fromkeys(path for path, _ in call.written)
        counted = {
            path for path in changes if self._is_in_place(path, call.cwd) and not files.is_disposable(path, call.cwd)
        }
        edits = {run for path, run in call.written if path in counted}
        course.edited = None in edits
        # What the step writes itself is no edit, as in `uv run ruff check --fix . | tee log`.
        own = {run.step for run in call.runs if self.is_step(run)}
        is_output = is_waited_for = False
        for run in call.runs:
            is_output = run.step in own or (is_output and run.step.is_piped_into)
            is_waited_for = is_waited_for and not _runs_regardless(run.step, call.line)
            if run.step in own:
                course.ran_step = is_waited_for = True
            elif not (is_waited_for or (has_passed and not course.edited)) and self._names(run):
                course.is_denied = True
            elif run in edits and not is_output:
                course.edited, course.ran_step, is_waited_for = True, False, False
        return course

    def is_step(self, run: Run) -> bool:
        """Whether this is the required step, in any form: `bun run verify` counts for `bun verify`."""
        words = words_of(self.step)
        if run.program != spelled(words[0])[0] or run.command.has("--help", "--version", "--dry-run"):
            return False
        return matches(_without_run(words), _without_run(run.words))

    def acts_in(self, call: Call) -> bool:
        """Whether the call's edits, or else its folder, are on one of the guard's branches."""
        if not self.branches:
            return True
        return any(self._holds_on(call.branch_at(*each)) for each in call.written or [(call.cwd, None)])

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

    @cached_property
    def _commands(self) -> list[tuple[str, list[str]]]:
        return [(spelled(words[0])[0], words) for words in map(words_of, self.patterns)]

    def _names(self, run: Run) -> bool:
        for program, words in self._commands:
            if program != run.program or not matches(pattern := Command(words), run.command):
                continue
            is_bare = len(words) == 1 or pattern.program in ("python", "pytest") or run.launcher[-1:] == ["uv"]
            is_launched = run.launcher and run.launcher != run.words[:1]
            if is_bare and is_launched and later_words.is_asked_for(run.launcher, run.program, self.summary):
                continue
            if self._holds_on(run.branch):
                return True
        return False

    def _touches(self, call: Call) -> bool:
        """A temporary file with a forbidden name may be edited. It may not be read, since it could be a copy."""
        is_read, cwd = self.kind == "read", call.cwd
        for pattern in self.patterns:
            touched = [
                (path, run)
                for path, run in call.written + (call.read if is_read else [])
                if files.covers(pattern, path, cwd)
                and (is_read or pattern.startswith(("/", "~")) or not files.is_scratch(path, cwd))
            ]
            touched += [(folder, run) for folder, run in call.removed if files.holds(folder, pattern, cwd)]
            touched += [(cwd, None) for search in (call.searches if is_read else ()) if search.shows(pattern, cwd)]
            if any(not self.branches or self._holds_on(call.branch_at(*each)) for each in touched):
                return True
        return False

    def _adds_text(self, call: Call) -> bool:
        return any(
            any(map(each.adds, self.patterns))
            and self._is_in_place(each.place, call.cwd)
            and (not files.is_scratch(each.place, call.cwd) or any(place[0] == "/" for place in self.places))
            and (not self.branches or self._holds_on(call.branch_at(each.place, each.run)))
            for each in call.additions
        )

    def _is_in_place(self, path: str, cwd: str) -> bool:
        if not self.places or path in PLACES:
            return not self.places or path in self.places
        return any(files.covers(place, path, cwd) for place in self.places)


class Course:
    """What a call does, for a guard with a step. `ran_step` means after its last edit."""

    is_denied = edited = ran_step = False


def words_of(command: str) -> list[str]:
    """The words of a guard's command, of which some may be in quotes."""
    steps = shell.steps(command) if "'" in command or '"' in command else []
    return steps[-1].all_words if steps and steps[-1].all_words else command.split() or [""]


def is_tool(pattern: str, tool: str) -> bool:
    """An MCP tool also goes by its own name and by its server's. Codex writes a hyphen in those as an underscore."""
    pattern, tool = (name.lower().replace("-", "_") for name in (pattern, tool))
    server, _, own = tool.rpartition("__")
    names = [tool, own, server] if tool.startswith("mcp__") else [tool, *["task"] * (tool == "agent")]
    if server.startswith("mcp__plugin_"):  # mcp__plugin_PLUGIN_SERVER
        names += [f"mcp__{server.rpartition('_')[2]}{end}" for end in ("", f"__{own}")]
    return any(fits(name, pattern) for name in names)


def _runs_regardless(step: shell.Step, line: str) -> bool:
    """Whether the command runs even if the one before it failed."""
    if step.subshells or step.all_words[:1] == ["then"]:
        return False
    return step.separator in ("||", "&") or (step.separator in (";", "\n") and "set -e" not in line)


def _listed(names: Iterable[str]) -> str:
    return " or ".join(PLACES.get(name, f"`{name}`") for name in names)


def _without_run(words: list[str]) -> Command:
    command = Command(words)
    if command.program in programs.SCRIPT_RUNNERS and command.arguments[:1] == ["run"]:
        del command.arguments[0]
        command.maybe_values = {at - 1: option for at, option in command.maybe_values.items() if at}
    return command
