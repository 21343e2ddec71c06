"""Checks the store for damage, and counts what it holds."""

import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from miner.store.connection import Store
from miner.store.faults import DAMAGED
from miner.system.errors import MinerError

# A store up to this size is checked in every pass, since that takes less time than the pass's imports.
ALWAYS_CHECKED_BYTES = 10_000_000
CHECK_SECONDS = 86400


def has_full_text_search() -> bool:
    with closing(sqlite3.connect(":memory:")) as probe:
        return bool(probe.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0])


def damage(store: Store, thorough: bool = False) -> str | None:
    """SQLite's first complaint about the file, if it has one."""
    verdict = store.value("PRAGMA integrity_check(1)" if thorough else "PRAGMA quick_check(1)")
    return None if verdict == "ok" else " ".join(verdict.split())


def check_before_writing(store: Store) -> None:
    """Refuse a damaged store, which a pass would damage further. A large one is checked once a day."""
    marker = _marker(store, "checked")
    is_recent = marker.exists() and 0 <= time.time() - marker.stat().st_mtime < CHECK_SECONDS
    if not is_recent or store.path.stat().st_size < ALWAYS_CHECKED_BYTES:
        if found := damage(store):
            raise MinerError(f"{store.path}: {found}: {DAMAGED}")
        marker.touch(mode=0o600)


def try_writing(store: Store) -> None:
    """Fails as a pass would on a store that is locked or read-only, and changes nothing."""
    store.execute("BEGIN IMMEDIATE")
    try:
        store.execute("UPDATE meta SET value = value")
    finally:
        store.conn.rollback()


def note_pass(store: Store) -> None:
    _marker(store, "mined").touch(mode=0o600)


def last_pass(store: Store) -> str | None:
    marker = _marker(store, "mined")
    return f"{datetime.fromtimestamp(marker.stat().st_mtime, UTC):%Y-%m-%dT%H:%M:%SZ}" if marker.exists() else None


def counts(store: Store) -> dict[str, int]:
    return next(
        store.query(
            """SELECT (SELECT count(*) FROM projects) AS projects,
                      (SELECT count(*) FROM files WHERE path != '' AND cursor || stamp != '') AS files,
                      (SELECT count(DISTINCT agent || name) FROM sessions WHERE subagent = '') AS sessions,
                      (SELECT count(*) FROM events) AS events,
                      (SELECT count(*) FROM triggers) AS triggers,
                      (SELECT count(*) FROM memories WHERE status = 'active') AS memories,
                      (SELECT coalesce(sum(skipped), 0) FROM files) AS skipped_lines"""
        )
    )


def _marker(store: Store, name: str) -> Path:
    """Return the empty file whose time records this fact. A row would make every pass write to the database."""
    return store.path.with_name(f".{name}")
