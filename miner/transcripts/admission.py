"""Decides which sessions stay out of the store: the excluded, the purged, and the scribe's own."""

import os
from fnmatch import fnmatchcase

from miner.config.settings import Config
from miner.store import projects, tombstones
from miner.store.connection import Store
from miner.store.folders import project_of
from miner.system import locations
from miner.system.repository import lineage, repository_of
from miner.text.normalize import printable

# How the prompts of miner's own language-model scribe begin.
SCRIBE_MARK = "[miner scribe]"


class Admission:
    def __init__(self, store: Store, config: Config) -> None:
        self.store = store
        sources = config.sources
        self.names = set(sources.exclude_projects)
        self.patterns = [_pattern(path) for path in sources.exclude_paths if path]
        self.roots = {
            repository_of(locations.absolute(name)).root for name in self.names if name.startswith(("/", "~"))
        }
        self.scribe_folder = os.path.realpath(os.path.join(locations.home(), "scribe"))

    def allows_file(self, path: str) -> bool:
        return not any(fnmatchcase(f"{path}/", pattern) for pattern in self.patterns)

    def allows(self, session_name: str, folder: str) -> bool:
        """Whether a session with this name, run in this folder, may be stored."""
        if tombstones.buried(self.store, "session", session_name):
            return False
        if not folder:
            return True
        repository = repository_of(folder := printable(folder))
        # Without git's files, any folder above could be the project's root.
        roots = [repository.root] if repository.kind == "git" else lineage(repository.root)
        project_id = project_of(self.store.conn, folder) if self.names else None
        return not (
            any(root.endswith(f"/{name}") for root in roots for name in self.names)
            or (project_id and projects.name_of(self.store, project_id) in self.names)
            or self.roots.intersection(lineage(repository.root))
            or os.path.realpath(folder) == self.scribe_folder
            or not (self.allows_file(folder) and self.allows_file(repository.root))
            or tombstones.covers(self.store, repository)
        )


def _pattern(path: str) -> str:
    """Matches the path and all under it. A relative one matches at any depth."""
    path = os.path.expanduser(path).rstrip("/").removesuffix("/**")
    return f"{'' if path.startswith(('/', '*')) else '*/'}{path}/*"
