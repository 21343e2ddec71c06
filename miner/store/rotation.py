"""Keeps the backups that miner makes by itself: a few recent ones, and for a while the one from before an upgrade."""

import logging
import sqlite3
import time
import zlib
from datetime import UTC, datetime
from pathlib import Path

from miner.store import backup, old_copies, retention, scrub
from miner.store.connection import Store, format_of
from miner.store.database_file import FORMAT
from miner.system.errors import MinerError

AUTOMATIC_COPIES = 3
# The conversations in a copy get this old before it is renewed for their sake alone.
RENEWED_DAYS = 7
# Whoever goes back to an earlier release does so soon. Meanwhile the copy holds what retention may have deleted.
UPGRADE_COPY_DAYS = 30
# What mining could not give back: the acts with their guards, the lessons that others wrote, and the tombstones.
IRREPLACEABLE = """
SELECT (SELECT count(*) || ' ' || total(id) || ' ' || count(undone_at) FROM acts),
       (SELECT count(*) || ' ' || total(id) FROM lessons WHERE author != 'offline'),
       (SELECT count(*) FROM tombstones), (SELECT max(updated_at) FROM notes)"""

log = logging.getLogger(__name__)


def back_up_if_due(store: Store) -> None:
    """Copy the store if it has gained something irreplaceable. One copy is kept for each of the last few days."""
    if not store.value("SELECT 1 FROM memories UNION ALL SELECT 1 FROM events UNION ALL SELECT 1 FROM tombstones"):
        return
    label = f"auto-{zlib.crc32(repr(store.execute(IRREPLACEABLE).fetchone()).encode()):08x}"
    earlier = _named(store.path, "auto-")
    if earlier and earlier[-1].name.startswith(label) and _days_old(earlier[-1]) < RENEWED_DAYS:
        return
    made = backup.back_up(store, label=label)
    other_days = [path for path in earlier if _made_at(path).date() != _made_at(made).date()]
    for path in set(earlier).difference(other_days[1 - AUTOMATIC_COPIES :]):
        path.unlink(missing_ok=True)


def keep_latest(database: Path) -> None:
    """Take the newest automatic copy out of the rotation. After a new start, it is all that is left of the store."""
    for path in _named(database, "auto-")[-1:]:
        path.rename(path.with_name(f"before-new-start-{path.name.removeprefix('auto-')}"))


def expire(store: Store, retention_days: int) -> None:
    """Delete an upgrade's backup once it is old, and apply the retention to the automatic ones."""
    for path in _named(store.path, "format-"):
        if _days_old(path) > UPGRADE_COPY_DAYS:
            path.unlink(missing_ok=True)
    for path in _named(store.path, "auto-") if retention_days else ():
        with old_copies.opened(path) as copy:
            if format_of(copy) == FORMAT:
                retention.expire(copy, retention_days)


def redact_backups(store: Store) -> None:
    """Take from the backups the secrets that today's rules take from the store."""
    for path in backup.every_copy(store):
        try:
            with old_copies.opened(path) as copy:
                (scrub.redact_again if format_of(copy) == FORMAT else old_copies.redact_again)(copy)
        except (MinerError, sqlite3.DatabaseError, OSError) as error:
            log.warning("%s could not be redacted again (%s). Delete it if it may hold a secret.", path, error)


def _named(database: Path, start: str) -> list[Path]:
    return [path for path in backup.backups(database) if path.name.startswith(start) and backup.NAMED.search(path.name)]


def _made_at(path: Path) -> datetime:
    return datetime.strptime(path.stem.rpartition("-at-")[2], backup.TIME).replace(tzinfo=UTC)


def _days_old(path: Path) -> float:
    return (time.time() - min(_made_at(path).timestamp(), path.stat().st_mtime)) / 86400
