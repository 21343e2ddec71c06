"""Decides which sessions stay out of the store: the excluded, the purged, and the scribe's own."""

import os
from fnmatch import fnmatchcase

from miner.config import Config
from miner.core import places
from miner.core.projects import project_of
from miner.core.repository import lineage, repository_of
from miner.store import projects, tombstones
from miner.store.connection import Store

# How the prompts of miner's own language-model scribe begin.
SCRIBE_MARK = "[miner scribe]"


class Admission:
    def __init__(self, store: Store, config: Config) -> None:
        self.store = store
        sources = config.sources
        self.names = set(sources.exclude_projects)
        self.patterns = [_pattern(path) for path in sources.exclude_paths if path]
        self.roots = {repository_of(places.absolute(name)).root for name in self.names if name.startswith(("/", "~"))}
        self.roots.add(os.path.realpath(os.path.join(places.home(), "scribe")))

    def allows_file(self, path: str) -> bool:
        return not any(fnmatchcase(f"{path}/", pattern) for pattern in self.patterns)

    def allows(self, session_name: str, folder: str) -> bool:
        """Whether a session with this name, run in this folder, may be stored."""
        if tombstones.buried(self.store, "session", session_name):
            return False
        if not folder:
            return True
        repository = repository_of(folder)
        folders = {*lineage(repository.root), *lineage(os.path.realpath(folder))}
        names = {os.path.basename(path) for path in folders}
        if self.names and (project_id := project_of(self.store.conn, folder)):
            names.add(projects.name_of(self.store, project_id))
        is_excluded = (
            self.names & names or self.roots & folders or not all(map(self.allows_file, [folder, repository.root]))
        )
        return not is_excluded and not tombstones.covers(self.store, repository)


def _pattern(path: str) -> str:
    """Matches the path and all under it. A relative one matches at any depth."""
    path = os.path.expanduser(path).rstrip("/").removesuffix("/**")
    return f"{'' if path.startswith(('/', '*')) else '*/'}{path}/*"
