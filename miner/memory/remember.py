"""Brings the stored memories in line with the drafts, keeping ids and all that the user did."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from miner.memory import gate
from miner.memory.heirs import forebears, saying_the_same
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
    new: set[int] = field(default_factory=set)
    updated: set[int] = field(default_factory=set)
    verdicts: list[Verdict] = field(default_factory=list)


def remember(store: Store, drafts: Sequence[Draft]) -> Changes:
    """Call it in a transaction, with the drafts of all projects."""
    known = memories.find(store, statuses=(*memories.LISTED, "forgotten", "withdrawn"), detailed=False)
    cited, changes = memories.citations(store), Changes()
    lineages = forebears(drafts, known, cited)
    for draft, earlier in zip(drafts, lineages, strict=True):
        if not earlier and (twin := _twin(store, draft)):
            earlier = [twin]
        if _is_forgotten(earlier):
            for memory in (memory for memory in earlier if memory.status == "forgotten"):
                memories.add_sources(store, memory.id, _chunks(draft))
            changes.verdicts += [Verdict(event, False, "gate", "you forgot this lesson") for event in _chunks(draft)]
            continue
        changes.verdicts += [Verdict(event, True, "group judge", REASONS[draft.trigger]) for event in _chunks(draft)]
        if earlier := [memory for memory in earlier if memory.status != "forgotten"]:
            changes.updated.update(_continue(store, draft, earlier, cited))
        else:
            changes.new.add(_create(store, draft))
    continued = {memory.id for earlier in lineages for memory in earlier}
    for memory in (memory for memory in known if memory.id not in continued and not memory.touched_at):
        if memory.scribe == "offline" and memory.status in memories.LISTED:
            memories.update(store, memory.id, status="withdrawn", superseded_by=None)
            changes.updated.add(memory.id)
    supersede(store, sorted(changes.new | changes.updated))
    return changes


def reinforce(store: Store, memory_id: int, chunks: Mapping[int, str], probability: float = 0.0) -> None:
    """Add sources to a memory whose words stay as they are."""
    memories.add_sources(store, memory_id, chunks)
    memory = memories.get(store, memory_id)
    times = [memory.first_seen, memory.last_seen, *(source.timestamp for source in memory.sources)]
    memories.update(
        store,
        memory.id,
        sessions=sittings(memory.sources),
        first_seen=min(times),
        last_seen=max(times),
        probability=max(memory.probability, probability),
    )


def widen(store: Store, memory: Memory) -> None:
    """Make a memory global, since another project has it too, unless its scope is the user's choice."""
    if memory.origin == "mined" and not memory.scoped:
        memories.update(store, memory.id, project_id=None)


def free_uid(store: Store, seed: str) -> str:
    """The same seed gives the same uid on every machine, so that their exports recognise each other's memories."""
    uids = (hashlib.blake2b(f"{n} {seed}".encode(errors="replace"), digest_size=16).hexdigest() for n in count())
    return next(uid for uid in uids if not memories.has_uid(store, uid))


def _twin(store: Store, draft: Draft) -> Memory | None:
    """A memory from elsewhere that says the same. An agent's unconfirmed note must not swallow the person's rule."""
    ids = memories.matching(store, draft.summary, draft.project_id)
    alike = memories.find(store, statuses=(*memories.LISTED, "forgotten"), ids=ids, detailed=False)
    others = [m for m in alike if m.status == "forgotten" or (m.scribe != "offline" and m.confirmed)]
    return saying_the_same(draft.summary, draft.project_id, others)


def _is_forgotten(earlier: list[Memory]) -> bool:
    acted_on = [memory for memory in earlier if memory.touched_at]
    return any(memory.status == "forgotten" for memory in earlier) and all(m.status == "forgotten" for m in acted_on)


def _create(store: Store, draft: Draft) -> int:
    uid = free_uid(store, f"{draft.members[0].key} {draft.members[0].text}")
    memory_id = memories.insert(store, uid=uid, origin="mined", scribe="offline", **_columns(draft))
    memories.set_sources(store, memory_id, _chunks(draft))
    link(store, memory_id, draft.summary)
    return memory_id


def _continue(
    store: Store, draft: Draft, earlier: list[Memory], cited: Mapping[int, Mapping[int, str]]
) -> Iterator[int]:
    """Update the memory that carries the draft on, and merge the others into it. Yields the ids that changed."""
    memory = min(earlier, key=lambda m: (m.status == "withdrawn", m.scribe == "offline", m.id))
    for other in earlier:
        if other.id != memory.id and other.scribe == "offline":
            memory = _merge(store, other, memory)
            yield memory.id
    chunks, sources = _chunks(draft), cited.get(memory.id, {})
    if memory.scribe != "offline":
        if chunks.keys() - sources.keys():
            reinforce(store, memory.id, chunks, draft.probability)
            if draft.project_id is None:
                widen(store, memory)
            yield memory.id
        return
    columns = {name: value for name, value in _rebuilt(memory, draft).items() if getattr(memory, name) != value}
    if columns:
        memories.update(store, memory.id, **columns)
    if "summary" in columns:
        link(store, memory.id, draft.summary)
    if chunks != sources:
        memories.set_sources(store, memory.id, chunks)
    if columns or chunks != sources:
        yield memory.id


def _merge(store: Store, other: Memory, survivor: Memory) -> Memory:
    """The survivor takes over what the user did to `other`, whose id then leads to it."""
    columns: dict[str, Any] = {"votes": survivor.votes + other.votes, "pinned": survivor.pinned or other.pinned}
    columns["touched_at"] = max(filter(None, [survivor.touched_at, other.touched_at]), default=None)
    if other.edited and not (survivor.edited or survivor.origin == "user"):
        columns |= {"summary": other.summary, "edited": True, "confirmed": True, "probability": other.probability}
        link(store, survivor.id, other.summary)
    if other.scoped and not survivor.scoped:
        columns |= {"project_id": other.project_id, "scoped": True}
    memories.update(store, survivor.id, **columns)
    memories.update(store, other.id, status="merged", merged_into=survivor.id, superseded_by=None)
    memories.set_sources(store, other.id, {})
    return memories.get(store, survivor.id)


def _rebuilt(memory: Memory, draft: Draft) -> dict[str, Any]:
    """The draft's columns, less those that the user settled."""
    columns = _columns(draft) | {"status": "active" if memory.status == "withdrawn" else memory.status}
    settled = {
        "summary": memory.edited or memory.pinned,
        "confirmed": memory.edited or memory.pinned or memory.summary == draft.summary,
        "probability": memory.edited,
        "project_id": memory.scoped,
        "last_seen": memory.edited and memory.last_seen > columns["last_seen"],  # `miner add` said it again
    }
    return {name: value for name, value in columns.items() if not settled.get(name)}


def _columns(draft: Draft) -> dict[str, Any]:
    return {
        "summary": draft.summary,
        "trigger": draft.trigger,
        "probability": draft.probability,
        "project_id": draft.project_id,
        "signature": draft.signature,
        "confirmed": not gate.is_destructive(draft.summary),
        "sessions": sittings(draft.members),
        "first_seen": draft.members[0].at,
        "last_seen": draft.members[-1].at,
    }


def _chunks(draft: Draft) -> dict[int, str]:
    return {member.event_id: member.text for member in reversed(draft.members)}
