"""The offline scribe's working state: its candidates, and the groups that they have joined."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from miner.model import Hold
from miner.store.connection import Store

# Only this many of a key's candidates are looked at, the latest, so that a search does not grow with the store.
LATEST = 60
# Work is handed out in lots of this size, so that hooks and commands can write in between.
LOT = 500
COLUMNS = "event_id, role, candidates.text, summary, hold, features, topic, signature, remedy, reply"
SELECT = f"""SELECT {COLUMNS}, candidates.id, group_id, key, at, name, sessions.project_id FROM candidates
             JOIN events ON events.id = event_id JOIN sessions ON sessions.id = session_id"""


@dataclass(frozen=True, slots=True)
class Candidate:
    """Something that may turn out to be an occurrence of a lesson. schema.sql explains the fields."""

    event_id: int
    role: Literal["rule", "remark", "relapse", "failure"]
    text: str
    summary: str = ""
    hold: Hold = Hold.UNREVIEWED
    features: dict[str, float] = field(default_factory=dict, hash=False)
    topic: str = ""
    signature: str = ""
    remedy: str = ""
    reply: str = ""
    id: int = field(default=0, compare=False)
    group_id: int = field(default=0, compare=False)
    key: str = field(default="", compare=False)
    at: str = field(default="", compare=False)
    session: str = field(default="", compare=False)
    project_id: int = field(default=0, compare=False)


def replace(store: Store, session_id: int, found: Sequence[Candidate]) -> set[int]:
    """Set a session's candidates. Returns the events that have the same ones as before, which stay in their groups."""
    old, new = defaultdict(list), defaultdict(list)
    store.execute(
        """DELETE FROM candidates WHERE id IN (
               SELECT candidates.id FROM sessions JOIN events ON session_id = sessions.id
               JOIN candidates ON event_id = events.id JOIN groups ON groups.id = group_id
               WHERE sessions.id = ? AND groups.project_id != sessions.project_id)""",
        [session_id],
    )
    for candidate in _load(store, "WHERE session_id = ? ORDER BY candidates.id", session_id):
        old[candidate.event_id].append(candidate)
    for candidate in found:
        new[candidate.event_id].append(candidate)
    same = {event_id for event_id in old.keys() & new.keys() if old[event_id] == new[event_id]}
    store.conn.executemany("DELETE FROM candidates WHERE event_id = ?", [(each,) for each in old.keys() - same])
    store.conn.executemany(
        f"INSERT INTO candidates ({COLUMNS.replace('candidates.', '')}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (c.event_id, c.role, c.text, c.summary, c.hold, json.dumps(c.features).encode())
            + (c.topic, c.signature, c.remedy, c.reply)
            for c in found
            if c.event_id not in same
        ],
    )
    return same


def start_over(store: Store) -> None:
    """Drop every candidate, and leave an empty group for each of the offline scribe's lessons to find them again."""
    store.execute("DELETE FROM candidates")
    store.execute(
        """INSERT OR IGNORE INTO groups (memory_id, project_id)
           SELECT memory_id, coalesce((SELECT sessions.project_id FROM citations JOIN events ON events.id = event_id
                                       JOIN sessions ON sessions.id = session_id
                                       WHERE citations.memory_id = lessons.memory_id), project_id)
           FROM (SELECT max(id), * FROM lessons WHERE waits = '' GROUP BY memory_id) AS lessons
           WHERE author IN ('offline', 'retained') AND state IN ('keep', 'withdrawn')"""
    )


def is_due(store: Store) -> bool:
    """Whether a candidate has no group yet, or a group has changed since it was last written."""
    unplaced_sql = "SELECT 1 FROM candidates WHERE group_id IS NULL"
    return bool(store.value(unplaced_sql) or store.value("SELECT 1 FROM groups WHERE changed"))


def unplaced(store: Store, before: str | None) -> list[list[int]]:
    """The ids of the candidates without a group, in lots, in the order in which they were said."""
    sql = "SELECT candidates.id FROM candidates JOIN events ON events.id = event_id WHERE group_id IS NULL"
    rows = store.execute(f"{sql} AND (?1 IS NULL OR at < ?1) ORDER BY at, key, candidates.id", [before])
    ids = [each for (each,) in rows]
    return [ids[start : start + LOT] for start in range(0, len(ids), LOT)]


