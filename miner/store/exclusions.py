"""Matches folders against the exclusions in the config. Reading and the hook both ask here, so they agree."""

from __future__ import annotations

import os
import sqlite3
import unicodedata
from fnmatch import fnmatchcase

from miner.store.folders import match
from miner.system.repository import folded, ignores_case, repository_of, with_parents
from miner.text.normalize import printable

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing typing would slow every prompt
    from collections.abc import Callable, Iterable


class Exclusions:
    """`sources.exclude_projects` and `sources.exclude_paths`."""

    def __init__(self, projects: Iterable[str], paths: Iterable[str]) -> None:
        projects = [_expanded(name) for name in projects if name]
        paths = [_expanded(path) for path in paths if path] + [name for name in projects if "*" in name or "?" in name]
        paths += [os.path.realpath(path) for path in paths if path.startswith("/")]  # it may lead through a link
        self._names = set(map(_composed, projects))
        self._patterns = [_composed(_pattern(path)) for path in paths]
        repositories = [repository_of(name) for name in projects if name.startswith("/")]
        self._roots = {_composed(repository.root) for repository in repositories}
        self._remotes = {repository.remote for repository in repositories} - {""}

    def covers_path(self, path: str) -> bool:
        spelled = _spelling_for(path)
        return any(fnmatchcase(spelled(f"{path}/"), spelled(pattern)) for pattern in self._patterns)

    def covers_folder(self, db: sqlite3.Connection, folder: str, remote: str = "") -> bool:
        """Whether a session that works in this folder is excluded. `remote` is what its transcript recorded."""
        if not folder or not (self._names or self._patterns):
            return False
        repository, spelled = repository_of(folder := printable(folder), remote), _spelling_for(folder)
        above, names = with_parents(spelled(repository.root)), set(map(spelled, self._names))
        # Without git's files, any folder above could be the project's root, and only its remote may tell.
        roots = above[:1] if repository.kind == "git" else above
        is_known_by_remote = repository.kind != "git" and repository.remote
        project = db.execute("SELECT name FROM projects WHERE id = ?", [match(db, repository)]).fetchone()
        return bool(
            any(root.endswith(f"/{name}") for root in roots for name in names)
            or (project and spelled(project[0]) in names)
            or set(map(spelled, self._roots)).intersection(above)
            or (is_known_by_remote and repository.remote in self._remotes)
            or (is_known_by_remote and os.path.basename(repository.remote) in map(str.lower, self._names))
            or self.covers_path(folder)
            or self.covers_path(repository.root)
        )


def _spelling_for(path: str) -> Callable[[str], str]:
    return folded if ignores_case(path) else _composed


def _composed(text: str) -> str:
    """macOS may spell an accented letter in a path as two characters, where an editor writes one."""
    return unicodedata.normalize("NFC", text)


def _expanded(path: str) -> str:
    """The path as a shell reads it. A folder's whole content stands for the folder, since sessions run in it too."""
    path = os.path.normpath(os.path.expandvars(os.path.expanduser(path.strip())))
    return path.removesuffix("/**").removesuffix("/*")


def _pattern(path: str) -> str:
    """A glob for the path and all under it. A relative path matches at any depth."""
    path = path.rstrip("/")
    return f"{'' if path.startswith(('/', '*')) else '*/'}{path}/*"
