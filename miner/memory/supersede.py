"""Retires the memories that a later one plainly replaces, and records the pairs that only may conflict."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from miner.language.compare import compare, rivals
from miner.model import Memory
from miner.store import conflicts, guards, memories
from miner.store.conflicts import Conflict
from miner.store.connection import Store


def supersede(store: Store, changed: Iterable[int]) -> None:
    """Work out again which memories are retired or in conflict, after these have changed. Call it in a transaction.

    Only the times at which things were said count, so the order in which they were stored plays no part.
    """
    guarded = {row["id"] for row in guards.every(store) if row["active"]}
    for memory in [memories.get(store, memory_id) for memory_id in changed]:
        related = _related(store, memory)
        _settle(store, memory, related, guarded)
        for other in related:
            if other.superseded_by == memory.id or _retires(memory, other, guarded):
                _settle(store, other, [memory, *_related(store, other)], guarded)
        conflicts.replace(store, memory.id, list(_conflicts(memory, related)))


def history(store: Store, memory: Memory) -> list[Memory]:
    """The memory with all that it replaced and all that replaced it, oldest first."""
    chain, waiting = {memory.id: memory}, [memory]
    while waiting:
        for other in memories.find(store, statuses=memories.LISTED, ids=memories.neighbours(store, waiting.pop().id)):
            if other.id not in chain:
                chain[other.id] = other
                waiting.append(other)
    return sorted(chain.values(), key=_when)


def _related(store: Store, memory: Memory) -> list[Memory]:
    return memories.related(store, replace(memory, summary=" ".join([*rivals(memory.summary), memory.summary])))


def _settle(store: Store, memory: Memory, related: list[Memory], guarded: set[int]) -> None:
    if memory.status not in memories.LISTED:
        return
    successor = min((other for other in related if _retires(other, memory, guarded)), key=_when, default=None)
    if successor:
        memories.update(store, memory.id, status="superseded", superseded_by=successor.id)
    elif memory.status == "superseded" and _comes_back(memory, related):
        memories.update(store, memory.id, status="active", superseded_by=None)


def _comes_back(memory: Memory, related: list[Memory]) -> bool:
    """Whether a retired memory that nothing contradicts any more becomes current again.

    One that the user or a language model retired does so only if its successor is gone, or it was said again.
    """
    if not memory.touched_at and memory.scribe != "model":
        return True
    successor = next((other for other in related if other.id == memory.superseded_by), None)
    if successor is None or successor.status not in memories.LISTED:
        return memory.superseded_by is not None or memory.scribe != "model"
    return memory.last_seen > max(successor.last_seen, memory.touched_at or "")


def _retires(later: Memory, earlier: Memory, guarded: set[int]) -> bool:
    if later.status not in memories.LISTED or not later.confirmed or _when(later) <= _when(earlier):
        return False
    if earlier.pinned or earlier.id in guarded or (earlier.touched_at and not _is_users(later)):
        return False
    if later.key and later.key == earlier.key:
        return True
    in_reach = later.project_id == earlier.project_id or (later.project_id is None and _is_users(later))
    return in_reach and later.trigger != "recovery" and compare(earlier.summary, later.summary).relation == "opposite"


def _conflicts(memory: Memory, related: list[Memory]) -> Iterator[Conflict]:
    """Yield the pairs in which a confirmed memory may be contradicted. Readers skip a pair once one is retired."""
    for other in related:
        older, newer = sorted((memory, other), key=_when)
        share_a_project = None in (older.project_id, newer.project_id) or older.project_id == newer.project_id
        if share_a_project and older.confirmed and older.trigger != "recovery" and _is_compared(newer, older):
            found = compare(older.summary, newer.summary)
            if found.relation in ("opposite", "unsure") and (newer.confirmed or not found.vague):
                yield Conflict(newer.id, older.id, found.reason)


def _is_compared(later: Memory, earlier: Memory) -> bool:
    """Whether the two can conflict. A fix sets no rule, and the language model settles its own entries."""
    return later.trigger != "recovery" and not (later.scribe == earlier.scribe == "model" and not later.edited)


def _is_users(memory: Memory) -> bool:
    return memory.origin == "user" or memory.edited


def _when(memory: Memory) -> tuple[str, int]:
    return memory.last_seen, memory.id
