"""The cache of embeddings, and the queries that keep the vector index up to date."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from miner.store.connection import Store, transaction
from miner.store.recallable import SEARCHABLE


def load(store: Store | sqlite3.Connection, digests: Sequence[bytes]) -> dict[bytes, bytes]:
    """The stored vectors among `digests`."""
    found: dict[bytes, bytes] = {}
    for start in range(0, len(digests), 500):
        batch = digests[start : start + 500]
        found.update(
            store.execute(f"SELECT digest, vector FROM vectors WHERE digest IN ({','.join('?' * len(batch))})", batch)
        )
    return found


def save(store: Store, model: str, vectors: Mapping[bytes, bytes]) -> None:
    with transaction(store):
        store.conn.executemany(
            "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)",
            [(digest, model, vector) for digest, vector in vectors.items()],
        )


def digests(store: Store) -> set[bytes]:
    return {digest for (digest,) in store.execute("SELECT digest FROM vectors")}


def drop(store: Store, unwanted: Iterable[bytes]) -> None:
    with transaction(store):
        store.conn.executemany("DELETE FROM vectors WHERE digest = ?", [(digest,) for digest in unwanted])


def revision(db: sqlite3.Connection) -> int:
    """A number that changes whenever a memory's text, status or scope does."""
    return int(db.execute("SELECT number FROM revision").fetchone()[0])


def searchable_summaries(db: sqlite3.Connection) -> list[tuple[int, int, str]]:
    """The id, project (0 if global) and summary of each memory that can be searched, newest first."""
    return db.execute(
        f"SELECT id, coalesce(project_id, 0), summary FROM memories WHERE {SEARCHABLE} ORDER BY id DESC"
    ).fetchall()
