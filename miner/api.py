"""The Python API, on which MCP, the memory tool and the HTTP API are built. docs/api.md describes it."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from miner.config.settings import load_config
from miner.memory import actions
from miner.model import Memory
from miner.recall import exchanges
from miner.recall.search import Match, load_meaning, search
from miner.store import memories, projects, recalls
from miner.store.connection import transaction
from miner.store.folders import project_of
from miner.store.opening import open_even_if_unwritable
from miner.store.recalls import Recall
from miner.system import locations
from miner.system.errors import MinerError

if TYPE_CHECKING:
    from miner.recall.vector_index import VectorIndex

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

    @cached_property
    def meaning(self) -> VectorIndex | None:
        return load_meaning(load_config().embedding)


def _checked(origin: Literal["agent", "user"]) -> Literal["agent", "user"]:
    if origin not in ("agent", "user"):
        raise MinerError(f'the origin must be "agent" or "user", not {origin!r}.')
    return origin
