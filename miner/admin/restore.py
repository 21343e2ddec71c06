"""Restores a backup. It holds the mining lock, so that no pass runs meanwhile."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from miner.config.settings import Config
from miner.memory.erasing import erase
from miner.store import acts, backup, files, projects, purge, rotation, tombstones, witness
from miner.store import restore as store_restore
from miner.store.connection import Store, transaction
from miner.store.locks import mining_lock
from miner.store.opening import open_scratch_copy, upgrade
from miner.store.purge import Target
from miner.system.errors import MinerError
from miner.transcripts.admission import Admission


class Restored(NamedTuple):
    """The result of a restore: where the old store was put, and how many acts the backup lacks."""

    kept: Path | None
    later_acts: int


def restore(database: Path, source: Path, config: Config) -> Restored:
    """Replace the store with a backup.

    What was purged since the backup is left out, and so is each excluded project that the store did not hold.
    """
    with mining_lock(database), closing(store_restore.load(database, source)) as loaded:
        try:
            with closing(open_scratch_copy(database)) as store:
                digests = tombstones.every(store)
                present = {folder for project in projects.every(store) for folder in project.folders}
                later_acts = sum(not act.undone_at and not acts.by_uid(loaded, act.uid) for act in acts.by_user(store))
        except (sqlite3.DatabaseError, MinerError):  # the store is lost, damaged, or of a newer format
            digests, present, later_acts = _known_tombstones(database), set(), 0
        with transaction(loaded):
            missed_a_purge = tombstones.add(loaded, digests)
        if missed_a_purge:
            erase(loaded, purge.PURGED_BEFORE)
        admission = Admission(loaded, config)
        for project in projects.every(loaded):
            if present.isdisjoint(project.folders) and not all(admission.allows("", each) for each in project.folders):
                erase(loaded, Target(project=project.name, for_good=False))
                files.rewind_withheld(loaded)
        return Restored(store_restore.replace_store(database, loaded), later_acts)


def start_afresh(database: Path) -> Path | None:
    """Replace the store with an empty one that has its tombstones. Returns where the old one was put."""
    with mining_lock(database), closing(Store(database, sqlite3.connect(":memory:", isolation_level=None))) as empty:
        upgrade(empty)
        with transaction(empty):
            tombstones.add(empty, _known_tombstones(database))
        rotation.keep_latest(database)
        return store_restore.replace_store(database, empty)


def _known_tombstones(database: Path) -> list[str]:
    """Those of the store or, if that cannot be read, those that were noted beside it and in its latest backup."""
    found = witness.read(database).tombstones
    for path in (database, *backup.backups(database)[::-1]):
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as copy:
            return [*found, *tombstones.every(Store(path, copy))]
    return found
