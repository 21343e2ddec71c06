"""What was purged, remembered only as digests, so that it is not stored again."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Literal

from miner.core.repository import Repository, lineage
from miner.store.connection import Store

Kind = Literal["event", "session", "folder", "remote", "memory"]


def bury(store: Store, kind: Kind, names: Iterable[str]) -> None:
    store.conn.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", [(_digest(kind, name),) for name in names])


def lift(store: Store, kind: Kind, names: Iterable[str]) -> int:
    """Returns how many there were."""
    digests = [(_digest(kind, name),) for name in names]
    return store.conn.executemany("DELETE FROM tombstones WHERE digest = ?", digests).rowcount


def buried(store: Store, kind: Kind, name: str) -> bool:
    return bool(store.value("SELECT 1 FROM tombstones WHERE digest = ?", [_digest(kind, name)]))


def among(store: Store, event_keys: Sequence[str]) -> set[str]:
    """The purged ones among these events."""
    rows = store.execute("SELECT value FROM json_each(?) WHERE value IN tombstones", [json.dumps(event_keys)])
    return {key for (key,) in rows}


def covers(store: Store, repository: Repository) -> bool:
    """Whether the repository belongs to a purged project."""
    folders = lineage(repository.root)[: 1 if repository.kind == "git" else None]
    return any(buried(store, "folder", folder) for folder in folders) or buried(store, "remote", repository.remote)


def _digest(kind: Kind, name: str) -> str:
    """An event's key is a digest already."""
    return (
        name
        if kind == "event"
        else hashlib.blake2b(f"{kind}\n{name}".encode(errors="replace"), digest_size=16).hexdigest()
    )


def every(store: Store) -> list[tuple[str]]:
    return store.execute("SELECT digest FROM tombstones").fetchall()


def carry_over(store: Store, rows: list[tuple[str]]) -> int:
    """Add another store's tombstones. Returns how many were new."""
    return store.conn.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", rows).rowcount
