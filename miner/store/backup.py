"""Copies the store while it is in use."""

import json
import logging
import os
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from miner.store import health, meta
from miner.store.connection import Store
from miner.store.database_file import is_unwritable
from miner.system.errors import MinerError

TIME = "%Y%m%dT%H%M%S.%fZ"
NAMED = re.compile(r"-at-\d{8}T\d{6}\.\d{6}Z\.db$")

log = logging.getLogger(__name__)


def back_up(store: Store, target: Path | None = None, label: str = "miner") -> Path:
    """Write a checked copy: a single file, by default in the backups folder. It never replaces a file."""
    if target is None or target.is_dir():
        target = (target or folder(store.path)) / file_name(label)
    if os.path.lexists(target):
        raise MinerError(f"{target} exists already. Name another file.")
    draft = target.with_name(f".{target.name}.partial")
    try:
        with closing(Store(draft)) as copy:
            store.conn.backup(copy.conn)
            copy.execute("PRAGMA journal_mode = DELETE")
            require_whole(copy, store.path)
        draft.rename(target)
    finally:
        draft.unlink(missing_ok=True)
    if target.parent != folder(store.path) or target.suffix != ".db":
        try:
            note_elsewhere(store, [target])
        except (sqlite3.Error, OSError) as error:
            if not is_unwritable(error):
                raise
            log.warning("The store cannot be written, so `miner purge` will not know of %s.", target)
    return target


def backups(database: Path) -> list[Path]:
    """The files in the backups folder, oldest first."""

    def made_at(path: Path) -> str:
        is_named = NAMED.search(path.name)
        return is_named[0][4:] if is_named else datetime.fromtimestamp(path.stat().st_mtime, UTC).strftime(TIME)

    return sorted(filter(Path.is_file, folder(database).glob("*.db")), key=made_at)


def latest(database: Path) -> Path:
    """The newest backup, leaving out the stores that a restore set aside."""
    if found := [path for path in backups(database) if not path.name.startswith(("damaged", "before-restore"))]:
        return found[-1]
    raise MinerError(f"there is no backup in {folder(database)}. Name the file to restore.")


def every_copy(store: Store) -> list[Path]:
    """The backups, those that were written elsewhere, and any that a crash left half written."""
    copies = [*backups(store.path), *folder(store.path).glob(".*.partial"), *elsewhere(store)]
    return [path for path in copies if path.exists()]


def out_of_reach(store: Store) -> list[Path]:
    """The backups that may lie on a disk that is not connected."""
    return [path for path in elsewhere(store) if not path.exists() and not is_deleted(path)]


def is_deleted(path: Path) -> bool:
    """A disk that is not connected leaves no folder, or an empty one."""
    return not path.exists() and any(path.parent.glob("*"))


def require_whole(store: Store, name: Path) -> None:
    if found := health.damage(store, thorough=True):
        raise MinerError(f"{name} is damaged ({found}). Nothing was changed. `miner backup --list` shows the backups.")


def elsewhere(store: Store) -> list[Path]:
    return [Path(path) for path in json.loads(meta.get(store, "backups") or "[]")]


def note_elsewhere(store: Store, paths: list[Path]) -> None:
    """Record backups outside the backups folder, so that a purge can find them."""
    if paths:
        known = {str(path) for path in elsewhere(store) + paths if not is_deleted(path)}
        meta.replace(store, "backups", json.dumps(sorted(known)))


def folder(database: Path) -> Path:
    return database.with_name("backups")


def file_name(label: str) -> str:
    return f"{label}-at-{datetime.now(UTC).strftime(TIME)}.db"
