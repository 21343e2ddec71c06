"""Records acts and undoes them. Any act can be undone alone, and machines that exchange their acts agree."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from miner.memory.account import accounts
from miner.memory.derive import derive
from miner.model import Memory
from miner.store import acts, guards, memories, recalls
from miner.store.acts import Act, Kind
from miner.store.connection import Store, transaction
from miner.system import clock
from miner.system.errors import MinerError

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
    """Record a new act and apply it. `fields` are those of `Act`.

    An act on a merged memory goes to the one that is listed for it, unless it chooses one of its own revisions.
    """
    with transaction(store):
        derive(store)
        if "revision_uid" not in fields:
            memory_id = memories.resolve(store, memory_id)
        account, uid = accounts(store, [memory_id])[memory_id], uuid.uuid4().hex
        earlier = [account.revisions[-1].at, *(act.at for act in acts.of_memory(store, memory_id))]
        fields = {"project_id": account.project_id, "revision_uid": account.revision.uid} | fields
        merge_in(store, Act(uid, _group.get() or uid, memory_id, kind, clock.after(max(earlier)), **fields))
        derive(store)
        return memories.get(store, memory_id)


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
        derive(store)
        return in_force


def merge_in(store: Store, act: Act) -> None:
    """Store an act, which may be older than others. Derive afterwards, in the same transaction."""
    acts.insert(store, act)
    if not act.undone_at:
        _update_guard_or_recall(store, act)


def take_back(store: Store, act: Act, at: str) -> None:
    """Undo this one act. Derive afterwards, in the same transaction."""
    acts.mark_undone(store, act.uid, at)
    _update_guard_or_recall(store, act)


def _update_guard_or_recall(store: Store, changed: Act) -> None:
    in_force = [act for act in acts.of_memory(store, changed.memory_id) if not act.undone_at]
    if changed.recall_id:
        votes = [act.vote for act in in_force if act.recall_id == changed.recall_id]
        recalls.set_vote(store, changed.recall_id, votes[-1] if votes else 0)
    elif changed.kind in guards.ACT_KINDS:
        switches = [act for act in in_force if act.kind in guards.ACT_KINDS]
        last = switches[-1] if switches else changed
        active = bool(switches) and last.kind == "guard_on"
        guards.save(store, changed.memory_id, guards.GuardRow.from_text(last.text, active))
