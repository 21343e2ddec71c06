"""Updates the stored memories from the offline scribe's drafts, keeping their ids.

A memory that the user acted on, or that the offline scribe did not write, only gains sources.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from miner.memory.lineage import Citations, predecessors, saying_the_same
from miner.memory.link import link
from miner.memory.sittings import sittings
from miner.memory.supersede import supersede
from miner.model import Draft, Memory, Verdict
from miner.store import memories
from miner.store.connection import Store

REASONS = {
    "correction": "a correction that is likely to apply again",
    "recovery": "a fix for a failure that is likely to happen again",
    "reaction": "a strong reaction that is likely to apply again",
    "repeat": "a request that recurs across sessions",
    "instruction": "stated outright",
}


@dataclass
class Changes:
    """The ids of the memories that a round of mining added or changed, and what became of each event."""

    new: set[int] = field(default_factory=set)
    updated: set[int] = field(default_factory=set)
    verdicts: list[Verdict] = field(default_factory=list)


def remember(store: Store, drafts: Sequence[Draft]) -> Changes:
    """Create, update or withdraw memories to match the drafts of all projects. Call it in a transaction."""
    known = memories.find(store, statuses=(*memories.LISTED, "forgotten", "withdrawn"), detailed=False)
    cited, changes = memories.citations(store), Changes()
    lineages = predecessors(drafts, known, cited)
    for draft, earlier in zip(drafts, lineages, strict=True):
        if known and not earlier:  # a first backfill has nothing to look up
            earlier = _from_elsewhere(store, draft)
        if _is_forgotten(earlier):
            for memory in (memory for memory in earlier if memory.status == "forgotten"):
                memories.add_sources(store, memory.id, _chunks(draft))
            changes.verdicts += [Verdict(event, False, "gate", "you forgot this lesson") for event in _chunks(draft)]
            continue
        reason = f"suggested, since {draft.held_because}" if draft.held_because else REASONS[draft.trigger]
        changes.verdicts += [Verdict(event, True, "group judge", reason) for event in _chunks(draft)]
        if earlier := [memory for memory in earlier if memory.status != "forgotten"]:
            changes.updated.update(_continue(store, draft, earlier, cited))
        else:
            changes.new.add(_create(store, draft))
    continued = {memory.id for earlier in lineages for memory in earlier}
    for memory in known:
        if memory.id not in continued and memory.status in memories.LISTED and is_rebuilt(memory):
            if memory.scribe == "offline":
                memories.update(store, memory.id, status="withdrawn", superseded_by=None)
            elif memory.confirmed:
                memories.update(store, memory.id, confirmed=False, held_because="an earlier version of miner worded it")
            else:
                continue
            changes.updated.add(memory.id)
    supersede(store, sorted(changes.new | changes.updated))
    return changes


def is_rebuilt(memory: Memory) -> bool:
    """Whether a rebuild may change the memory. A `legacy` one is from an earlier version's offline scribe.

    Only a purge withdraws a memory that the user acted on. It has then lost its words, and needs new ones.
    """
    return memory.status == "withdrawn" or (memory.scribe in ("offline", "legacy") and not memory.touched_at)


def reinforce(store: Store, memory_id: int, chunks: Mapping[int, str]) -> None:
    """Add sources to a memory whose words stay as they are."""
    memories.add_sources(store, memory_id, chunks)
    memory = memories.get(store, memory_id)
    times = [memory.first_seen, memory.last_seen, *(source.timestamp for source in memory.sources)]
    memories.update(store, memory.id, sessions=sittings(memory.sources), first_seen=min(times), last_seen=max(times))
    link(store, memory.id)


def free_uid(store: Store, seed: str) -> str:
    """Return an unused uid. The same seed gives the same one on every machine, so that an import recognises it."""
    uids = (hashlib.blake2b(f"{n} {seed}".encode(errors="replace"), digest_size=16).hexdigest() for n in count())
    return next(uid for uid in uids if not memories.has_uid(store, uid))


def _from_elsewhere(store: Store, draft: Draft) -> list[Memory]:
    """Return a memory with other sources that says the same as the draft, as a list of at most one.

    A confirmed draft never joins a suggestion, since the rule would then go unstated.
    """
    same = saying_the_same(store, draft.summary, draft.project_id)
    settled = (
        m for m in same if m.status == "forgotten" or (not is_rebuilt(m) and (m.confirmed or draft.held_because))
    )
    return list(settled)[:1]


def _is_forgotten(earlier: list[Memory]) -> bool:
    acted_on = [memory for memory in earlier if memory.touched_at]
    return any(memory.status == "forgotten" for memory in earlier) and all(m.status == "forgotten" for m in acted_on)


def _create(store: Store, draft: Draft) -> int:
    uid = free_uid(store, f"{draft.members[0].key} {draft.members[0].text}")
    memory_id = memories.insert(store, uid=uid, origin="mined", **_columns(draft))
    memories.set_sources(store, memory_id, _chunks(draft))
    link(store, memory_id)
    return memory_id


def _continue(store: Store, draft: Draft, earlier: list[Memory], cited: Citations) -> Iterator[int]:
    """Update the memory that the draft continues, and merge the others into it. Yields the ids that changed."""
    memory = min(earlier, key=lambda m: (m.status == "withdrawn", is_rebuilt(m), m.id))
    for other in earlier:
        if other.id != memory.id and is_rebuilt(other) and not other.touched_at:
            merge(store, other.id, memory.id)
            yield memory.id
    chunks, sources = _chunks(draft), cited.get(memory.id, {})
    if not is_rebuilt(memory):
        if chunks.keys() - sources.keys():
            reinforce(store, memory.id, chunks)
            yield memory.id
        return
    wanted = _columns(draft) | {"status": "active" if memory.status == "withdrawn" else memory.status}
    if columns := {name: value for name, value in wanted.items() if getattr(memory, name) != value}:
        memories.update(store, memory.id, **columns)
    if chunks != sources:
        memories.set_sources(store, memory.id, chunks)
    if columns or chunks != sources:
        link(store, memory.id)
        yield memory.id


def merge(store: Store, memory_id: int, survivor_id: int) -> None:
    """Mark a memory as merged into another that says the same. Its id then leads to that one."""
    memories.update(store, memory_id, status="merged", merged_into=survivor_id, superseded_by=None)
    memories.set_sources(store, memory_id, {})


def _columns(draft: Draft) -> dict[str, Any]:
    return {
        "summary": draft.summary,
        "scribe": "offline",
        "trigger": draft.trigger,
        "probability": draft.probability,
        "project_id": draft.project_id,
        "signature": draft.quoted.signature or None,
        "confirmed": not draft.held_because,
        "held_because": draft.held_because,
        "sessions": sittings(draft.members),
        "first_seen": draft.members[0].at,
        "last_seen": draft.members[-1].at,
    }


def _chunks(draft: Draft) -> dict[int, str]:
    return {member.event_id: member.text for member in reversed(draft.members)}
