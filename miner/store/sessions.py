"""Sessions: one conversation of one agent, whichever files hold it. It has a row for each project that it worked in."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from miner.store.connection import Store

NAMED = "agent = ? AND name = ? AND subagent = ?"
# The keys of events that are known only from the copy in a fork start with this.
COPY_PREFIX = "copy-"


class Heading(NamedTuple):
    id: int
    agent: str
    name: str
    project_id: int
    ended_at: str


def latest(store: Store, project_id: int | None, start_of_name: str, most: int) -> list[Heading]:
    """The sessions that were active last, without subagents."""
    rows = store.execute(
        """SELECT id, agent, name, project_id, ended_at FROM sessions WHERE subagent = '' AND ended_at != ''
           AND project_id = coalesce(?1, project_id) AND substr(name, 1, length(?2)) = ?2
           ORDER BY ended_at DESC, id DESC LIMIT ?3""",
        [project_id, start_of_name, most],
    )
    return list(map(Heading._make, rows))


def first_project(store: Store, agent: str, name: str, subagent: str) -> int | None:
    """The project in which a stored session began."""
    sql = f"SELECT project_id FROM sessions WHERE {NAMED} ORDER BY part LIMIT 1"
    project_id: int | None = store.value(sql, [agent, name, subagent])
    return project_id


def latest_project(store: Store, agent: str, name: str, subagent: str) -> int | None:
    """The project of a stored session's latest event."""
    sql = f"SELECT project_id FROM sessions WHERE {NAMED} ORDER BY ended_at DESC, part DESC LIMIT 1"
    project_id: int | None = store.value(sql, [agent, name, subagent])
    return project_id


def rows_of(store: Store, agent: str, name: str, subagent: str) -> set[int]:
    return {row_id for (row_id,) in store.execute(f"SELECT id FROM sessions WHERE {NAMED}", [agent, name, subagent])}


def ensure(store: Store, agent: str, name: str, subagent: str, project_id: int, scripted: bool = False) -> int:
    """The id of the session's row in this project. A new one has no times until `touch` is called on it."""
    rows = store.execute(f"SELECT project_id, id, part FROM sessions WHERE {NAMED}", [agent, name, subagent]).fetchall()
    return next((row_id for project, row_id, _ in rows if project == project_id), None) or store.insert(
        "sessions",
        agent=agent,
        name=name,
        subagent=subagent,
        part=max((part + 1 for _, _, part in rows), default=0),
        project_id=project_id,
        scripted=scripted,
        started_at="",
        ended_at="",
    )


def note_folders(store: Store, session_id: int, paths: Iterable[str]) -> None:
    store.conn.executemany("INSERT OR IGNORE INTO workplaces VALUES (?, ?)", [(session_id, path) for path in paths])


def parts(store: Store, heading: Heading) -> list[int]:
    """The ids of the session's rows, one for each project that it worked in."""
    return sorted(rows_of(store, heading.agent, heading.name, ""))


def touch(store: Store, session_id: int) -> None:
    """Note that the session's events changed, so that mining looks at it again."""
    store.execute(
        """UPDATE sessions SET changed = changed + 1, (started_at, ended_at) =
               (SELECT coalesce(min(at), ''), coalesce(max(at), '') FROM events WHERE session_id = :id)
           WHERE id = :id""",
        {"id": session_id},
    )


def drop_if_empty(store: Store, session_id: int) -> None:
    """Delete a row without events, such as that of a file which only repeats another session."""
    store.execute(
        "DELETE FROM sessions WHERE id = :id AND NOT EXISTS (SELECT 1 FROM events WHERE session_id = :id)",
        {"id": session_id},
    )


def started_at(store: Store, session_id: int) -> str:
    return str(store.value("SELECT started_at FROM sessions WHERE id = ?", [session_id]) or "")


def exists(store: Store, name: str) -> bool:
    return bool(store.value("SELECT 1 FROM sessions WHERE name = ?", [name]))


def has_own_events(store: Store, agent: str, name: str, subagent: str) -> bool:
    """Whether the session was read from its own transcript, and not only from a fork's copy."""
    sql = f"SELECT 1 FROM sessions JOIN events ON session_id = sessions.id WHERE {NAMED} AND key NOT LIKE ?"
    return bool(store.value(sql, [agent, name, subagent, f"{COPY_PREFIX}%"]))


def exclude(store: Store, name: str) -> None:
    store.execute("INSERT OR IGNORE INTO excluded_sessions VALUES (?)", [_digest(name)])


def is_excluded(store: Store, name: str) -> bool:
    return bool(store.value("SELECT 1 FROM excluded_sessions WHERE digest = ?", [_digest(name)]))


def _digest(name: str) -> str:
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=12).hexdigest()
