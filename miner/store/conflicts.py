"""Pairs of memories that may contradict each other."""

from collections.abc import Iterable
from typing import NamedTuple

from miner.store.connection import Store


class Conflict(NamedTuple):
    newer_id: int
    older_id: int
    reason: str


def add(store: Store, conflict: Conflict) -> None:
    """Call it in a transaction."""
    store.execute("INSERT OR REPLACE INTO conflicts VALUES (?, ?, ?)", conflict)


def replace(store: Store, memory_id: int, found: Iterable[Conflict]) -> None:
    """Set the pairs that a memory is part of. Call it in a transaction."""
    store.execute("DELETE FROM conflicts WHERE newer_id = :id OR older_id = :id", {"id": memory_id})
    store.conn.executemany("INSERT OR REPLACE INTO conflicts VALUES (?, ?, ?)", found)
