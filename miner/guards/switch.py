"""Offers guards and switches them on."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from miner.guards import definition, history
from miner.guards.check import Guard
from miner.guards.propose import propose
from miner.memory import actions
from miner.model import Memory
from miner.store import folders, guards, memories
from miner.store.connection import Store, transaction
from miner.system.errors import MinerError

LISTED_EXAMPLES = 20


@dataclass(frozen=True)
class Offer:
    """A guard that the user could switch on, with what it would have done in their history."""

    memory: Memory
    guard: Guard
    trial: history.Trial

    def as_json(self) -> dict[str, Any]:
        return self.guard.as_json() | {
            "would_have_stopped": len(self.trial.stopped),
            "objected": self.trial.objections,
            "examples": [asdict(call) for call in self.trial.stopped[:LISTED_EXAMPLES]],
            "history": self.trial.describe(self.guard),
        }


def suggest(store: Store, project_id: int | None) -> list[Offer]:
    """An offer for each checkable memory, first those whose calls the person objected to most."""
    found = offers(
        store, (each for each in memories.find(store, project_id=project_id, detailed=False) if each.confirmed)
    )
    return sorted(found, key=lambda offer: (-offer.trial.objections, -len(offer.trial.stopped)))


def offers(store: Store, among: Iterable[Memory]) -> list[Offer]:
    """For those of the memories that a program could check, and that have no guard switched on."""
    guarded = guards.switched_on(store)
    return [
        Offer(memory, guard, history.try_out(store, guard, memory.project_id))
        for memory in among
        if memory.id not in guarded and (guard := _proposal(store, memory))
    ]


def offer_as_json(store: Store, memory: Memory) -> dict[str, Any] | None:
    return next((offer.as_json() for offer in offers(store, [memory])), None)


def switch_on(store: Store, memory_id: int, kind: str = "", **given: Any) -> Guard:
    """Switch on the check that `definition.define` makes of the arguments.

    Without a kind, that is the memory's earlier guard or the suggested one, with any limits that are given.
    """
    with transaction(store):
        memory = memories.get(store, memory_id)
        if memory.status != "active":
            raise MinerError(f"memory {memory.id} is {memory.status}. A guard needs a current one: see `miner list`.")
        if not kind:
            earlier = guards.get(store, memory.id)
            known = Guard(memory.id, memory.summary, *earlier[:3]) if earlier else _proposal(store, memory)
            if known is None:
                raise MinerError(
                    f"miner sees nothing to check in memory {memory.id}. `miner guard on --help` shows how to say it."
                )
            own = {"patterns": known.patterns, "step": known.step, "branches": known.branches, "places": known.places}
            kind, given = known.kind, {name: given.get(name) or value for name, value in own.items()}
            given["tools"] = known.tools
        row = definition.define(kind, folders=folders_of(store, memory), rule=memory.summary, **given)
        actions.set_guard(store, memory.id, row._replace(active=True))
        return Guard(memory.id, memory.summary, *row[:3])


def folders_of(store: Store, memory: Memory) -> list[str]:
    return folders.of_project(store.conn, memory.project_id) if memory.project_id else []


def _proposal(store: Store, memory: Memory) -> Guard | None:
    """The first that would work of: its earlier guard, the language model's, and one read from its words.

    The model's no longer counts once the user has reworded the rule.
    """
    rows = [guards.get(store, memory.id), None if memory.edited else guards.proposed(store, memory.id)]
    candidates = [Guard(memory.id, memory.summary, *row[:3]) for row in rows if row]
    for guard in filter(None, [*candidates, propose(memory.id, memory.summary)]):
        try:
            definition.check_again(guard, folders_of(store, memory))
        except MinerError:
            continue
        return guard
    return None
