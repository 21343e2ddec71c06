"""A connection to the store, and transactions on it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from miner.store.database_file import FORMAT, version
from miner.system.errors import MinerError

if TYPE_CHECKING:
    from sqlite_utils import Database

Parameters = Sequence[Any] | Mapping[str, Any]

LOCK_WAIT_SECONDS = 30


class Store:
    """A connection to the database. Outside `transaction`, each statement commits by itself."""

    def __init__(self, path: Path, connection: sqlite3.Connection | None = None) -> None:
        self.path = path
        if connection is None:
            create_private(path)
            connection = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        self.conn = connection
        self.format: int | None = None
        self._functions: dict[str, Callable[..., Any]] = {}
        self.write_error: Exception | None = None  # why the store could be opened only for reading

    @cached_property
    def db(self) -> Database:
        """The same connection in sqlite-utils. It is made on demand, since the import pulls in numpy, which is slow."""
        from sqlite_utils import Database

        return Database(self.conn, execute_plugins=False, recursive_triggers=False)

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.conn.execute(sql, parameters)

    def query(self, sql: str, parameters: Parameters = ()) -> Iterator[dict[str, Any]]:
        """The rows as dictionaries."""
        cursor = self.conn.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        row = self.conn.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def insert(self, table: str, /, **columns: Any) -> int:
        """Add a row and return its id."""
        marks = ", ".join("?" * len(columns))
        cursor = self.conn.execute(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", [*columns.values()])
        return cursor.lastrowid or 0

    def define(self, name: str, function: Callable[..., Any]) -> None:
        """Give SQL a function. SQLite refuses to define one again while a full-text index is being written."""
        if name not in self._functions:
            self.conn.create_function(name, -1, lambda *values: self._functions[name](*values))
        self._functions[name] = function

    def references(self, table: str) -> list[tuple[str, str]]:
        """Each table and column that points at `table`."""
        keys = (key for other in self.db.tables for key in other.foreign_keys)
        return [(key.table, str(key.column)) for key in keys if key.other_table == table]

    def close(self) -> None:
        self.conn.close()


def create_private(path: Path) -> None:
    """Make sure that the file exists, for its owner only."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    elif os.access(path, os.W_OK) and (mode := path.stat().st_mode & 0o700):
        # SQLite's -wal and -shm files stay read-only if they were made while the store was, so their mode is reset.
        for file in (Path(f"{path}{ending}") for ending in ("", "-wal", "-shm")):
            with suppress(FileNotFoundError):
                if file.stat().st_mode & 0o777 != mode:
                    file.chmod(mode)


@contextmanager
def transaction(store: Store) -> Iterator[None]:
    """Commit all of the block or none of it. A nested block joins the outer one."""
    if store.conn.in_transaction:
        yield
        return
    if store.write_error:
        raise store.write_error
    store.execute("BEGIN IMMEDIATE")
    try:
        if store.format is not None and version(store.conn) != store.format:
            raise MinerError("another version of miner has changed the store's format. Restart this one.")
        yield
        store.conn.commit()
    except BaseException:
        store.conn.rollback()
        raise


@contextmanager
def snapshot(store: Store) -> Iterator[None]:
    """Let all reads in the block see the same state, whatever other processes write meanwhile."""
    store.execute("BEGIN")
    try:
        yield
    finally:
        store.conn.rollback()


def format_of(store: Store) -> int:
    """The store's format, or 0 for an empty file. Raises for a file that this version must not write to."""
    found, tables = store.execute("SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version").fetchone()
    if found > FORMAT:
        raise MinerError(
            f"{store.path} was written by a newer version of miner (format {found}; this one reads up to "
            f"{FORMAT}). It is untouched. Upgrade miner."
        )
    if found < 0 or (tables and not found):
        raise MinerError(f"{store.path} is not a miner store. It is untouched. Move it, or set MINER_HOME elsewhere.")
    return int(found)
