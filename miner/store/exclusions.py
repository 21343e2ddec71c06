"""Matches folders against the exclusions in the config. Reading and the hook both ask here, so they agree."""

from __future__ import annotations

import os
import sqlite3
import unicodedata
from fnmatch import fnmatchcase

from miner.store.folders import match
from miner.system import locations
from miner.system.repository import repository_of, with_parents
from miner.text.normalize import printable

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing typing would slow every prompt
    from collections.abc import Iterable


class Exclusions:
    """`sources.exclude_projects` and `sources.exclude_paths`."""

    def __init__(self, projects: Iterable[str], paths: Iterable[str]) -> None:
        projects = list(projects)
        self._names = set(map(_composed, projects))
        self._patterns = [_composed(_pattern(path)) for path in paths if path]
        folders = [locations.absolute(name) for name in projects if name.startswith(("/", "~"))]
        self._roots = {_composed(repository_of(folder).root) for folder in folders}

    def covers_path(self, path: str) -> bool:
        return any(fnmatchcase(_composed(f"{path}/"), pattern) for pattern in self._patterns)

    def covers_folder(self, db: sqlite3.Connection, folder: str) -> bool:
        """Whether a session that works in this folder is excluded."""
        if not folder or not (self._names or self._patterns):
            return False
        repository = repository_of(folder := printable(folder))
        above = with_parents(_composed(repository.root))
        # Without git's files, any folder above could be the project's root.
        roots = above[:1] if repository.kind == "git" else above
        project = db.execute("SELECT name FROM projects WHERE id = ?", [match(db, repository)]).fetchone()
        return bool(
            any(root.endswith(f"/{name}") for root in roots for name in self._names)
            or (project and _composed(project[0]) in self._names)
            or self._roots.intersection(above)
            or self.covers_path(folder)
            or self.covers_path(repository.root)
        )


def _composed(text: str) -> str:
    """macOS may spell an accented letter in a path as two characters, where an editor writes one."""
    return unicodedata.normalize("NFC", text)


def _pattern(path: str) -> str:
    """A glob for the path and all under it. A relative path matches at any depth."""
    path = os.path.expanduser(path).rstrip("/").removesuffix("/**")
    return f"{'' if path.startswith(('/', '*')) else '*/'}{path}/*"
