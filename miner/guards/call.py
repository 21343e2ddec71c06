"""A tool call as guards see it. Each of its aspects is worked out once, and only if a guard asks for it."""

from __future__ import annotations

import os
from functools import cached_property

from miner.clients.hook_event import EDITING_TOOLS
from miner.guards import files, programs
from miner.guards.checkouts import Checkouts, root_of
from miner.guards.scope import Scope
from miner.guards.walk import Run, resolve, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from miner.guards.additions import Addition
    from miner.guards.searches import Search

# A tool of an MCP server is taken to change the file that it is given if its name has one of these words.
CHANGING = ("write", "edit", "create", "update", "delete", "remove", "move", "replace", "insert")
LISTING = ("glob", "list", "tree", "info")


def _may_have_message(run: Run) -> bool:
    return run.program in ("gh", "glab") or (run.program == "git" and run.command.name in programs.COMMITTERS)


class Call:
    """`tool` is Claude Code's name for the tool, and `given` its input. `branch` is given only for a past call."""

    def __init__(
        self, tool: str, given: dict[str, Any], cwd: str, branch: str | None = None, scope: Scope | None = None
    ) -> None:
        self.tool, self.given, self.cwd = tool, given, cwd
        self._branch, self.scope = branch, scope or Scope(cwd)
        self.line = self.text("command") if tool == "Bash" else ""
        self.patch = self.text("command") or self.text("input") if tool in EDITING_TOOLS else ""

    def text(self, *names: str) -> str:
        """The first of these fields of the input that holds any text."""
        return next((value for value in map(self.given.get, names) if value and isinstance(value, str)), "")

    def branch_of(self, folder: str) -> str:
        return Checkouts(self._branch).branch(folder)

    @cached_property
    def runs(self) -> list[Run]:
        return list(walk(self.line, self.cwd, Checkouts(self._branch))) if self.line else []

    @cached_property
    def written(self) -> list[tuple[str, Run | None]]:
        """Each path that the call changes, with the command that does it."""
        if self.line:
            return [(path, run) for run in self.runs for path in (*files.written(run), *self._patched_by(run))]
        if self.patch:
            return [(each.place, None) for each in self.additions]
        action = self.tool.rpartition("__")[2].lower()
        is_changing = self.tool in EDITING_TOOLS or (
            self.tool.startswith("mcp__") and any(w in action for w in CHANGING)
        )
        return [(path, None) for path in self._paths if is_changing]

    @cached_property
    def edits(self) -> list[tuple[str, Run | None]]:
        """What it writes in a project, and that makes a required step due."""
        paths = {path for path, _ in self.written}
        counted = {path for path in paths if not files.is_disposable(path, self.cwd) and self.scope.is_work(path)}
        return [each for each in self.written if each[0] in counted]

    @cached_property
    def read(self) -> list[tuple[str, Run | None]]:
        if self.line:
            return [(path, run) for run in self.runs for path in files.read(run)]
        action = self.tool.rpartition("__")[2].lower()
        return [] if any(word in action for word in LISTING) else [(path, None) for path in self._paths]

    @cached_property
    def removed(self) -> list[tuple[str, Run]]:
        return [(path, run) for run in self.runs for path in files.removed(run)]

    @cached_property
    def searches(self) -> list[Search]:
        if self.tool != "Grep" and not any(run.program in ("grep", "rg") for run in self.runs):
            return []
        from miner.guards import searches

        return [searches.of_tool(self.given, self.cwd)] if self.tool == "Grep" else searches.of_commands(self.runs)

    @cached_property
    def additions(self) -> list[Addition]:
        if self.line and not self.written and not any(map(_may_have_message, self.runs)):
            return []
        from miner.guards import additions

        if self.line:
            return additions.of_commands(self.runs)
        if self.patch:
            return additions.of_patch(self.patch, self.cwd)
        return additions.of_tool(self.tool, self.given, [path for path, _ in self.written], self.cwd)

    def branch_at(self, path: str, run: Run | None) -> str:
        """The branch of the checkout that holds the path, at the time that the command runs."""
        if run and (not os.path.isabs(path) or root_of(path) == root_of(run.folder)):
            return run.branch
        return self.branch_of(path if os.path.isabs(path) else self.cwd)

    @cached_property
    def _paths(self) -> list[str]:
        named = [self.given.get(key) for key in ("file_path", "notebook_path", "path", "source", "destination")]
        named += self.given["paths"] if isinstance(self.given.get("paths"), list) else []
        return [resolve(path, self.cwd) for path in named if path and isinstance(path, str)]

    def _patched_by(self, run: Run) -> list[str]:
        if not run.is_patching:
            return []
        from miner.guards import additions

        return [each.place for each in additions.of_patching(run)]
