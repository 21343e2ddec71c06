"""Loads a backup, and puts it in the store's place."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from miner.store import backup, health, meta, witness
from miner.store.connection import Store, format_of
from miner.store.opening import in_memory, open_store
from miner.system.errors import MinerError


def load(database: Path, source: Path) -> Store:
    """Check a backup of `database`, and return an up-to-date copy of it in memory."""
    if not source.is_file() or (database.exists() and source.samefile(database)):
        raise MinerError(f"{source} is not a backup file. `miner backup --list` shows them.")
    with closing(Store(source)) as copy:
        try:
            backup.require_whole(copy, source)
            if not format_of(copy):
                raise MinerError(f"{source} is empty. The store is untouched. See `miner backup --list`.")
            return in_memory(copy)
        except sqlite3.DatabaseError as error:
            raise MinerError(
                f"{source} cannot be restored: {error}. The store is untouched. See `miner backup --list`."
            ) from error


def replace_store(database: Path, loaded: Store) -> Path | None:
    """Replace the store's content with a loaded backup's. Returns where the old store was put."""
    kept, elsewhere = _set_aside(database)
    elsewhere += witness.read(database).backups
    if loaded.path != database and loaded.path.parent != backup.folder(database):
        elsewhere.append(loaded.path)
    backup.note_elsewhere(loaded, elsewhere)
    meta.replace(loaded, "erased", str(time.time_ns()))
    loaded.execute("UPDATE revision SET number = ?", [time.time_ns()])
    with closing(Store(database)) as store:
        loaded.conn.backup(store.conn)  # through SQLite, so that a running daemon sees all of it or none
    with closing(open_store(database)) as store:
        witness.note(store)
    return kept


def _set_aside(database: Path) -> tuple[Path | None, list[Path]]:
    """Copy a sound store, and move a damaged one as it is. Also returns the backups that it knew of."""
    if not database.exists() or not database.stat().st_size:
        for ending in ("-wal", "-shm"):  # these belong to the file that is gone
            Path(f"{database}{ending}").unlink(missing_ok=True)
        return None, []
    try:
        with closing(Store(database)) as store:
            if not health.damage(store, thorough=True):
                return backup.back_up(store, label="before-restore"), backup.elsewhere(store)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
    target = backup.folder(database) / backup.file_name("damaged")
    target.parent.mkdir(mode=0o700, exist_ok=True)
    for ending in ("-wal", "-shm", ""):
        if os.path.exists(f"{database}{ending}"):
            os.rename(f"{database}{ending}", f"{target}{ending}")
    return target, []
