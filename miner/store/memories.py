"""Reads memories, with their sources and entities. derived.py writes them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from miner.config.recall import Settings
from miner.model import Entity, Hold, Memory, Source, Status, Withheld
from miner.store.connection import Store
from miner.store.recallable import CONFIDENCE, WITHHELD
from miner.system.errors import MinerError
from miner.text.terms import match_terms

LISTED: tuple[Status, ...] = ("active", "superseded", "archived")
AMONG = "IN (SELECT value FROM json_each(?))"
# A project with few memories has them all compared, however common its words are elsewhere.
MOST_RANKED, FEW = 400, 30
LARGEST_ID = 2**63 - 1


def get(store: Store, memory_id: int, follow: bool = True) -> Memory:
    """The memory with this id or, with `follow`, the one that it was merged into."""
    return _load(store, "memories.id = ?", [resolve(store, memory_id, follow)], detailed=True)[0]


def resolve(store: Store, memory_id: int, follow: bool = True) -> int:
    """The id of the memory that `get` would give."""
    while 0 < memory_id <= LARGEST_ID and (
        row := store.execute("SELECT merged_into FROM memories WHERE id = ?", [memory_id]).fetchone()
    ):
        if row[0] is None or not follow:
            return memory_id
        memory_id = row[0]
    raise MinerError(f"there is no memory {memory_id}. `miner list --all` shows the ids.")


def find(
    store: Store,
    *,
    statuses: Sequence[Status] = ("active",),
    ids: Iterable[int] | None = None,
    project_id: int | None = None,
    only_global: bool = False,
    trigger: str | None = None,
    entity: str | None = None,
    since: str | None = None,
    until: str | None = None,
    min_confidence: float | None = None,
    detailed: bool = True,
) -> list[Memory]:
    """The memories that pass every given filter, most confident first.

    `project_id` also lets the global ones through. Without `detailed`, sources and entities stay empty.
    """
    filters = {
        f"status {AMONG}": json.dumps(list(statuses)),
        f"memories.id {AMONG}": None if ids is None else json.dumps(list(ids)),
        "(project_id = ? OR project_id IS NULL)": project_id,
        "(project_id IS NULL) = ?": only_global or None,
        "trigger = ?": trigger,
        "last_seen >= ?": since,
        "first_seen < ?": until,
        """memories.id IN (SELECT memory_id FROM links JOIN entities ON entities.id = entity_id
                           WHERE entities.name = ? COLLATE NOCASE)""": entity,
    }
    given = {clause: value for clause, value in filters.items() if value is not None}
    found = _load(store, " AND ".join(given), list(given.values()), detailed)
    confident = [memory for memory in found if memory.confidence >= (min_confidence or 0)]
    return sorted(confident, key=lambda memory: (-memory.confidence, memory.id))


def matching(store: Store, text: str, project_id: int | None) -> list[int]:
    """Return the ids of the memories nearest to `text` in wording, among the project's and the global ones.

    Without a project, all memories count. Ranking takes time for each match, so the rarest terms are used, as many as
    match MOST_RANKED memories together. If some had to be left out, the latest memories with every term are added.
    """
    scope = "JOIN memories ON memories.id = memory_index.rowid WHERE memory_index MATCH :query"
    scope += " AND (:project IS NULL OR coalesce(project_id, :project) = :project)"

    def found(query: str, order: str) -> list[int]:
        sql = f"SELECT memories.id FROM memory_index {scope} ORDER BY {order} LIMIT 30"
        return [memory_id for (memory_id,) in store.execute(sql, {"query": query or '""', "project": project_id})]

    count = f"SELECT count(*) FROM (SELECT 1 FROM memory_index WHERE memory_index MATCH ? LIMIT {MOST_RANKED + 1})"
    matches = {term: number for term in match_terms(text) if (number := store.value(count, [term]))}
    terms = sorted(matches, key=matches.__getitem__)
    rare = terms[: sum(total <= MOST_RANKED for total in accumulate(map(matches.__getitem__, terms)))]
    if rare == terms:
        return found(" OR ".join(terms), "rank")
    if project_id is not None and len(few := _first_in_scope(store, project_id)) <= FEW:
        sql = f"SELECT rowid FROM memory_index WHERE memory_index MATCH ? AND rowid {AMONG}"
        return [memory_id for (memory_id,) in store.execute(sql, [" OR ".join(terms), json.dumps(few)])]
    latest = "memory_index.rowid DESC"
    nearest = found(" OR ".join(rare), "rank") if rare else found(" OR ".join(terms), latest)
    return list(dict.fromkeys(nearest + found(" AND ".join(terms), latest)))


def _first_in_scope(store: Store, project_id: int) -> list[int]:
    sql = "SELECT id FROM memories WHERE project_id = ? OR project_id IS NULL LIMIT ?"
    return [memory_id for (memory_id,) in store.execute(sql, [project_id, FEW + 1])]


def neighbours(store: Store, memory_id: int) -> list[int]:
    """The ids of the memories that took this one's place, and of those whose place it took."""
    rows = store.execute(
        """SELECT id FROM memories WHERE superseded_by = :id OR merged_into = :id
           OR id = (SELECT coalesce(superseded_by, merged_into) FROM memories WHERE id = :id)""",
        {"id": memory_id},
    )
    return [other for (other,) in rows]


