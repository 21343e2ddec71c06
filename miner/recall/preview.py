"""Shows what a new session would be told, without recording a recall."""

from miner.config.recall import Settings
from miner.recall import block, match
from miner.recall.standing import standing
from miner.store import projects
from miner.store.connection import Store
from miner.store.folders import project_of
from miner.store.recallable import MemoryLookup


def session_start(store: Store, folder: str) -> tuple[str, str] | None:
    """A project's name and its block: that of `folder` or else of the busiest project that has one."""
    settings, here = Settings(), project_of(store.conn, folder)
    for project in sorted(projects.every(store), key=lambda project: (project.id != here, -project.sessions)):
        hits = match.wanted(standing(MemoryLookup(store.conn, project.id, settings.minimum_confidence)), "start")
        if shown := block.fitting(hits, settings.session_start_characters):
            return project.name, block.render(shown)
    return None
