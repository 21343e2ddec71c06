"""Checks a tool call against the guards that the user switched on."""

from __future__ import annotations

from miner.clients.hook_event import EDITORS, HookEvent
from miner.guards import files, programs
from miner.guards.command import Command, launched
from miner.guards.matching import matches
from miner.guards.walk import Run, walk

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing typing would slow every tool call
    from miner.store.guards import GuardKind


class Guard:
    """The check that enforces one memory. `patterns` holds the commands or paths that it stops, one on each line."""

    def __init__(self, memory_id: int, summary: str, kind: GuardKind, patterns: str, step: str = "") -> None:
        self.memory_id, self.summary, self.kind, self.step = memory_id, summary, kind, step
        self.patterns = patterns.split("\n")
        self._commands = [Command(pattern.split()) for pattern in self.patterns]

    def stops(self, event: HookEvent, steps_done: set[int]) -> bool:
        """Whether the call is denied. `steps_done` follows the session: it holds the guards whose step has run."""
        if self.kind == "step":
            return self._lacks_step(event, steps_done)
        if self.kind == "command":
            return any(map(self._names, walk(event.command, event.cwd)))
        if event.command:
            return any(self._touches(run, event.cwd) for run in walk(event.command, event.cwd))
        return (self.kind == "read" or event.tool in EDITORS) and self._covers(event.paths, event.cwd)

    def after_failure(self, event: HookEvent, steps_done: set[int]) -> None:
        """Forget a step that failed. When its output went to grep, the failure only says that grep found nothing."""
        runs = list(walk(event.command, event.cwd)) if self.step else []
        if any(map(self._is_step, runs)):
            is_filtered = runs[-1].step.is_piped_into and runs[-1].commands[0].program in ("grep", "rg")
            if not is_filtered or "pipefail" in event.command or event.name == "PostToolUse":
                steps_done.discard(self.memory_id)

    def as_json(self) -> dict[str, object]:
        return {"kind": self.kind, "patterns": self.patterns, "step": self.step or None, "check": self.describe()}

    def describe(self) -> str:
        listed = " or ".join(f"`{pattern}`" for pattern in self.patterns)
        if self.kind == "step":
            return f"requires `{self.step}` since the last edit before {listed}"
        return {"command": "forbids", "edit": "forbids editing", "read": "forbids reading"}[self.kind] + f" {listed}"

    def _names(self, run: Run) -> bool:
        """Whether a pattern names the command. A ban on `pytest` allows `uv run pytest`, which is often its point."""
        if any(matches(pattern, command) for pattern in self._commands for command in run.commands):
            return True
        started = launched(run.step.words)
        return bool(started) and any(
            matches(pattern, Command(started))
            for pattern in self._commands
            if pattern.arguments and pattern.program not in ("python", "pytest")
        )

    def _touches(self, run: Run, cwd: str) -> bool:
        paths = files.written(run) + (files.read(run) if self.kind == "read" else [])
        return self._covers(paths, cwd) or any(
            files.holds(folder, pattern, cwd) for folder in files.removed(run) for pattern in self.patterns
        )

    def _covers(self, paths: list[str], cwd: str) -> bool:
        """Whether a pattern covers one of the paths.

        A temporary file with the same name may be edited. It may not be read, since it could be a copy.
        """
        return any(
            self.kind == "read" or pattern.startswith(("/", "~")) or not files.is_scratch(path, cwd)
            for pattern in self.patterns
            for path in paths
            if files.covers(pattern, path, cwd)
        )

    def _is_step(self, run: Run) -> bool:
        """Whether this is the required step, in any form: `bun run verify` counts for `bun verify`."""
        step = _without_run(Command(self.step.split()))
        commands = [Command(run.step.words), *run.commands[1:], Command(launched(run.step.words))]
        return any(matches(step, _without_run(each)) and not each.has("--help", "--version") for each in commands)

    def _lacks_step(self, event: HookEvent, steps_done: set[int]) -> bool:
        if event.tool in EDITORS and not (
            event.paths and all(files.is_disposable(each, event.cwd) for each in event.paths)
        ):
            steps_done.discard(self.memory_id)
        is_step_output = False  # saving the step's own output is no edit
        for run in walk(event.command, event.cwd):
            is_step_output = is_step_output and run.step.is_piped_into
            if self._is_step(run):
                steps_done.add(self.memory_id)
                is_step_output = True
            elif self.memory_id not in steps_done:
                if self._names(run):
                    return True
            elif not is_step_output and not all(files.is_disposable(path, event.cwd) for path in files.written(run)):
                steps_done.discard(self.memory_id)
        return False


def _without_run(command: Command) -> Command:
    if command.program in programs.SCRIPT_RUNNERS and command.arguments[:1] == ["run"]:
        del command.arguments[0]
        command.maybe_values = {at - 1: option for at, option in command.maybe_values.items() if at}
    return command
