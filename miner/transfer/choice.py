"""Finds the memories that the user chose for an instruction file or for a teammate."""

from collections.abc import Iterable

from miner.model import Memory
from miner.recall.standing import standing
from miner.store import memories
from miner.store.connection import Store
from miner.store.instruction_files import Choice
from miner.store.recallable import MemoryLookup
from miner.system.errors import MinerError
from miner.text.guess import masked_strictly


def chosen(store: Store, choice: Choice, minimum_confidence: float) -> list[str]:
    """Return the current texts of the chosen memories. For one that was replaced, it is its successor's."""
    texts = [outward_wording(memory) for memory in _current(store, choice.memory_ids)]
    if choice.pinned or not choice.memory_ids:
        for hit in standing(MemoryLookup(store.conn, choice.project_id, minimum_confidence)):
            if (hit.memory.pinned or not choice.pinned) and (hit.memory.project_id or not choice.no_global):
                texts.append(hit.memory.summary if hit.memory.users_own else masked_strictly(hit.memory.summary))
    return list(dict.fromkeys(texts))


def outward_wording(memory: Memory) -> str:
    """After an upgrade, a mined memory is masked in the store only by the first pass."""
    return memory.summary if memory.origin == "user" or memory.edited else masked_strictly(memory.summary)


def check_exportable(memory: Memory) -> None:
    """Raise MinerError unless agents are told the memory."""
    if not memory.told:
        raise MinerError(f"agents are not told memory {memory.id}. {memory.withheld_because}")


def _current(store: Store, memory_ids: Iterable[int]) -> list[Memory]:
    found = []
    # Looking the ids up first skips those that were purged.
    for stored in memories.find(store, statuses=(*memories.LISTED, "merged"), ids=memory_ids, detailed=False):
        memory, seen = memories.get(store, stored.id), set()
        while memory.status == "superseded" and memory.superseded_by and memory.id not in seen:
            seen.add(memory.id)
            memory = memories.get(store, memory.superseded_by)
        if memory.told:
            found.append(memory)
    return found
