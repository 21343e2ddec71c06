"""A memory's past: its wordings, what it replaced, and the way back to an earlier revision."""

from collections.abc import Sequence
from dataclasses import dataclass

from miner.memory import actions
from miner.memory.account import Account, accounts
from miner.memory.record import perform, together
from miner.model import Hold, Memory
from miner.store import acts, lessons, memories
from miner.store.connection import Store
from miner.store.lessons import Revision
from miner.system.errors import MinerError

AUTHORS = {
    "offline": "the offline scribe",
    "retained": "the offline scribe",
    "model": "the language model",
    "import": "an import",
    "agent": "an agent",
    "user": "you",
}


@dataclass(frozen=True)
class Wording:
    """One step in a memory's history. `number` counts from 1, and is what `miner revert --to` takes."""

    number: int
    at: str
    author: str
    change: str
    text: str
    current: bool
    revision: Revision | None = None

    @property
    def steps(self) -> tuple[str, ...]:
        return self.revision.steps if self.revision else ()

    def as_json(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "revision"} | {"steps": self.steps}


def chain(store: Store, memory_id: int) -> list[Memory]:
    """The memory with all that it replaced or absorbed, and all that took its place, oldest first."""
    found = {memory_id: memories.get(store, memory_id, follow=False)}
    waiting = [memory_id]
    while waiting:
        ids = memories.neighbours(store, waiting.pop())
        for other in memories.find(store, statuses=(*memories.LISTED, "merged"), ids=ids):
            if other.id not in found:
                found[other.id] = other
                waiting.append(other.id)
    return sorted(found.values(), key=lambda memory: (memory.last_seen, memory.id))


def wordings(store: Store, memory_id: int) -> list[Wording]:
    """What the scribes and the user made of the memory, oldest first."""
    account = _account(store, memory_id)
    steps: list[tuple[str, str, str, str, Revision | None]] = []
    before = None
    for revision in account.revisions:
        if revision.text and revision.author != "user" and (before is None or revision.gist != before.gist):
            steps.append((revision.at, revision.author, _change(before, revision), revision.text, revision))
        before = before if revision.waits else revision
    for act in acts.of_memory(store, memory_id):
        if act.kind in ("add", "edit"):
            change = ("added" if act.kind == "add" else "reworded") + (", then undone" if act.undone_at else "")
            steps.append((act.at, "user", change, act.text, None))
    steps.sort(key=lambda step: step[0])
    current = max((number for number, step in enumerate(steps) if _is_current(account, *step[3:])), default=None)
    return [
        Wording(number + 1, at, author, change, text, number == current, revision)
        for number, (at, author, change, text, revision) in enumerate(steps)
    ]


def revert(store: Store, memory_id: int, number: int | None = None) -> list[Memory]:
    """Take back a scribe's latest change to the memory, or go to the wording with this number.

    Returns the memories that changed: taking back a merge or a replacement also brings the others back.
    """
    with together(store):
        if number is not None:
            return [_go_to(store, memory_id, number)]
        account = _account(store, memory_id)
        own, earlier = _last_change(account)
        hidden = _behind_an_entry(store, memory_id)
        if memory_id in hidden:
            return [_bring_back(store, memory_id)]
        displaced = [
            each for each in accounts(store, _displaced(store, memory_id)).values() if each.other_id == memory_id
        ]
        changes = [each.revision for each in displaced if each.revision.other_id == memory_id]
        if not (changes := [*changes, own] if earlier else changes):
            if hidden:
                return [_bring_back(store, each) for each in hidden]
            raise MinerError(
                f"no scribe has changed memory {memory_id}. `miner undo {memory_id}` takes back your own last act, "
                f"and `miner forget {memory_id}` drops it."
            )
        group_id = max(changes, key=lambda revision: revision.at).group_id
        back = [_take_back(store, each) for each in displaced if each.revision.group_id == group_id]
        if own.group_id != group_id:
            return back
        return [_take_back(store, account) if earlier else actions.forget(store, memory_id), *back]


