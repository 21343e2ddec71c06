"""Pairs of memories that may contradict each other."""

from collections.abc import Iterable
from typing import NamedTuple

from miner.store.connection import Store


class Conflict(NamedTuple):
    newer_id: int
    older_id: int
    reason: str


def current(store: Store) -> list[Conflict]:
    """The pairs in which both memories are still active."""
    rows = store.execute(
        """SELECT newer_id, older_id, reason FROM conflicts
           JOIN memories AS newer ON newer.id = newer_id JOIN memories AS older ON older.id = older_id
           WHERE newer.status = 'active' AND older.status = 'active' ORDER BY newer_id, older_id"""
    )
    return [Conflict(*row) for row in rows]


def replace(store: Store, memory_id: int, found: Iterable[Conflict]) -> None:
    """Set the pairs that a memory is part of. Call it in a transaction."""
    store.execute("DELETE FROM conflicts WHERE newer_id = :id OR older_id = :id", {"id": memory_id})
    store.conn.executemany("INSERT OR REPLACE INTO conflicts VALUES (?, ?, ?)", found)
