"""Writes the derived memories. Only memory/derive.py calls it, in a transaction."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from miner.store.connection import Store
from miner.text.terms import index_text


class Conflict(NamedTuple):
    newer_id: int
    older_id: int
    reason: str


def is_due(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM underived"))


def take_due(store: Store) -> list[int]:
    """Empty the list of memories whose records have changed, and return their ids."""
    sql = "SELECT DISTINCT memory_id FROM underived JOIN lessons USING (memory_id) ORDER BY 1"
    due = [memory_id for (memory_id,) in store.execute(sql)]
    store.execute("DELETE FROM underived")
    return due


def save(store: Store, memory_id: int, columns: Mapping[str, Any]) -> set[str]:
    """Set a memory's columns, keeping its index current. Returns the names of those that changed."""
    stored = next(store.query("SELECT * FROM memories WHERE id = ?", [memory_id]))
    if changes := {name: value for name, value in columns.items() if stored[name] != value}:
        assignments = ", ".join(f"{name} = ?" for name in changes)
        store.execute(f"UPDATE memories SET {assignments} WHERE id = ?", [*changes.values(), memory_id])
    if "summary" in changes:
        row = [memory_id, index_text(changes["summary"])]
        store.execute("INSERT OR REPLACE INTO memory_index (rowid, text) VALUES (?, ?)", row)
    return set(changes)


def save_sources(store: Store, memory_id: int, chunks: Mapping[int, str]) -> bool:
    """Returns whether they changed."""
    if dict(store.execute("SELECT event_id, chunk FROM sources WHERE memory_id = ?", [memory_id])) == chunks:
        return False
    store.execute("DELETE FROM sources WHERE memory_id = ?", [memory_id])
    store.conn.executemany("INSERT INTO sources VALUES (?, ?, ?)", [(memory_id, *row) for row in chunks.items()])
    return True


def save_conflicts(store: Store, memory_id: int, found: Iterable[Conflict]) -> None:
    """Set the pairs that a memory is part of."""
    store.execute("DELETE FROM conflicts WHERE newer_id = :id OR older_id = :id", {"id": memory_id})
    store.conn.executemany("INSERT OR REPLACE INTO conflicts VALUES (?, ?, ?)", found)


def tied_to(store: Store, memory_id: int, key: str | None) -> set[int]:
    """The memories that share an event or the key with this one, or that point at it or it at them."""
    rows = store.execute(
        """SELECT id FROM memories WHERE superseded_by = :id OR merged_into = :id OR key = :key
           UNION SELECT superseded_by FROM memories WHERE id = :id UNION SELECT merged_into FROM memories WHERE id = :id
           UNION SELECT memory_id FROM lessons WHERE other_id = :id
           UNION SELECT other_id FROM lessons WHERE memory_id = :id
           UNION SELECT memory_id FROM acts WHERE other_id = :id UNION SELECT other_id FROM acts WHERE memory_id = :id
           UNION SELECT older_id FROM conflicts WHERE newer_id = :id
           UNION SELECT newer_id FROM conflicts WHERE older_id = :id
           UNION SELECT other.memory_id FROM citations AS own JOIN citations AS other USING (event_id)
                 WHERE own.memory_id = :id""",
        {"id": memory_id, "key": key},
    )
    return {other for (other,) in rows} - {None, memory_id}


def faded(store: Store, memory_ids: Iterable[int]) -> set[int]:
    sql = "SELECT memory_id FROM ages WHERE faded AND memory_id IN (SELECT value FROM json_each(?))"
    return {memory_id for (memory_id,) in store.execute(sql, [json.dumps(list(memory_ids))])}
