"""What the user, or an agent, can do to a memory. Each action is recorded as an act, which mining never undoes."""

import re
import uuid
from dataclasses import replace as with_fields

from miner.language.compare import compare
from miner.memory import gate
from miner.memory.account import accounts
from miner.memory.derive import derive
from miner.memory.record import perform, take_back, together
from miner.model import USERS_PROBABILITY, Hold, Memory
from miner.store import acts, guards, lessons, memories, recalls, tombstones
from miner.store.acts import Actor
from miner.store.connection import Store, transaction
from miner.store.guards import GuardRow
from miner.store.lessons import Revision
from miner.store.recalls import Recall
from miner.system import clock
from miner.system.errors import MinerError
from miner.text.normalize import one_line, printable
from miner.text.redact import redact

LONGEST = 1000
KEY = re.compile(r"[^:]+:[^:\s]+:[^:\s]+")
# Nothing is known about the quality of what an agent stores.
AGENTS_PROBABILITY = 0.5


def add(
    store: Store, text: str, project_id: int | None = None, origin: Actor = "user", key: str | None = None
) -> Memory:
    """Store `text`, or return the memory that already says it. `key` retires earlier memories with that key."""
    summary = _clean(text)
    if origin == "agent" and (reason := gate.refusal(summary)):
        raise MinerError(f"not stored: {reason}.")
    if origin == "agent" and tombstones.phrase_test(store)(summary):
        raise MinerError("not stored: it holds words that the user purged.")
    if key is not None and not KEY.fullmatch(key := _clean(key)):
        raise MinerError(f'the key "{key}" is not of the form project:kind:slug, such as shop:decision:cache.')
    with together(store):
        existing = duplicate(store, summary, project_id)
        if existing and origin == "agent":
            if existing.status == "forgotten":
                raise MinerError("not stored: the user asked for this to be forgotten.")
            return existing
        if existing:
            if key:
                latest = accounts(store, [existing.id])[existing.id].revision
                lessons.write(store, with_fields(latest, key=key, group_id=""), existing.id)
            edit(store, existing.id, summary)
            return perform(store, existing.id, "add", text=summary)
        probability, hold = (AGENTS_PROBABILITY, Hold.AGENT) if origin == "agent" else (USERS_PROBABILITY, Hold.NONE)
        revision = Revision(
            author=origin, text=summary, project_id=project_id, probability=probability, hold=hold, key=key
        )
        memory_id = lessons.write(store, revision, seed=uuid.uuid4().hex)
        derive(store)
        return memories.get(store, memory_id) if origin == "agent" else perform(store, memory_id, "add", text=summary)


def edit(store: Store, memory_id: int, text: str) -> Memory:
    """Replace the summary with the user's words, which also confirms the memory."""
    return perform(store, memory_id, "edit", text=_clean(text))


def pin(store: Store, memory_id: int, pinned: bool = True) -> Memory:
    """A pinned memory is current, confirmed, and never fades."""
    return perform(store, memory_id, "pin" if pinned else "unpin")


def forget(store: Store, memory_id: int) -> Memory:
    """Hide the memory. Its row stays, so that mining recognises the lesson and leaves it out."""
    return perform(store, memory_id, "forget")


def unforget(store: Store, memory_id: int) -> Memory:
    """Bring a forgotten memory back as it was, with its pin."""
    with transaction(store):
        for act in reversed(acts.of_memory(store, memories.get(store, memory_id).id)):
            if act.kind == "forget" and not act.undone_at and memories.get(store, memory_id).status == "forgotten":
                take_back(store, act, clock.now())
                derive(store)
        memory = memories.get(store, memory_id)
        # An `add` that was undone leaves a memory forgotten with no forget to take back.
        return perform(store, memory.id, "add", text=memory.summary) if memory.status == "forgotten" else memory


def vote(store: Store, memory_id: int, up: bool, origin: Actor = "user") -> Memory:
    """Move the confidence one step. An agent's vote does not count as the user having seen the memory."""
    return perform(store, memory_id, "vote", vote=1 if up else -1, origin=origin)


def vote_on_recall(store: Store, recall_id: int, up: bool) -> Recall:
    """Say whether the memory suited that prompt or call. A later vote on the same recall replaces the earlier one."""
    with transaction(store):
        perform(
            store, recalls.get(store, recall_id).memory_id, "recall_vote", vote=1 if up else -1, recall_id=recall_id
        )
        return recalls.get(store, recall_id)


def confirm(store: Store, memory_id: int) -> Memory:
    """Have agents told the memory, whatever held it back."""
    return perform(store, memory_id, "confirm")


def set_scope(store: Store, memory_id: int, project_id: int | None) -> Memory:
    """Tie the memory to a project, or with None make it global."""
    return perform(store, memory_id, "scope", scope_id=project_id)


def replace(store: Store, old_id: int, new_id: int) -> Memory:
    """Retire one memory in favour of another, which is confirmed and returned."""
    with together(store):
        new = confirm(store, new_id)
        perform(store, old_id, "replace", other_id=new.id)
        return memories.get(store, new.id)


def keep_both(store: Store, memory_id: int, other_id: int) -> Memory:
    """Record that two memories do not contradict each other."""
    with together(store):
        perform(store, other_id, "keep_both", other_id=memory_id)
        return perform(store, memory_id, "keep_both", other_id=other_id)


def set_guard(store: Store, memory_id: int, guard: GuardRow) -> Memory:
    """Switch the memory's guard on or off, as `guard.active` says. Switching it on confirms the memory."""
    with together(store):
        if guard.active and not memories.get(store, memory_id).told:
            confirm(store, memory_id)
        return perform(store, memory_id, guard.act_kind, text=guard.as_text())


def switch_guards_off(store: Store, memory_id: int | None) -> int:
    """Switch off one memory's guard or, with None, all guards. Returns how many were on."""
    with together(store):
        chosen = {each: guard for each, guard in guards.switched_on(store).items() if memory_id in (None, each)}
        for each, guard in chosen.items():
            set_guard(store, each, guard._replace(active=False))
        return len(chosen)


def _clean(text: str) -> str:
    summary = one_line(redact(printable(text)))
    if not summary:
        raise MinerError("the text is empty. Give the memory's words, or `-` to read them from stdin.")
    if len(summary) > LONGEST:
        raise MinerError(f"the text has {len(summary):,} characters. A memory holds {LONGEST:,} at most: split it.")
    return summary


def duplicate(store: Store, summary: str, project_id: int | None) -> Memory | None:
    """The memory of the same project that already says this, even if it is forgotten."""
    ids = memories.matching(store, summary, project_id)
    alike = memories.find(store, statuses=(*memories.LISTED, "forgotten"), ids=ids, detailed=False)
    same = (m for m in alike if m.project_id == project_id and compare(m.summary, summary).relation == "same")
    return min(same, key=lambda memory: (memory.summary != summary, memory.status == "forgotten"), default=None)
