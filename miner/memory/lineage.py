"""Works out which stored memories each draft continues, so that ids survive when mining runs again."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from miner.language.compare import compare
from miner.language.words import terms
from miner.model import Draft, Memory
from miner.store import memories
from miner.store.connection import Store

# For each memory, the events that it cites, with their chunks.
Citations = Mapping[int, Mapping[int, str]]


def predecessors(drafts: Sequence[Draft], known: Sequence[Memory], cited: Citations) -> list[list[Memory]]:
    """For each draft, the memories that share more of their events with it than with any other, oldest first.

    A memory that the user acted on also goes to every draft that draws mostly on its events, so that no part of a
    forgotten or reworded lesson comes back.
    """
    drafts_by_event = defaultdict(list)
    for index, draft in enumerate(drafts):
        for member in draft.members:
            drafts_by_event[member.event_id].append((index, member.text))
    found: list[list[Memory]] = [[] for _ in drafts]
    for memory in sorted(known, key=lambda memory: memory.id):
        shared, chunks = Counter[int](), cited.get(memory.id, {})
        for event_id, chunk in chunks.items():
            # One prompt can hold several lessons. The chunk tells which one the memory took from it.
            there = drafts_by_event.get(event_id, ())
            same = [index for index, text in there if text == chunk]
            shared.update(same or {index for index, text in there if _is_part(text, chunk)})
        fitting = [(index, count) for index, count in shared.most_common() if _fits(memory, drafts[index], chunks)]
        for rank, (index, count) in enumerate(fitting):
            if rank == 0 or (memory.touched_at and 2 * count >= len(drafts[index].members)):
                found[index].append(memory)
    return found


def saying_the_same(store: Store, summary: str, project_id: int | None) -> list[Memory]:
    """The listed or forgotten memories that already say `summary` wherever it would apply."""
    ids = memories.matching(store, summary, project_id)
    alike = memories.find(store, statuses=(*memories.LISTED, "forgotten"), ids=ids, detailed=False)
    return [m for m in alike if m.project_id in (project_id, None) and compare(m.summary, summary).relation == "same"]


def _fits(memory: Memory, draft: Draft, chunks: Mapping[int, str]) -> bool:
    """Whether the draft may continue this memory.

    Mining cannot reword a memory that the user or a language model worded. A newly stated rule would vanish if it
    joined such a memory, so it may only if the two say the same.
    """
    if memory.project_id not in (draft.project_id, None) and draft.project_id and not memory.scoped:
        return False
    is_fixed = memory.touched_at or memory.scribe not in ("offline", "legacy")
    is_new_rule = not draft.held_because and not draft.quoted.topic and draft.quoted.event_id not in chunks
    if is_fixed and is_new_rule:
        return any(compare(said, draft.quoted.text).relation == "same" for said in (memory.summary, *chunks.values()))
    return True


def _is_part(first: str, second: str) -> bool:
    """Whether two chunks of one event are the same passage, cut differently."""
    a, b = set(terms(first)), set(terms(second))
    return 2 * len(a & b) > min(len(a), len(b))
