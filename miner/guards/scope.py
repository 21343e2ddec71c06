"""Tells to which project and checkout the places of a call belong, wherever its session stands."""

from __future__ import annotations

import os

from miner.guards.checkouts import root_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Scope:
    """`project_of` looks a folder up in the store. `agent_folder` holds the agent's own plans and memories."""

    def __init__(
        self, cwd: str, project_of: Callable[[str], int | None] = lambda _: None, agent_folder: str = ""
    ) -> None:
        self._cwd, self._project_of, self._agent_folder = cwd, project_of, agent_folder
        self._projects: dict[str, int | None] = {}
        self._areas: dict[str, str] = {}

    def project(self, path: str) -> int | None:
        folder = root_of(path) or path
        if folder not in self._projects:
            self._projects[folder] = self._project_of(folder)
        return self._projects[folder]

    def holds(self, project_id: int | None, path: str) -> bool:
        """Whether a guard of that project acts there. A place that is in no project counts as the session's."""
        path = self._placed(path)
        if project_id is None or self.project(path) == project_id:
            return True
        if self.project(self._cwd) != project_id:
            return False
        return is_within(path, root_of(self._cwd) or self._cwd) or not (root_of(path) or self.project(path))

    def area(self, path: str) -> str:
        """The checkout that holds the path or, without one, the session's folder or the path itself."""
        path = self._placed(path)
        if path not in self._areas:
            area = root_of(path) or (self._cwd if is_within(path, self._cwd) else path)
            self._areas[path] = os.path.realpath(area) if self._cwd and "\0" not in area else ""
        return self._areas[path]

    def is_work(self, path: str) -> bool:
        """Whether the file is part of a project, unlike a note in the home folder or the agent's own plan."""
        path = self._placed(path)
        if self.is_agents_own(path):
            return False
        if root_of(path) or is_within(path, self._cwd):
            return True
        return self.project(path) is not None and self.project(path) == self.project(self._cwd)

    def is_agents_own(self, path: str) -> bool:
        """Whether it is in the agent's folder, other than in one of the worktrees that Codex keeps there."""
        own = self._agent_folder
        return bool(own) and is_within(path, own) and not is_within(self._cwd, own) and len(root_of(path)) <= len(own)

    def _placed(self, path: str) -> str:
        """A path that starts with an unknown variable is taken to be in the session's folder."""
        return path if os.path.isabs(path) else self._cwd


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
