"""Merges two projects. It holds the mining lock, so that no pass runs meanwhile."""

from miner.config.settings import Config
from miner.memory.derive import derive
from miner.mining import stages
from miner.store import projects
from miner.store.connection import Store
from miner.store.locks import mining_lock


def merge_projects(store: Store, config: Config, source_id: int, target_id: int) -> None:
    """Merge two projects and mine again, so that a lesson of both becomes one memory unless the user acted on both."""
    with mining_lock(store.path):
        projects.merge(store, source_id, target_id)
        stages.mine(store, config)
        derive(store)
