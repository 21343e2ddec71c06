"""Opens the store for use, and upgrades an older one."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from miner.config.settings import current_text
from miner.store import meta, rotation, witness
from miner.store.backup import back_up
from miner.store.connection import LOCK_WAIT_SECONDS, Store, format_of, transaction
from miner.store.database_file import FORMAT, connect_read_only, is_unwritable
from miner.store.scrub import is_redacted, rebuild_indexes, redact_again
from miner.system.errors import MinerError


def open_store(path: Path | str) -> Store:
    """Open the store at `path`: create it if need be, and bring an older one up to date after a backup."""
    witness.refuse_if_lost(path := Path(path))
    was_here, store = witness.is_noted(path), Store(path)
    try:
        if not (found := format_of(store)) and was_here:
            raise witness.lost(path)
        _enable_wal(store)
        if 0 < found < FORMAT:
            back_up(store, label=f"format-{found}")
            with suppress(MinerError):  # the next command that needs the settings reports it
                current_text(is_from_an_earlier_release=True)
        store.execute("PRAGMA synchronous = NORMAL")  # in WAL mode, a power cut loses whole transactions at worst
        store.execute("PRAGMA journal_size_limit = 8000000")
        store.execute("PRAGMA wal_autocheckpoint = 8000")  # pages; each checkpoint waits for the disk twice
        store.execute("PRAGMA cache_size = -16000")  # KiB, which holds the indexes that a backfill writes to at random
        if found and not is_redacted(store):
            rotation.redact_backups(store)  # first, since nothing would come back to them after a crash
        upgrade(store)
        if not was_here:
            witness.note(store)
    except BaseException:
        store.close()
        raise
    return store


def open_even_if_unwritable(path: Path | str) -> Store:
    """Like `open_store`, but a full or read-only disk gives a read-only store. Writing raises the disk error."""
    try:
        return open_store(path)
    except (sqlite3.Error, OSError) as error:
        if not is_unwritable(error) or not Path(path).is_file():
            raise
        store = Store(Path(path), connect_read_only(str(path)))
        if format_of(store) < FORMAT or not is_redacted(store):
            with closing(store):
                store = in_memory(store)
        store.execute("PRAGMA query_only = ON")
        store.write_error = error
        return store


def open_scratch_copy(path: Path | str) -> Store:
    """A copy of the store in memory, for a dry run. The file is not created, upgraded or changed."""
    witness.refuse_if_lost(Path(path))
    connection = sqlite3.connect(path if Path(path).is_file() else ":memory:", timeout=LOCK_WAIT_SECONDS)
    with closing(Store(Path(path), connection)) as store:
        return in_memory(store)


def in_memory(store: Store) -> Store:
    """An up-to-date copy of the store that is held in memory."""
    copy = Store(store.path, sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False))
    store.conn.backup(copy.conn)
    upgrade(copy)
    return copy


def upgrade(store: Store) -> None:
    """Apply the migrations and the redaction rules that are newer than the store."""
    store.execute("PRAGMA foreign_keys = ON")
    if format_of(store) < FORMAT:
        from miner.store.migrations import migrate  # slow to import

        migrate(store)
    store.format = FORMAT
    redact_again(store)
    if meta.get(store, "indexes") == "empty":  # a migration calls no live code, so it cannot stem
        with transaction(store):
            rebuild_indexes(store)


def _enable_wal(store: Store) -> None:
    """Retry by hand: SQLite does not wait for this lock, so two first starts at once would fail."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            store.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
