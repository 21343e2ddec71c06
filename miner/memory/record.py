"""Records acts, undoes them, and keeps the memories' columns in line with them.

A column's value is its original one with all acts that are not undone applied in time order. So any act can be
undone without disturbing the others, and two machines that exchange their acts arrive at the same state.
"""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any

from miner.memory.link import link
from miner.memory.supersede import supersede
from miner.model import Memory
from miner.store import acts, guards, memories, recalls
from miner.store.acts import Act, Kind
from miner.store.connection import Store, transaction
from miner.system import clock
from miner.system.errors import MinerError

# The user's own words are nearly certain to be wanted.
USERS_PROBABILITY = 0.95
CONFIRMED = {"confirmed": True, "held_because": ""}
CURRENT = {"status": "active", "superseded_by": None}

_group: ContextVar[str | None] = ContextVar("group", default=None)


@contextmanager
def together(store: Store) -> Iterator[None]:
    """Make the acts in the block one choice: all or none are recorded, and one undo takes all of them back."""
    token = _group.set(_group.get() or uuid.uuid4().hex)
    try:
        with transaction(store):
            yield
    finally:
        _group.reset(token)


def perform(store: Store, memory_id: int, kind: Kind, **fields: Any) -> Memory:
    """Record a new act and apply it. `fields` are those of `Act`."""
    with transaction(store):
        memory, uid = memories.get(store, memory_id), uuid.uuid4().hex
        at = _next_time(acts.of_memory(store, memory.id))
        act = Act(uid, _group.get() or uid, memory.id, kind, at, project_id=memory.project_id, **fields)
        merge_in(store, act)
        return memories.get(store, memory.id)


def undo(store: Store, act_id: int | None = None) -> list[Act]:
    """Take back an act, by default the user's latest, with the others of the same choice. Returns those."""
    with transaction(store):
        if act_id is None and (latest := acts.latest(store)):
            act_id = latest.id
        group = acts.group_of(store, act_id) if act_id and act_id <= memories.LARGEST_ID else []
        if not (in_force := [act for act in group if not act.undone_at]):
            raise MinerError("there is nothing to undo. `miner acts` lists what you did.")
        for act in reversed(in_force):
            take_back(store, act, clock.now())
        return in_force


def merge_in(store: Store, act: Act) -> None:
    """Store an act, which may be older than others, and apply it. A later act on the same column still wins."""
    acts.insert(store, act)
    if not act.undone_at:
        _update(store, act, act.vote)


def take_back(store: Store, act: Act, at: str) -> None:
    """Undo this one act. Call it in a transaction."""
    acts.mark_undone(store, act.uid, at)
    _update(store, act, -act.vote)
    if act.kind in ("add", "edit"):
        _restore_retired(store, act.memory_id)


def _restore_retired(store: Store, memory_id: int) -> None:
    """Bring back the memories that only this one's undone words had retired."""
    chosen = {act.memory_id for act in acts.replaced_by(store, memory_id)}
    for other in memories.find(store, statuses=("superseded",), ids=memories.neighbours(store, memory_id)):
        if other.superseded_by == memory_id and other.id not in chosen and other.scribe != "model":
            memories.update(store, other.id, **CURRENT)
            supersede(store, [other.id])


def _update(store: Store, changed: Act, vote: int) -> None:
    """Recompute the columns that the act bears on, after it was added or undone."""
    memory = memories.get(store, changed.memory_id)
    if changed.kind == "vote":
        user_votes = memory.user_votes + vote if changed.origin == "user" else memory.user_votes
        memories.update(store, memory.id, votes=memory.votes + vote, user_votes=user_votes)
    if changed.origin == "agent":
        return
    in_force = [act for act in acts.of_memory(store, memory.id) if act.origin == "user" and not act.undone_at]
    state = acts.original(store, memory.id)
    for act in in_force:
        state |= _effect(act)
    columns = {name: state[name] for name in _effect(changed)}
    memories.update(store, memory.id, touched_at=in_force[-1].at if in_force else None, **columns)
    if columns.get("summary", memory.summary) != memory.summary:
        link(store, memory.id)
    if not in_force:
        acts.drop_original(store, memory.id)
    _update_guard_or_recall(store, changed, in_force)
    supersede(store, [memory.id])
    if memory.status == "forgotten" and columns.get("status") in memories.LISTED:
        for replacement in acts.replaced_by(store, memory.id):  # the forget had brought these back
            _update(store, replacement, 0)


def _effect(act: Act) -> dict[str, Any]:
    """The columns that the act sets."""
    worded = CONFIRMED | {"summary": act.text, "probability": USERS_PROBABILITY}
    effects: dict[Kind, dict[str, Any]] = {
        "add": worded | CURRENT,
        "edit": worded | {"edited": True},
        "confirm": {**CONFIRMED},
        "pin": {**CONFIRMED, **CURRENT, "pinned": True},
        "unpin": {"pinned": False},
        "forget": {"status": "forgotten", "pinned": False},
        "scope": {"project_id": act.scope_id, "scoped": True},
        "replace": {"status": "superseded", "superseded_by": act.other_id, "pinned": False},
    }
    return effects.get(act.kind, {})


def _update_guard_or_recall(store: Store, changed: Act, in_force: Sequence[Act]) -> None:
    if changed.recall_id:
        votes = [act.vote for act in in_force if act.recall_id == changed.recall_id]
        recalls.set_vote(store, changed.recall_id, votes[-1] if votes else 0)
    elif changed.kind in guards.ACT_KINDS:
        switches = [act for act in in_force if act.kind in guards.ACT_KINDS]
        last = switches[-1] if switches else changed
        active = bool(switches) and last.kind == "guard_on"
        guards.save(store, changed.memory_id, guards.GuardRow.from_text(last.text, active))


def _next_time(earlier: Sequence[Act]) -> str:
    """Return the time for a new act: now, or just after the memory's latest act if that is not in the past."""
    now = clock.now()
    if not earlier or earlier[-1].at < now:
        return now
    moment = datetime.fromisoformat(earlier[-1].at) + timedelta(milliseconds=1)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
