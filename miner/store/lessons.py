"""The record of lessons: their revisions and citations. Call the writing functions in a transaction."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import count
from typing import Any, Literal, NamedTuple

from miner.model import Author, Doubt, Hold, LessonKind, Moment, TriggerKind
from miner.store.connection import Store
from miner.system import clock

State = Literal["keep", "retired", "merged", "withdrawn"]
AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True, kw_only=True)
class Revision:
    """One row of `lessons`, which schema.sql explains. Two are equal if they propose the same."""

    author: Author
    text: str
    project_id: int | None
    probability: float
    state: State = "keep"
    other_id: int | None = None
    hold: Hold = Hold.NONE
    waits: Hold = Hold.NONE
    kind: LessonKind = "rule"
    trigger: TriggerKind | None = None
    key: str | None = None
    signature: str | None = None
    moment: Moment | None = None
    cue: str = ""
    steps: tuple[str, ...] = ()
    said_at: str = field(default="", compare=False)
    event_ids: tuple[int, ...] = field(default=(), compare=False)
    group_id: str = field(default="", compare=False)
    uid: str = field(default="", compare=False)
    at: str = field(default="", compare=False)
    id: int = field(default=0, compare=False)
    memory_id: int = field(default=0, compare=False)

    @property
    def gist(self) -> tuple[object, ...]:
        """What a reader would notice of it. A revision that changes only the rest is no step in the history."""
        return self.text, self.steps, self.state, self.other_id, bool(self.hold), self.waits


class Citation(NamedTuple):
    """An occurrence of a lesson. `is_read` says that the language model has read the event."""

    event_id: int
    chunk: str
    at: str
    session: str
    doubt: Doubt
    is_read: bool


def write(
    store: Store,
    revision: Revision,
    memory_id: int | None = None,
    *,
    cites: Mapping[int, str] | None = None,
    seed: str = "",
) -> int:
    """Append the revision to a lesson or, without an id, start one. Returns the lesson's id, which is its memory's.

    Nothing is appended if the lesson's latest revision is the same. `cites` replaces its citations, and gives each
    event's id with its chunk. The same `seed` gives a new lesson the same uid on every machine.
    """
    memory_id = memory_id or start_from(store, seed or f"{clock.now()} {revision.text}")
    earlier = of(store, [memory_id])[memory_id]
    comparable = [each for each in earlier if revision.waits or not each.waits]
    if revision not in comparable[-1:]:
        at = clock.after(earlier[-1].at if earlier else "")
        uid = _digest(f"{earlier[-1].uid if earlier else ''} {at} {revision.text}")
        insert(store, replace(revision, memory_id=memory_id, at=at, uid=uid, group_id=revision.group_id or uid))
    if cites is not None:
        present = cited(store, memory_id)
        gone = [(memory_id, event_id) for event_id, chunk in present.items() if cites.get(event_id) != chunk]
        store.conn.executemany("DELETE FROM citations WHERE memory_id = ? AND event_id = ?", gone)
        cite(store, memory_id, cites)
    return memory_id


def start(store: Store, uid: str) -> int:
    """Take the id for a new lesson. Its memory is filled in when it is derived."""
    return store.insert("memories", uid=uid, created_at=clock.now())


def start_from(store: Store, seed: str) -> int:
    """Like `start`, with an unused uid. The same seed gives the same one on every machine, so an import knows it."""
    uids = (_digest(f"{number} {seed}") for number in count())
    return start(store, next(uid for uid in uids if not store.value("SELECT 1 FROM memories WHERE uid = ?", [uid])))


def insert(store: Store, revision: Revision) -> None:
    """Store a revision that has its uid and time already."""
    columns = {each.name: getattr(revision, each.name) for each in fields(revision) if each.name != "id"}
    store.insert(
        "lessons", **columns | {"steps": "\n".join(revision.steps), "event_ids": json.dumps(revision.event_ids)}
    )


def cite(store: Store, memory_id: int, chunks: Mapping[int, str]) -> None:
    """Add occurrences, given as each event's id with its chunk."""
    rows = [(memory_id, chunk, event_id) for event_id, chunk in chunks.items()]
    store.conn.executemany("INSERT OR IGNORE INTO citations SELECT ?, id, ? FROM events WHERE id = ?", rows)


def of(store: Store, memory_ids: Iterable[int]) -> dict[int, list[Revision]]:
    """Each lesson's revisions, oldest first."""
    found = defaultdict(list)
    for revision in _load(store, f"memory_id {AMONG}", json.dumps(list(memory_ids))):
        found[revision.memory_id].append(revision)
    return found


def pointing_at(store: Store, memory_id: int) -> list[Revision]:
    """The revisions that merged another lesson into this one, or retired one in its favour."""
    return _load(store, "other_id = ?", memory_id)


def cited(store: Store, memory_id: int) -> dict[int, str]:
    """The events that the lesson itself cites, with their chunks."""
    return dict(store.execute("SELECT event_id, chunk FROM citations WHERE memory_id = ?", [memory_id]))


def citations(store: Store, memory_ids: Iterable[int]) -> dict[int, list[Citation]]:
    """Each lesson's citations, oldest first."""
    found = defaultdict(list)
    for memory_id, *columns in store.execute(
        f"""SELECT memory_id, events.id, chunk, at, name, doubt,
                   EXISTS (SELECT 1 FROM journal_reads WHERE event_id = events.id AND tokens)
            FROM citations JOIN events ON events.id = event_id JOIN sessions ON sessions.id = session_id
            WHERE memory_id {AMONG} ORDER BY at, events.key""",
        [json.dumps(list(memory_ids))],
    ):
        found[memory_id].append(Citation(*columns))
    return found


def citing(store: Store, event_ids: Iterable[int]) -> list[int]:
    """The ids of the lessons that cite any of these events."""
    sql = f"SELECT DISTINCT memory_id FROM citations WHERE event_id {AMONG}"
    return [memory_id for (memory_id,) in store.execute(sql, [json.dumps(list(event_ids))])]


def rewound(store: Store, event_ids: Iterable[int]) -> set[int]:
    """Those of the events that the person has rewound the conversation past."""
    sql = f"SELECT id FROM events WHERE id {AMONG} AND doubt = 'rewound'"
    return {event_id for (event_id,) in store.execute(sql, [json.dumps(list(event_ids))])}


def erase_wording(store: Store, memory_id: int, text: str) -> None:
    """Blank each revision with this text. Only a purge may."""
    sql = "UPDATE lessons SET text = '', cue = '', steps = '', key = NULL, signature = NULL"
    store.execute(f"{sql} WHERE memory_id = ? AND text = ?", [memory_id, text])


def _load(store: Store, where: str, value: object) -> list[Revision]:
    return [_revision(row) for row in store.query(f"SELECT * FROM lessons WHERE {where} ORDER BY at, id", [value])]


def _revision(row: dict[str, Any]) -> Revision:
    row["hold"], row["waits"] = Hold(row["hold"]), Hold(row["waits"])
    row["steps"], row["event_ids"] = tuple(row["steps"].splitlines()), tuple(json.loads(row["event_ids"]))
    return Revision(**row)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()
