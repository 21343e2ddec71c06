"""Opens the store and writes to it in transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database as Store

__all__ = ["Store", "open_store", "transaction"]


def open_store(path: Path) -> Store:
    """Open the store at `path`, creating it if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    store = Store(sqlite3.connect(path, timeout=60, isolation_level=None))
    store.execute("PRAGMA journal_mode = WAL")
    store.execute("PRAGMA foreign_keys = ON")
    if not store.execute("PRAGMA user_version").fetchone()[0]:
        for script in sorted(Path(__file__).with_name("format1").glob("*.sql")):
            store.executescript(script.read_text())
        store.execute("PRAGMA user_version = 1")
    return store


@contextmanager
def transaction(store: Store) -> Iterator[None]:
    """Commit all of the block or none of it. A nested block joins the outer one."""
    if store.conn.in_transaction:
        yield
        return
    store.conn.execute("BEGIN IMMEDIATE")
    try:
        yield
    except BaseException:
        store.conn.rollback()
        raise
    store.conn.commit()
