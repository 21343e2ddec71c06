"""The cache of embeddings."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from miner.store.connection import Store, transaction


def load(store: Store | sqlite3.Connection, digests: Sequence[bytes]) -> dict[bytes, bytes]:
    """The stored vectors among `digests`."""
    found: dict[bytes, bytes] = {}
    for start in range(0, len(digests), 500):
        lot = digests[start : start + 500]
        found.update(
            store.execute(f"SELECT digest, vector FROM vectors WHERE digest IN ({','.join('?' * len(lot))})", lot)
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