def summaries(store: Store) -> list[str]:
    return [
        text for (text,) in store.execute(f"SELECT summary FROM memories WHERE status {AMONG}", [json.dumps(LISTED)])
    ]


def has_uid(store: Store, uid: str) -> bool:
    return bool(store.value("SELECT 1 FROM memories WHERE uid = ?", [uid]))


def citations(store: Store) -> dict[int, dict[int, str]]:
    """For each memory, the events that it cites, with their chunks."""
    cited: dict[int, dict[int, str]] = defaultdict(dict)
    for memory_id, event_id, chunk in store.execute("SELECT memory_id, event_id, chunk FROM sources"):
        cited[memory_id][event_id] = chunk
    return cited


def citing(store: Store, event_ids: Iterable[int]) -> list[int]:
    """The ids of the memories that cite any of these events."""
    sql = f"SELECT DISTINCT memory_id FROM sources WHERE event_id {AMONG}"
    return [memory_id for (memory_id,) in store.execute(sql, [json.dumps(list(event_ids))])]


def last_id(store: Store) -> int:
    return int(store.value("SELECT max(id) FROM memories") or 0)


def project_names(store: Store, text: str) -> list[str]:
    """The names that may occur in the text. SQLite knows the case of ASCII letters only."""
    sql = "SELECT name FROM projects WHERE instr(?, lower(name)) OR length(name) < length(CAST(name AS BLOB))"
    return [name for (name,) in store.execute(sql, [text.lower()])]


def entity_counts(store: Store) -> list[tuple[Entity, int]]:
    """Each entity with the number of current memories that link to it, most linked first."""
    rows = store.execute(
        """SELECT entities.kind, name, count(*) FROM entities JOIN links ON entity_id = entities.id
           JOIN memories ON memories.id = memory_id WHERE status = 'active'
           GROUP BY entities.id ORDER BY 3 DESC, name"""
    )
    return [(Entity(kind, name), count) for kind, name, count in rows]


def _load(store: Store, where: str, values: list[Any], detailed: bool) -> list[Memory]:
    withheld = WITHHELD.replace(":minimum", "?")
    rows = list(
        store.query(
            f"""SELECT memories.id, uid, summary, kind, trigger, origin, scribe, status, hold, {withheld} AS withheld,
                       projects.name AS project, project_id, probability, {CONFIDENCE} AS confidence, votes, user_votes,
                       sessions, kept, pinned, edited, scoped, key, signature, moment, cue, steps, superseded_by,
                       proposal_id, first_seen, last_seen, touched_at
                FROM memories LEFT JOIN projects ON projects.id = project_id WHERE {where}""",
            [Settings().minimum_confidence, *values],
        )
    )
    ids = json.dumps([row["id"] for row in rows] if detailed else [])
    entities, sources = _entities(store, ids), _sources(store, ids)
    for row in rows:
        row |= {flag: bool(row[flag]) for flag in ("kept", "pinned", "edited", "scoped")}
        row |= {
            "hold": Hold(row["hold"]),
            "withheld": Withheld(row["withheld"]),
            "steps": tuple(row["steps"].splitlines()),
        }
    return [Memory(**row, entities=tuple(entities[row["id"]]), sources=tuple(sources[row["id"]])) for row in rows]


def _entities(store: Store, ids: str) -> dict[int, list[Entity]]:
    found = defaultdict(list)
    for memory_id, kind, name in store.execute(
        f"""SELECT memory_id, kind, name FROM links JOIN entities ON entities.id = entity_id
            WHERE memory_id {AMONG} ORDER BY kind, name""",
        [ids],
    ):
        found[memory_id].append(Entity(kind, name))
    return found


def _sources(store: Store, ids: str) -> dict[int, list[Source]]:
    found = defaultdict(list)
    for memory_id, *fields in store.execute(
        f"""SELECT memory_id, events.id,
                   coalesce((SELECT path FROM places WHERE event_id = events.id), ''),
                   coalesce((SELECT line FROM places WHERE event_id = events.id), 0), sessions.name, at, chunk
            FROM sources JOIN events ON events.id = sources.event_id JOIN sessions ON sessions.id = session_id
            WHERE memory_id {AMONG} ORDER BY at, events.key""",
        [ids],
    ):
        found[memory_id].append(Source(*fields))
    return found
