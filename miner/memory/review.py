"""The review queue, and the choices that settle its items. `miner review` and the page both use it."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from miner.language.compare import compare
from miner.memory import actions, history
from miner.memory.account import accounts
from miner.memory.link import link
from miner.memory.record import together
from miner.memory.serial import as_json
from miner.model import Memory, Source, Withheld
from miner.store import acts, events, guards, memories, outdated, waiting
from miner.store.connection import Store
from miner.store.lessons import Revision
from miner.system.errors import MinerError
from miner.text.terms import index_text

Choice = Literal["keep", "edit", "drop", "global", "newer", "older", "both", "accept", "reject"]

LABELS: dict[Choice, str] = {
    "keep": "keep",
    "edit": "edit",
    "drop": "drop",
    "global": "make global",
    "newer": "newer replaces older",
    "older": "older replaces newer",
    "both": "keep both",
    "accept": "accept the change",
    "reject": "keep it as it is",
}
# Looking for a rule in other projects takes a full-text search, so only this many memories of each kind get one.
MOST_COMPARED = 150
# How many events after the person's words the agent's reply may come.
REPLY_WITHIN = 12
KEY = re.compile(r"([a-z]+)-([0-9]{1,18})(?:-([0-9]{1,18}))?")


@dataclass(frozen=True)
class Item:
    """One decision for the user.

    It is about a `suggestion`, a `conflict` between `memory` and an `older` one, a confirmed rule that is `shared`
    by several projects, one that may be `outdated` because a file that it names is gone, or a model's `change` to one
    that failed a check.
    `elsewhere` holds the memories of other projects that say the same.
    """

    kind: Literal["suggestion", "conflict", "shared", "outdated", "change"]
    memory: Memory
    reason: str
    older: Memory | None = None
    elsewhere: tuple[Memory, ...] = ()
    proposal: Revision | None = None

    @property
    def key(self) -> str:
        """Names the item, so that a choice cannot apply to another one."""
        return "-".join([self.kind, *(str(memory.id) for memory in (self.memory, self.older) if memory)])

    @property
    def choices(self) -> tuple[Choice, ...]:
        """The likeliest first."""
        if self.older:
            return ("newer", "older", "both")
        if self.proposal:
            return ("reject", "accept", "edit")
        if self.kind == "outdated":
            return ("edit", "drop", "keep")
        if self.elsewhere:
            return ("global", "keep", "edit", "drop")
        return ("keep", "edit", "drop", "global") if self.memory.project_id else ("keep", "edit", "drop")


def queue(store: Store, project_id: int | None = None) -> list[Item]:
    """All that waits, most valuable first. `project_id` narrows it to that project and the global memories."""
    current = {memory.id: memory for memory in memories.find(store, detailed=False)}
    here = {
        memory.id: memory
        for memory in current.values()
        if project_id is None or memory.project_id in (None, project_id)
    }
    items = [
        Item("conflict", current[newer], reason, current[older])
        for newer, older, reason in waiting.conflicts(store.conn)
        if {newer, older} <= current.keys() and {newer, older} & here.keys()
    ]
    for account in accounts(store, here.keys() & waiting.changes(store.conn)).values():
        if proposal := account.proposal:
            items.append(Item("change", here[account.id], proposal.waits.sentence, proposal=proposal))
    suggestions = [
        here[each] for each in waiting.suggestions(store.conn) if each in here and not here[each].proposal_id
    ]
    suggestions.sort(key=_worth, reverse=True)
    for rank, memory in enumerate(suggestions):
        elsewhere = _in_other_projects(store, memory, current) if rank < MOST_COMPARED else ()
        items.append(Item("suggestion", memory, memory.held_because, elsewhere=elsewhere))
    unreviewed = [memory for memory in here.values() if memory.confirmed and not memory.touched_at]
    offered = {other.id for item in items for other in item.elsewhere}
    for memory in unreviewed[:MOST_COMPARED]:
        if memory.id not in offered and (elsewhere := _in_other_projects(store, memory, current)):
            items.append(Item("shared", memory, "", elsewhere=elsewhere))
            offered.update(other.id for other in elsewhere)
    asked = {item.memory.id for item in items}
    items += [
        Item("outdated", here[each], "") for each in outdated.unreviewed(store.conn) if each in here.keys() - asked
    ]
    return sorted(items, key=_value, reverse=True)


def decide(store: Store, key: str, choice: Choice, text: str = "", project_id: int | None = None) -> int:
    """Apply a choice to the item with this key, if it still waits. Returns the act's id, for an undo."""
    with together(store):
        if not (item := _waiting_item(store, key, project_id, compared=choice in ("keep", "global"))):
            raise MinerError("that no longer waits for review, so nothing was changed.")
        if choice not in item.choices:
            raise MinerError(f"the choices for this {item.kind} are: {', '.join(item.choices)}.")
        if item.older:
            _settle_conflict(store, item.memory, item.older, choice)
        else:
            _settle_memory(store, item, choice, text)
        return acts.last_id(store)


def item_as_json(store: Store, item: Item) -> dict[str, Any]:
    """The memory's own JSON, with what the user needs in order to decide."""
    return _with_exchange(store, item.memory) | {
        "item": item.key,
        "kind": item.kind,
        "reason": item.reason,
        "choices": [{"choice": choice, "label": LABELS[choice]} for choice in item.choices],
        "older": _with_exchange(store, item.older) if item.older else None,
        "proposal": history.describe(store, item.proposal) if item.proposal else "",
        "is_quotation": item.memory.scribe in ("offline", "retained")
        and item.memory.kind == "rule"
        and not item.memory.edited,
        "also_in": sorted({other.project or "" for other in item.elsewhere}),
    }


