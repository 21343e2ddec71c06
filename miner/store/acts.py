"""The record of acts. Call the writing functions in a transaction."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Literal

from miner.store.connection import Store

Kind = Literal[
    "add", "edit", "confirm", "pin", "unpin", "forget", "vote", "scope", "replace", "keep_both",
    "guard_on", "guard_off", "recall_vote", "revert", "settle",
]  # fmt: skip
Actor = Literal["user", "agent"]


@dataclass(frozen=True, slots=True)
class Act:
    """One thing that the user did to a memory, or an agent's vote. schema.sql explains the fields."""

    uid: str
    group_id: str
    memory_id: int
    kind: Kind
    at: str
    origin: Actor = "user"
    project_id: int | None = None
    text: str = ""
    vote: int = 0
    scope_id: int | None = None
    other_id: int | None = None
    recall_id: int | None = None
    undone_at: str | None = None
    revision_uid: str | None = None
    id: int | None = None


def insert(store: Store, act: Act) -> None:
    store.insert("acts", **asdict(act))


def mark_undone(store: Store, uid: str, at: str) -> None:
    store.execute("UPDATE acts SET undone_at = ? WHERE uid = ?", [at, uid])


def by_uid(store: Store, uid: str) -> Act | None:
    return next(iter(_load(store, "uid = ?", uid)), None)


def of_memory(store: Store, memory_id: int) -> list[Act]:
    """Oldest first, undone ones included."""
    return _load(store, "memory_id = ?", memory_id)


def group_of(store: Store, act_id: int) -> list[Act]:
    """The act, with the others that the same choice made."""
    return _load(store, "group_id = (SELECT group_id FROM acts WHERE id = ?)", act_id)


def by_user(store: Store) -> list[Act]:
    """All of the user's acts, oldest first, undone ones included."""
    return _load(store, "origin = ?", "user")


def latest(store: Store, memory_id: int | None = None) -> Act | None:
    """The user's latest act that is not undone, on one memory or on any."""
    newest = """id = (SELECT id FROM acts WHERE origin = 'user' AND undone_at IS NULL
                      AND memory_id = coalesce(?, memory_id) ORDER BY at DESC, id DESC LIMIT 1)"""
    return next(iter(_load(store, newest, memory_id)), None)


def last_id(store: Store) -> int:
    """The id of the act that was recorded last, or 0."""
    return int(store.value("SELECT coalesce(max(id), 0) FROM acts"))


def of_memories(store: Store, memory_ids: Iterable[int]) -> dict[int, list[Act]]:
    found = defaultdict(list)
    for act in _load(store, "memory_id IN (SELECT value FROM json_each(?))", json.dumps(list(memory_ids))):
        found[act.memory_id].append(act)
    return found


def _load(store: Store, where: str, value: object) -> list[Act]:
    # The uid breaks ties, so that every machine applies the same acts in the same order.
    return [Act(**row) for row in store.query(f"SELECT * FROM acts WHERE {where} ORDER BY at, uid", [value])]