def settle(store: Store, memory_id: int, accept: bool) -> Memory:
    """Accept the change that waits for review, or keep the memory as it is."""
    account = _account(store, memory_id)
    chosen = account.proposal if accept and account.proposal else account.revision
    with together(store):
        if chosen is account.revision:
            return perform(store, memory_id, "confirm" if account.edited else "settle", revision_uid=chosen.uid)
        memory = perform(store, memory_id, "settle", revision_uid=chosen.uid)
        needs_consent = chosen.state == "keep" and chosen.hold not in (Hold.NONE, Hold.WATCHED)
        return actions.confirm(store, memory_id) if needs_consent else memory


def describe(store: Store, proposal: Revision) -> str:
    """What a change that waits for review would do."""
    if proposal.state == "keep":
        is_demoted = proposal.hold is Hold.WATCHED
        return "Stop telling it." if is_demoted else " ".join(["Reword it:", proposal.text, *proposal.steps])
    if proposal.state == "merged" and proposal.other_id:
        return f"Merge it into m:{proposal.other_id}: {memories.get(store, proposal.other_id).summary}"
    return "Retire it."


def _account(store: Store, memory_id: int) -> Account:
    return accounts(store, [memories.get(store, memory_id, follow=False).id])[memory_id]


def _displaced(store: Store, memory_id: int) -> set[int]:
    return {revision.memory_id for revision in lessons.pointing_at(store, memory_id)}


def _behind_an_entry(store: Store, memory_id: int) -> list[int]:
    """The plain rules that this memory is listed in place of, or the memory itself if it is such a rule."""
    rules = (m for m in chain(store, memory_id) if m.status == "merged" and m.scribe == "offline" and not m.hold)
    return [rule.id for rule in rules if memory_id in (rule.id, memories.get(store, rule.id).id)]


def _bring_back(store: Store, memory_id: int) -> Memory:
    return perform(store, memory_id, "confirm", revision_uid=_account(store, memory_id).revision.uid)


def _last_change(account: Account) -> tuple[Revision, Revision | None]:
    """The revision that made the memory what it is, and the one before that."""
    ids = [revision.id for revision in account.revisions]
    earlier: Sequence[Revision] = account.revisions[: ids.index(account.revision.id)]
    change = account.revision
    for revision in (each for each in reversed(earlier) if each.text and not each.waits):
        if revision.gist != change.gist and revision.state != "withdrawn":
            return change, revision
        change = revision
    return change, None


def _take_back(store: Store, account: Account) -> Memory:
    earlier = _last_change(account)[1]
    if earlier is None:
        return _bring_back(store, account.id)
    return perform(store, account.id, "revert", revision_uid=earlier.uid)


def _go_to(store: Store, memory_id: int, number: int) -> Memory:
    steps = wordings(store, memory_id)
    if not 0 < number <= len(steps):
        raise MinerError(f"memory {memory_id} has no wording {number}. `miner history {memory_id}` lists them.")
    step, account = steps[number - 1], _account(store, memory_id)
    if step.revision is None:
        return perform(store, memory_id, "edit", text=step.text, revision_uid=account.revision.uid)
    perform(store, memory_id, "revert", revision_uid=step.revision.uid)
    return perform(store, memory_id, "confirm", revision_uid=step.revision.uid)


def _is_current(account: Account, text: str, revision: Revision | None) -> bool:
    return text == account.summary and (revision is None or revision.gist == account.revision.gist)


def _change(before: Revision | None, revision: Revision) -> str:
    if revision.state == "merged":
        change = f"merged into m:{revision.other_id}" if revision.other_id else "merged"
    elif revision.state == "retired":
        change = f"replaced by m:{revision.other_id}" if revision.other_id else "retired"
    elif revision.state == "withdrawn":
        change = "withdrawn"
    elif before is None:
        change = "written"
    elif before.state != "keep":
        change = "brought back"
    elif (before.text, before.steps) != (revision.text, revision.steps):
        change = "reworded"
    else:
        change = "held back" if revision.hold else "confirmed"
    return f"proposed: {change}" if revision.waits else change