def get(store: Store, candidate_id: int) -> Candidate | None:
    return next(iter(_load(store, "WHERE candidates.id = ?", candidate_id)), None)


def join(store: Store, candidate: Candidate, group_id: int | None, keys: Iterable[str] = ()) -> int:
    """Move the candidate into a group or a new one, and return its id. Later candidates find it by its `keys`."""
    store.execute("UPDATE groups SET changed = 1 WHERE id IN (?, ?)", [group_id, candidate.group_id])
    group_id = group_id or store.insert("groups", project_id=candidate.project_id)
    store.execute("UPDATE candidates SET group_id = ? WHERE id = ?", [group_id, candidate.id])
    rows = [(candidate.project_id, _hash(key), candidate.at, candidate.id) for key in keys]
    store.conn.executemany("INSERT OR IGNORE INTO candidate_keys VALUES (?, ?, ?, ?)", rows)
    return group_id


def sharing(store: Store, project_id: int, keys: Iterable[str], fewest: int = 1, most: int = 12) -> list[Candidate]:
    """The project's candidates that have the most of these keys, and of equal ones the latest first."""
    sql = "SELECT at, candidate_id FROM candidate_keys WHERE project_id = ? AND hash = ? ORDER BY at DESC LIMIT ?"
    hits = Counter(row for key in keys for row in store.execute(sql, [project_id, _hash(key), max(most, LATEST)]))
    best = sorted(((count, *row) for row, count in hits.items() if count >= fewest), reverse=True)[:most]
    ids = [candidate_id for *_, candidate_id in best]
    found = _load(store, f"WHERE candidates.id IN ({', '.join('?' * len(ids))})", *ids) if ids else []
    return sorted(found, key=lambda each: ids.index(each.id))


def members(store: Store, group_id: int, most: int = -1) -> list[Candidate]:
    """The group's candidates, oldest first: all of them, or those that were stored last."""
    found = _load(store, "WHERE group_id = ? ORDER BY candidates.id DESC LIMIT ?", group_id, most)
    return sorted(found, key=lambda each: (each.at, each.key, each.id))


def citing(store: Store, candidate: Candidate) -> list[tuple[int, str, str]]:
    """Each group whose lesson cites the candidate's event, with the chunk and its text. One that quotes it is first."""
    return store.execute(
        """SELECT groups.id, chunk, (SELECT text FROM lessons WHERE memory_id = groups.memory_id ORDER BY id DESC) AS t
           FROM citations JOIN groups USING (memory_id) WHERE event_id = ? AND project_id = ?
           ORDER BY NOT instr(?, t), memory_id""",
        [candidate.event_id, candidate.project_id, candidate.summary],
    ).fetchall()


def changed_groups(store: Store, most: int = LOT) -> list[tuple[int, int | None]]:
    """The next groups to write, each with the id of its lesson if it has one."""
    return store.execute("SELECT id, memory_id FROM groups WHERE changed ORDER BY id LIMIT ?", [most]).fetchall()


def settle(store: Store, group_id: int, memory_id: int | None) -> None:
    """Note that the group is written. An empty one that has no lesson goes."""
    store.execute("UPDATE groups SET changed = 0, memory_id = ? WHERE id = ?", [memory_id, group_id])
    store.execute(
        """DELETE FROM groups WHERE id = :id AND memory_id IS NULL
           AND NOT EXISTS (SELECT 1 FROM candidates WHERE group_id = :id)""",
        {"id": group_id},
    )


def _load(store: Store, clauses: str, *values: int) -> list[Candidate]:
    rows = store.execute(f"{SELECT} {clauses}", values)
    return [
        Candidate(e, role, text, summary, Hold(hold), msgspec.json.decode(f), *rest)
        for e, role, text, summary, hold, f, *rest in rows
    ]


def _hash(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))