def quoted_source(memory: Memory) -> Source | None:
    """The source whose words agree best with the summary's, and of equal ones the latest."""
    summary = set(index_text(memory.summary).split())

    def agreement(source: Source) -> float:
        return len(summary & (chunk := set(index_text(source.chunk).split()))) / (len(summary | chunk) or 1)

    return max(reversed(memory.sources), key=agreement, default=None)


def _waiting_item(store: Store, key: str, project_id: int | None, compared: bool) -> Item | None:
    """The item as `queue` would give it, without the cost of the others. Only if `compared` has it `elsewhere`."""
    if not (parts := KEY.fullmatch(key)):
        return None
    kind, ids = parts[1], [int(each) for each in parts.groups()[1:] if each]
    found = {memory.id: memory for memory in memories.find(store, ids=ids, detailed=False)}
    if len(found) < len(ids) or not any(
        project_id is None or m.project_id in (None, project_id) for m in found.values()
    ):
        return None
    memory = found[ids[0]]
    if kind == "conflict":
        reasons = (reason for *pair, reason in waiting.conflicts(store.conn) if pair == ids)
        return next((Item("conflict", memory, reason, found[ids[1]]) for reason in reasons), None)
    if kind == "change" and memory.proposal_id and (proposal := accounts(store, ids)[memory.id].proposal):
        return Item("change", memory, proposal.waits.sentence, proposal=proposal)
    if kind == "suggestion" and memory.withheld is Withheld.SUGGESTION and not memory.proposal_id:
        return Item("suggestion", memory, "", elsewhere=_in_other_projects(store, memory) if compared else ())
    if kind == "shared" and memory.confirmed and not memory.touched_at:
        return Item("shared", memory, "", elsewhere=others) if (others := _in_other_projects(store, memory)) else None
    return Item("outdated", memory, "") if kind == "outdated" and memory.id in outdated.unreviewed(store.conn) else None


def _settle_conflict(store: Store, newer: Memory, older: Memory, choice: Choice) -> None:
    if choice == "both":
        actions.keep_both(store, newer.id, older.id)
    elif choice == "newer":
        actions.replace(store, older.id, newer.id)
    else:
        actions.replace(store, newer.id, older.id)


def _settle_memory(store: Store, item: Item, choice: Choice, text: str) -> None:
    memory_id = item.memory.id
    if outdated.missing_files(store.conn, memory_id):
        link(store, memory_id)  # notes since when they are missing, so that this choice also settles that question
    if choice in ("accept", "reject"):
        history.settle(store, memory_id, choice == "accept")
    elif choice == "drop":
        actions.forget(store, memory_id)
    elif choice == "edit":
        actions.edit(store, memory_id, text)
    elif choice == "global":
        actions.confirm(store, memory_id)
        actions.set_scope(store, memory_id, None)
        for other in item.elsewhere:
            if not (other.pinned or other.edited or guards.get(store, other.id)):
                actions.replace(store, other.id, memory_id)
    else:
        actions.confirm(store, memory_id)
        for other in item.elsewhere:  # otherwise the same question would be asked for each of them
            if other.confirmed and not other.touched_at:
                actions.confirm(store, other.id)


def _in_other_projects(store: Store, memory: Memory, current: dict[int, Memory] | None = None) -> tuple[Memory, ...]:
    if memory.project_id is None or memory.trigger == "recovery":
        return ()
    ids = memories.matching(store, memory.summary, None)
    current = current or {each.id: each for each in memories.find(store, ids=ids, detailed=False)}
    others = (
        current[each] for each in ids if each in current and current[each].project_id not in (None, memory.project_id)
    )
    return tuple(other for other in others if compare(other.summary, memory.summary).relation == "same")


def _worth(memory: Memory) -> float:
    """How likely the user is to keep the memory, times how often it is needed."""
    return float(memory.confidence * max(memory.sessions, 1) ** 0.5)


def _value(item: Item) -> tuple[bool, float, int]:
    """Return the item's sort key. A conflict or a change comes first if agents are being told the memory."""
    is_being_told = item.memory.told and bool(item.proposal or (item.older and item.older.told))
    return is_being_told, sum(map(_worth, (item.memory, *item.elsewhere))), -item.memory.id


def _with_exchange(store: Store, memory: Memory) -> dict[str, Any]:
    """The memory's JSON, with the words that it came from and the agent's reply to them."""
    memory = memories.get(store, memory.id)
    said = reply = ""
    if source := quoted_source(memory):
        cited, *following = events.exchange(store, source.event_id, 0, REPLY_WITHIN)
        said = cited.text if cited.kind == "prompt" else source.chunk
        answer = next((event for event in following if event.kind in ("reply", "prompt")), None)
        reply = answer.text if answer and answer.kind == "reply" else ""
    guard = guards.get(store, memory.id)
    return as_json(memory) | {
        "said": said,
        "reply": reply,
        "guarded": bool(guard and guard.active),
        "outdated": outdated.warning(outdated.missing_files(store.conn, memory.id)),
    }
