"""Copies the store while it is in use, and brings a copy back."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from miner.store import health, meta
from miner.store.connection import Store
from miner.store.migrations import format_of, upgrade
from miner.store.opening import open_store
from miner.system.errors import MinerError


def back_up(store: Store, target: Path | None = None, label: str = "miner") -> Path:
    """Write a checked copy: a single file, by default in the backups folder. It never replaces a file."""
    if target is None or target.is_dir():
        target = (target or _folder(store.path)) / _name(label)
    if os.path.lexists(target):
        raise MinerError(f"{target} exists already. Name another file.")
    draft = target.with_name(f".{target.name}.partial")
    try:
        with closing(Store(draft)) as copy:
            store.conn.backup(copy.conn)
            copy.execute("PRAGMA journal_mode = DELETE")
            _require_whole(copy, store.path)
        draft.rename(target)
    finally:
        draft.unlink(missing_ok=True)
    if target.parent != _folder(store.path):
        _remember(store, [target])
    return target


def backups(database: Path) -> list[Path]:
    """The files in the backups folder, oldest first."""
    return sorted(_folder(database).glob("*.db"), key=lambda path: path.stem.rpartition("-at-")[2])


def latest(database: Path) -> Path:
    """The newest backup, leaving out the stores that a restore set aside."""
    if found := [path for path in backups(database) if not path.name.startswith(("damaged", "before-restore"))]:
        return found[-1]
    raise MinerError(f"there is no backup in {_folder(database)}. Name the file to restore.")


def every_copy(store: Store) -> list[Path]:
    """The backups, those that were written elsewhere, and any that a crash left half written."""
    copies = [*backups(store.path), *_folder(store.path).glob(".*.partial"), *_elsewhere(store)]
    return [path for path in copies if path.exists()]


@contextmanager
def opened_copy(path: Path) -> Iterator[Store]:
    """A backup, in today's format, that is a single file again afterwards."""
    with closing(Store(path)) as copy:
        copy.execute("PRAGMA foreign_keys = ON")
        upgrade(copy, backup=False)
        yield copy
        copy.execute("PRAGMA journal_mode = DELETE")


def restore(database: Path, source: Path) -> Path | None:
    """Replace the store's content with the backup's. Returns where the store as it was has been put."""
    if not source.is_file() or (database.exists() and source.samefile(database)):
        raise MinerError(f"{source} is not a backup file. `miner backup --list` shows them.")
    with closing(Store(source)) as copy:
        try:
            _require_whole(copy, source)
            if not format_of(copy):
                raise MinerError(f"{source} is empty. The store is untouched.")
        except sqlite3.DatabaseError as error:
            raise MinerError(f"{source} cannot be restored: {error}. The store is untouched.") from error
        kept, elsewhere = _set_aside(database)
        with closing(Store(database)) as store:
            copy.conn.backup(store.conn)  # through SQLite, so that a running daemon sees all of it or none
    with closing(open_store(database)) as store:
        _remember(store, elsewhere + [source] * (source.parent != _folder(database)))
        store.execute("UPDATE revision SET number = ?", [time.time_ns()])
    return kept


def _set_aside(database: Path) -> tuple[Path | None, list[Path]]:
    """Copy a sound store, and move a damaged one as it is. Also returns the backups that it knew of."""
    if not database.exists() or not database.stat().st_size:
        return None, []
    try:
        with closing(Store(database)) as store:
            if not health.damage(store, thorough=True):
                return back_up(store, label="before-restore"), _elsewhere(store)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
    target = _folder(database) / _name("damaged")
    target.parent.mkdir(mode=0o700, exist_ok=True)
    for ending in ("-wal", "-shm", ""):
        if os.path.exists(f"{database}{ending}"):
            os.rename(f"{database}{ending}", f"{target}{ending}")
    return target, []


def _require_whole(store: Store, name: Path) -> None:
    if found := health.damage(store, thorough=True):
        raise MinerError(f"{name} is damaged ({found}). Nothing was changed.")


def _elsewhere(store: Store) -> list[Path]:
    return [Path(path) for path in json.loads(meta.get(store, "backups") or "[]")]


def _remember(store: Store, paths: list[Path]) -> None:
    """So that a purge can find them."""
    if paths:
        meta.replace(store, "backups", json.dumps(sorted({str(p) for p in _elsewhere(store) + paths if p.exists()})))


def _folder(database: Path) -> Path:
    return database.with_name("backups")


def _name(label: str) -> str:
    return f"{label}-at-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z.db"
