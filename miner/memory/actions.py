"""What the user, or an agent, does to a memory. A rebuild never undoes any of it."""

import re
import uuid
from typing import Any, Literal

from miner.language.words import words
from miner.memory import gate
from miner.memory.link import link
from miner.memory.supersede import supersede
from miner.model import Memory
from miner.store import memories
from miner.store.connection import Store, transaction
from miner.system import clock
from miner.system.errors import MinerError
from miner.text.normalize import one_line, printable
from miner.text.redact import redact

LONGEST = 1000
KEY = re.compile(r"[^:]+:[^:\s]+:[^:\s]+")
# The user's own words are nearly certain to be wanted. An agent's note is a coin toss until confirmed.
PROBABILITY = {"user": 0.95, "agent": 0.5}


def add(
    store: Store,
    text: str,
    project_id: int | None = None,
    origin: Literal["user", "agent"] = "user",
    key: str | None = None,
) -> Memory:
    """Store `text`, or return the memory that already says it. `key` retires earlier memories with that key."""
    summary, now = _clean(text), clock.now()
    if origin == "agent" and (reason := gate.refusal(summary)):
        raise MinerError(f"not stored: {reason}.")
    if key is not None and not KEY.fullmatch(key := _clean(key)):
        raise MinerError(f'the key "{key}" is not of the form project:kind:slug, such as shop:decision:cache.')
    with transaction(store):
        twin = _twin(store, summary, project_id)
        if twin and origin == "agent":
            if twin.status == "forgotten":
                raise MinerError("not stored: the user asked for this to be forgotten.")
            return twin
        if twin:
            memory_id = twin.id
            memories.update(store, memory_id, status="active", last_seen=now, key=key or twin.key)
            edit(store, memory_id, summary)
        else:
            memory_id = memories.insert(
                store,
                uid=uuid.uuid4().hex,
                summary=summary,
                origin=origin,
                project_id=project_id,
                probability=PROBABILITY[origin],
                confirmed=origin == "user",
                key=key,
                first_seen=now,
                last_seen=now,
                touched_at=now if origin == "user" else None,
            )
            link(store, memory_id, summary)
            supersede(store, [memory_id])
        return memories.get(store, memory_id)


def edit(store: Store, memory_id: int, text: str) -> Memory:
    """Replace the summary with the user's words."""
    summary = _clean(text)
    with transaction(store):
        memory_id = memories.get(store, memory_id).id
        link(store, memory_id, summary)
        return _act(store, memory_id, summary=summary, edited=True, confirmed=True, probability=PROBABILITY["user"])


def pin(store: Store, memory_id: int, pinned: bool = True) -> Memory:
    """A pinned memory is current, confirmed, and never fades."""
    if pinned:
        return _act(store, memory_id, pinned=True, confirmed=True, status="active", superseded_by=None)
    return _act(store, memory_id, pinned=False)


def forget(store: Store, memory_id: int) -> Memory:
    """Hide the memory for good. Its row stays, so that mining recognises the lesson and leaves it out."""
    return _act(store, memory_id, status="forgotten", pinned=False)


def unforget(store: Store, memory_id: int) -> Memory:
    """Take a forget back."""
    memory = memories.get(store, memory_id)
    return _act(store, memory.id, status="active") if memory.status == "forgotten" else memory


def vote(store: Store, memory_id: int, up: bool) -> Memory:
    """Move the confidence by 0.05."""
    with transaction(store):
        return _act(store, memory_id, votes=memories.get(store, memory_id).votes + (1 if up else -1))


def confirm(store: Store, memory_id: int) -> Memory:
    """Let hooks recall what an agent stored, or a destructive fix."""
    return _act(store, memory_id, confirmed=True)


def set_scope(store: Store, memory_id: int, project_id: int | None) -> Memory:
    """Tie the memory to a project, or with None make it global."""
    return _act(store, memory_id, project_id=project_id, scoped=True)


def _act(store: Store, memory_id: int, **columns: Any) -> Memory:
    with transaction(store):
        memory_id = memories.get(store, memory_id).id
        memories.update(store, memory_id, touched_at=clock.now(), **columns)
        supersede(store, [memory_id])
        return memories.get(store, memory_id)


def _clean(text: str) -> str:
    summary = one_line(redact(printable(text)))
    if not summary:
        raise MinerError("the text is empty.")
    if len(summary) > LONGEST:
        raise MinerError(f"the text has {len(summary):,} characters. A memory holds {LONGEST:,} at most: split it.")
    return summary


def _twin(store: Store, summary: str, project_id: int | None) -> Memory | None:
    wording = words(summary) or [summary]
    ids = memories.matching(store, summary, project_id)
    alike = memories.find(store, statuses=(*memories.LISTED, "forgotten"), ids=ids, detailed=False)
    return next((m for m in alike if m.project_id == project_id and words(m.summary) == wording), None)
