"""The Python API, on which MCP, the memory tool and the HTTP API are built. docs/api.md describes it."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from miner.config.settings import load_config
from miner.guards import switch
from miner.memory import actions, history, record, review
from miner.memory.review import Choice
from miner.memory.serial import act_as_json, as_json
from miner.model import Memory
from miner.recall import browse, exchanges, preview
from miner.recall.handoff import handoff
from miner.recall.search import Match, load_meaning, search
from miner.report import build
from miner.store import acts, events, memories, projects, recalls
from miner.store.connection import transaction
from miner.store.faults import EXPECTED
from miner.store.folders import project_of
from miner.store.locks import mining_lock, refuse_to_wait
from miner.store.opening import open_even_if_unwritable
from miner.store.recalls import Recall
from miner.system import locations
from miner.system.errors import MinerError
from miner.text.normalize import printable

if TYPE_CHECKING:
    from miner.recall.vector_index import VectorIndex

LARGEST_CATCH_UP = 20_000_000  # bytes, which take about a second

__all__ = ["Choice", "Match", "Memory", "Miner", "MinerError", "NotFound", "Recall", "Shown", "as_json"]

Json = dict[str, Any]
Shown = Literal["active", "archived", "superseded", "all", "forgotten"]


class NotFound(MinerError):
    """There is no such memory in view."""


class Miner:
    """The user's store, as seen from one project's folder, or without `project`, as a whole.

    Use it from one thread at a time. A request that cannot be met raises `MinerError`.
    """

    def __init__(self, project: str | os.PathLike[str] | None = None) -> None:
        self.folder = None if project is None else locations.absolute(os.fspath(project))
        self.store = open_even_if_unwritable(locations.database())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    def search(self, text: str, limit: int = 10) -> list[Match]:
        """The memories that match best, archived and unconfirmed ones included."""
        return search(self.store, self.meaning, text, self.project_id(), self.folder is None, limit)

    def search_exchanges(self, text: str, limit: int = 5) -> list[dict[str, Any]]:
        """The past exchanges that answer the text best, as `miner search --exchanges --json` gives them."""
        project_id = self.project_id()
        if self.folder and project_id is None:
            return []
        embedder = self.meaning.embedder if self.meaning else None
        return [found.as_json() for found in exchanges.search(self.store, embedder, text, project_id, limit)]

    def exchange(self, exchange_id: str, after: int = 0) -> dict[str, Any]:
        """The whole exchange with an id such as "x:7" and so many `after` it, as `miner show x:7 --json` gives it."""
        exchange = exchanges.get(self.store, exchange_id)
        if self.folder and exchange.project_id != self.project_id():
            raise MinerError(f"exchange {exchange_id} belongs to another project.")
        return exchanges.as_json(self.store, exchange, max(after, 0))

    def handoff(self, session: str = "", project: str | None = None, caller: str | None = None) -> dict[str, Any]:
        """Where the latest session stopped, or the one whose id starts with `session`, as `miner handoff --json`.

        `caller` is the id of the session that asks, which is passed over. With "", miner looks for it.
        """
        self._catch_up()
        return handoff(self.store, self._scope(project), printable(session).strip(), caller)

    def memories(self) -> list[Memory]:
        """The current memories, most confident first."""
        project_id = self.project_id()
        return memories.find(self.store, project_id=project_id, only_global=bool(self.folder) and not project_id)

    def find(
        self,
        text: str = "",
        project: str = "",
        status: Shown = "active",
        trigger: str = "",
        entity: str = "",
        unreviewed: bool = False,
        limit: int = 100,
        offset: int = 0,
    ) -> Json:
        """The `total` that pass the filters, and a page of those `memories`. Each says how it `matched` the text."""
        project_id = self._scope(project)
        statuses = memories.LISTED if status == "all" else [status]
        filters: Json = {"project_id": project_id, "trigger": trigger or None, "entity": entity or None}
        found = memories.find(self.store, statuses=statuses, detailed=False, **filters)
        if unreviewed:
            found = [m for m in found if not m.touched_at or (not m.confirmed and m.user_votes >= 0)]
            found.sort(key=lambda memory: (memory.confirmed, memory.confidence))
        matched = browse.matching(self.store, self.meaning, text, found, project_id) if text.strip() else None
        ids = [memory.id for memory in found] if matched is None else list(matched)
        page = ids[max(offset, 0) :][: max(limit, 0)]
        shown = [as_json(memories.get(self.store, each)) | {"matched": matched and matched[each]} for each in page]
        return {"total": len(ids), "memories": shown}

    def get(self, memory_id: int, hidden: bool = False) -> Memory:
        """A memory with its sources. `hidden` also opens one that was forgotten or withdrawn."""
        try:
            memory = memories.get(self.store, memory_id)
        except MinerError as error:
            raise NotFound(str(error)) from error
        if memory.status not in memories.LISTED and not hidden:
            raise NotFound(f"memory {memory_id} was {memory.status}.")
        if self.folder and memory.project_id not in (None, self.project_id()):
            raise NotFound(f"memory {memory_id} belongs to another project.")
        return memory

    def details(self, memory_id: int, hidden: bool = False) -> Json:
        """The memory's JSON with its `history`, `wordings`, `recalls` and `acts`."""
        return browse.details(self.store, self.get(memory_id, hidden))

    def source(self, memory_id: int, index: int) -> list[Json]:
        """The events around one of the memory's sources, which count from 0."""
        if not 0 <= index < len(sources := self.get(memory_id, hidden=True).sources):
            raise NotFound(f"memory {memory_id} has no source {index}.")
        return browse.around(self.store, sources[index])

    def recalls(self, memory_id: int, limit: int = 50) -> list[Recall]:
        """When hooks handed the memory to an agent, newest first."""
        return recalls.latest(self.store, limit, self.get(memory_id).id)

    def add(
        self, text: str, origin: Literal["agent", "user"] = "agent", everywhere: bool = False, project: str = ""
    ) -> Memory:
        """Store a memory for this project or the named one, or with `everywhere`, for all.

        An agent's memory must pass the gate, and hooks hold it back until the user confirms it.
        """
        with transaction(self.store):
            if everywhere:
                project_id = None
            elif self.folder:
                self.project_id(create=True)
                project_id = self._scope(project)
            else:
                project_id = projects.resolve_if_given(self.store, project, create=True)
            return actions.add(self.store, text, project_id, _checked(origin))

    def change(
        self,
        memory_id: int,
        summary: str | None = None,
        pinned: bool | None = None,
        confirm: bool = False,
        unforget: bool = False,
    ) -> Memory:
        """Do these to the memory as the user. One undo takes all of them back."""
        with record.together(self.store):
            memory = self.get(memory_id, hidden=unforget or confirm)
            if unforget:
                memory = actions.unforget(self.store, memory.id)
            if summary is not None:
                memory = actions.edit(self.store, memory.id, summary)
            if pinned is not None:
                memory = actions.pin(self.store, memory.id, pinned)
            return actions.confirm(self.store, memory.id) if confirm else memory

    def forget(self, memory_id: int) -> Memory:
        return actions.forget(self.store, self.get(memory_id).id)

    def revert(self, memory_id: int, wording: int | None = None) -> list[Memory]:
        """Go to the wording with this number, or take back a scribe's latest change. Returns what changed."""
        return history.revert(self.store, self.get(memory_id, hidden=True).id, wording)

    def vote(self, memory_id: int, up: bool, origin: Literal["agent", "user"] = "user") -> Memory:
        """Move the memory's confidence by 0.05. An agent's vote does not count as the user's judgement."""
        return actions.vote(self.store, self.get(memory_id).id, up, _checked(origin))

    def vote_on_recall(self, recall_id: int, up: bool) -> Recall:
        """Say whether the memory suited that moment."""
        self.get(recalls.get(self.store, recall_id).memory_id)
        return actions.vote_on_recall(self.store, recall_id, up)

    def guard_offer(self, memory_id: int) -> Json | None:
        """The guard that could be switched on for the memory, with what it would have stopped."""
        return switch.offer_as_json(self.store, self.get(memory_id))

    def guard(self, memory_id: int, on: bool = True) -> Memory:
        """Switch the offered guard on, which keeps a suggestion, or switch the memory's guard off."""
        if on:
            switch.switch_on(self.store, self.get(memory_id).id)
        else:
            actions.switch_guards_off(self.store, self.get(memory_id).id)
        return self.get(memory_id)

    def review(self, project: str = "", limit: int = 100, offset: int = 0) -> Json:
        """The `total` that waits for review, and a page of those `items`."""
        items = review.queue(self.store, self._scope(project))
        page = items[max(offset, 0) :][: max(limit, 0)]
        return {"total": len(items), "items": [review.item_as_json(self.store, item) for item in page]}

    def decide(self, item: str, choice: Choice, text: str = "", project: str = "", guard: bool = False) -> int:
        """Settle an item of the review, and with `guard` switch its guard on. Returns the act's id, for an undo."""
        with record.together(self.store):
            act_id = review.decide(self.store, item, choice, text, self._scope(project))
            if guard:
                self.guard(int(item.split("-")[1]))
            return act_id

    def acts(self, project: str = "", limit: int = 100) -> list[Json]:
        """The user's acts that are not undone, newest first."""
        project_id = self._scope(project)
        standing = [a for a in acts.by_user(self.store) if not a.undone_at and project_id in (None, a.project_id)]
        return [act_as_json(self.store, act) for act in standing[::-1][: max(limit, 0)]]

    def undo(self, act_id: int) -> list[Json]:
        """Take back an act with the others of the same choice. Each has the `memory` as it is now."""
        with transaction(self.store):
            undone = record.undo(self.store, act_id)
            return [act_as_json(self.store, act) | {"memory": as_json(self.get(act.memory_id, True))} for act in undone]

    def brief(self, project: str = "") -> Json:
        """What a new session hears, as `miner brief --json`. Without a project, that is one outside any."""
        if self.folder and not project:
            return preview.brief(self.store, self.project_id(), self.folder)
        return preview.brief(self.store, self._scope(project))

    def report(self, project: str = "") -> Json:
        return build.build(self.store, self._scope(project))

    def projects(self) -> list[Json]:
        return [asdict(each) for each in projects.every(self.store) if not self.folder or each.id == self.project_id()]

    def project_id(self, create: bool = False) -> int | None:
        if self.folder is None:
            return None
        return projects.ensure(self.store, self.folder) if create else project_of(self.store.conn, self.folder)

    def _scope(self, project: str | None) -> int | None:
        """The id of the project that a request names, which must be this view's if it has one."""
        named = projects.resolve_if_given(self.store, project)
        if self.folder is None:
            return named
        if (own := self.project_id()) is None:
            raise MinerError(f"nothing is stored for {self.folder} yet. `miner backfill` reads your sessions.")
        if named not in (None, own):
            raise MinerError(f"{project} is another project.")
        return own

    def _catch_up(self) -> None:
        """Read what the transcripts have gained, unless that would take long or a pass is doing it."""
        from miner.transcripts import discovery, ingest  # slow to import

        config = load_config()
        with suppress(*EXPECTED), mining_lock(self.store.path, refuse_to_wait):
            if events.last_id(self.store):
                ingest.ingest_additions(self.store, config, discovery.configured(config.sources), LARGEST_CATCH_UP)

    @cached_property
    def meaning(self) -> VectorIndex | None:
        return load_meaning(load_config().embedding)


def _checked(origin: Literal["agent", "user"]) -> Literal["agent", "user"]:
    if origin not in ("agent", "user"):
        raise MinerError(f'the origin must be "agent" or "user", not {origin!r}.')
    return origin
