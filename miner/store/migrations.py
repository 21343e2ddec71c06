"""The store's formats. A migration is never changed once released: add another."""

import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

from miner.store.connection import LOCK_WAIT_SECONDS, Store, transaction
from miner.system.errors import MinerError
from miner.text import redact


def m001_first_format(store: Store) -> None:
    for script in sorted(Path(__file__).with_name("format1").glob("*.sql")):
        _run_script(store, script.read_text(encoding="utf-8"))
    store.insert("meta", key="redactor", value=redact.VERSION)


def m002_second_format(store: Store) -> None:
    for script in sorted(Path(__file__).with_name("format2").glob("*.sql")):
        _run_script(store, script.read_text(encoding="utf-8"))


MIGRATIONS: list[Callable[[Store], None]] = [m001_first_format, m002_second_format]


def upgrade(store: Store, backup: bool = True) -> None:
    """Bring the store to the newest format, all at once and after a backup."""
    found = format_of(store)
    _enable_wal(store)
    if found < len(MIGRATIONS):
        if found and backup:
            from miner.store.backup import back_up

            back_up(store, label=f"format-{found}")
        with transaction(store):
            for migration in MIGRATIONS[format_of(store) :]:  # another process may have got here first
                migration(store)
            store.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    store.format = len(MIGRATIONS)


def format_of(store: Store) -> int:
    """The store's format, or 0 for an empty file. What this version must not write to is refused."""
    found, tables = store.execute("SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version").fetchone()
    if found > len(MIGRATIONS):
        raise MinerError(
            f"{store.path} was written by a newer version of miner (format {found}; this one reads up to "
            f"{len(MIGRATIONS)}). It is untouched. Upgrade miner."
        )
    if found < 0 or (tables and not found):
        raise MinerError(f"{store.path} is not a miner store. It is untouched. Move it, or set MINER_HOME elsewhere.")
    return int(found)


def _enable_wal(store: Store) -> None:
    """SQLite does not wait for the lock that this takes, so two first starts at once would fail."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            store.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _run_script(store: Store, script: str) -> None:
    """Unlike `executescript`, this stays inside the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            store.execute(statement)
            statement = ""
