"""Decides which sessions stay out of the store: the excluded, the purged, and the scribe's own."""

import os

from miner.config.settings import Config
from miner.store import tombstones
from miner.store.connection import Store
from miner.store.exclusions import Exclusions
from miner.system import locations
from miner.system.repository import repository_of
from miner.text.normalize import printable

# How the prompts of miner's own language-model scribe begin.
SCRIBE_MARK = "[miner scribe]"


class Admission:
    def __init__(self, store: Store, config: Config) -> None:
        self.store = store
        self.exclusions = Exclusions(config.sources.exclude_projects, config.sources.exclude_paths)
        self.scribe_folder = os.path.realpath(os.path.join(locations.home(), "scribe"))

    def allows_file(self, path: str) -> bool:
        return not self.exclusions.covers_path(path)

    def allows(self, session_name: str, folder: str, remote: str = "") -> bool:
        """Whether a session with this name, run in this folder, may be stored."""
        if tombstones.is_purged(self.store, "session", session_name):
            return False
        return not folder or not (
            self.exclusions.covers_folder(self.store.conn, folder, remote)
            or os.path.realpath(printable(folder)) == self.scribe_folder
            or tombstones.covers(self.store, repository_of(folder, remote))
        )
