"""Retires the memories that a later one leaves out of date."""

from collections.abc import Iterable

from miner.language.stance import retires
from miner.model import Memory
from miner.store import memories
from miner.store.connection import Store


def supersede(store: Store, changed: Iterable[int]) -> None:
    """Settle which memories are history, now that these have changed. Call it in a transaction.

    Only the times at which things were said count, so the order in which they were stored plays no part.
    """
    for memory in [memories.get(store, memory_id) for memory_id in changed]:
        related = memories.related(store, memory)
        _settle(store, memory, related)
        for other in related:
            if other.superseded_by == memory.id or _outdates(memory, other):
                _settle(store, other, [memory, *memories.related(store, other)])


def history(store: Store, memory: Memory) -> list[Memory]:
    """The memory with all that it replaced and all that replaced it, oldest first."""
    chain, waiting = {memory.id: memory}, [memory]
    while waiting:
        for other in memories.find(store, statuses=memories.LISTED, ids=memories.neighbours(store, waiting.pop().id)):
            if other.id not in chain:
                chain[other.id] = other
                waiting.append(other)
    return sorted(chain.values(), key=_when)


def _settle(store: Store, memory: Memory, related: list[Memory]) -> None:
    if memory.status not in memories.LISTED:
        return
    successor = min((other for other in related if _outdates(other, memory)), key=_when, default=None)
    if successor:
        memories.update(store, memory.id, status="superseded", superseded_by=successor.id)
    elif memory.status == "superseded":
        memories.update(store, memory.id, status="active", superseded_by=None)


def _outdates(later: Memory, earlier: Memory) -> bool:
    if later.status not in memories.LISTED or not later.confirmed or _when(later) <= _when(earlier):
        return False
    if earlier.pinned or (_is_users(earlier) and not _is_users(later)):
        return False
    if later.key and later.key == earlier.key:
        return True
    in_reach = later.project_id == earlier.project_id or (later.project_id is None and _is_users(later))
    return in_reach and later.trigger != "recovery" and retires(later.summary, earlier.summary)


def _is_users(memory: Memory) -> bool:
    return memory.origin == "user" or memory.edited


def _when(memory: Memory) -> tuple[str, int]:
    return memory.last_seen, memory.id
