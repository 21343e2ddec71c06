"""The Python API, on which MCP, the memory tool and the HTTP API are built. docs/api.md describes it."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from miner.config.settings import load_config
from miner.memory import actions
from miner.model import Memory
from miner.recall import exchanges
from miner.recall.handoff import handoff
from miner.recall.search import Match, load_meaning, search
from miner.store import events, memories, projects, recalls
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

__all__ = ["Match", "Memory", "Miner", "MinerError", "Recall"]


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

    def get(self, memory_id: int) -> Memory:
        """A memory with its sources."""
        memory = memories.get(self.store, memory_id)
        if memory.status not in memories.LISTED:
            raise MinerError(f"memory {memory_id} was {memory.status}.")
        if self.folder and memory.project_id not in (None, self.project_id()):
            raise MinerError(f"memory {memory_id} belongs to another project.")
        return memory

    def add(self, text: str, origin: Literal["agent", "user"] = "agent", everywhere: bool = False) -> Memory:
        """Store a memory for this project, or with `everywhere`, for all.

        An agent's memory must pass the gate, and hooks hold it back until the user confirms it.
        """
        with transaction(self.store):
            return actions.add(self.store, text, None if everywhere else self.project_id(create=True), _checked(origin))

    def vote(self, memory_id: int, up: bool, origin: Literal["agent", "user"] = "user") -> Memory:
        """Move the memory's confidence by 0.05. An agent's vote does not count as the user's judgement."""
        return actions.vote(self.store, self.get(memory_id).id, up, _checked(origin))

    def recalls(self, memory_id: int, limit: int = 50) -> list[Recall]:
        """When hooks handed the memory to an agent, newest first."""
        return recalls.latest(self.store, limit, self.get(memory_id).id)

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
