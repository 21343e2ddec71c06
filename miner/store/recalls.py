"""The log of recalls."""

from dataclasses import asdict, dataclass
from typing import Any

from miner.store.connection import Store
from miner.store.memories import LARGEST_ID
from miner.system.errors import MinerError
from miner.text.reasons import reason


@dataclass(frozen=True, slots=True)
class Recall:
    """One time that a hook handed a memory to an agent. `formed` is when the lesson first came up."""

    id: int
    memory_id: int
    summary: str
    formed: str
    project: str | None
    session: str
    at: str
    kind: str
    cue: str
    match: float | None
    vote: int

    @property
    def why(self) -> str:
        return reason(self.kind, self.cue)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"why": self.why, "match": self.match and round(self.match, 2)}


def latest(store: Store, limit: int, memory_id: int | None = None, session: str | None = None) -> list[Recall]:
    """The newest recalls first."""
    clause = "coalesce(:memory, memory_id) = memory_id AND coalesce(:session, session) = session"
    return _load(store, clause, {"memory": memory_id, "session": session, "limit": limit})


def get(store: Store, recall_id: int) -> Recall:
    if found := _load(store, "recalls.id = :id", {"id": max(0, min(recall_id, LARGEST_ID)), "limit": 1}):
        return found[0]
    raise MinerError(f"there is no recall {recall_id}. `miner recalls` shows the ids.")


def set_vote(store: Store, recall_id: int, vote: int) -> None:
    store.execute("UPDATE recalls SET vote = ? WHERE id = ?", [vote, recall_id])


def drop_cues(store: Store, memory_id: int) -> None:
    """Blank the memory's words in its recalls, after a purge has erased them."""
    store.execute("UPDATE recalls SET cue = '' WHERE memory_id = ?", [memory_id])


def _load(store: Store, where: str, values: dict[str, Any]) -> list[Recall]:
    rows = store.execute(
        f"""SELECT recalls.id, memory_id, summary, first_seen, projects.name, session, at, recalls.kind, recalls.cue,
                   match, vote
            FROM recalls JOIN memories ON memories.id = memory_id LEFT JOIN projects ON projects.id = recalls.project_id
            WHERE {where} AND status != 'forgotten' ORDER BY recalls.id DESC LIMIT :limit""",
        values,
    )
    return [Recall(*row) for row in rows]
