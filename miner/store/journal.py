"""Which events the language model has read, and which it has yet to read."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from miner.store.connection import Store
from miner.system.clock import END_OF_TIME

READABLE = "(events.kind = 'prompt' OR outcome IN ('failed', 'hidden'))"
UNREAD = f"{READABLE} AND events.id NOT IN (SELECT event_id FROM journal_reads)"


class Backlog(NamedTuple):
    """A project's unread prompts and failures. It is `urgent` if a correction or a strong reaction is among them."""

    project_id: int
    sessions: int
    events: int
    oldest: str
    urgent: bool


def backlogs(store: Store, quiet_since: str = END_OF_TIME) -> list[Backlog]:
    """Return each project's backlog, the most recently used first.

    Sessions that went on after `quiet_since` are left out.
    """
    rows = store.execute(
        f"""SELECT project_id, count(DISTINCT name), count(*), min(at),
                   max(events.id IN (SELECT event_id FROM triggers WHERE kind IN ('correction', 'reaction')))
            FROM sessions JOIN events ON session_id = sessions.id WHERE {UNREAD} AND ended_at <= ?
            GROUP BY project_id
            ORDER BY (SELECT max(ended_at) FROM sessions AS other WHERE other.project_id = sessions.project_id) DESC""",
        [quiet_since],
    )
    return [Backlog(*row) for row in rows]


def unread(store: Store, project_id: int, quiet_since: str = END_OF_TIME) -> dict[tuple[int, str], set[int]]:
    """Under each session's id and name, oldest first, the ids of its unread prompts and failures."""
    rows = store.execute(
        f"""SELECT sessions.id, name, json_group_array(events.id) FROM sessions JOIN events ON session_id = sessions.id
            WHERE project_id = ? AND ended_at <= ? AND {UNREAD} GROUP BY sessions.id ORDER BY min(at), sessions.id""",
        [project_id, quiet_since],
    )
    return {(session_id, name): set(json.loads(ids)) for session_id, name, ids in rows}


def tokens_sent(store: Store, session_id: int) -> int:
    sql = "SELECT total(tokens) FROM journal_reads JOIN events ON id = event_id WHERE session_id = ?"
    return int(store.value(sql, [session_id]))


def sessions_read(store: Store) -> int:
    return int(
        store.value(
            """SELECT count(DISTINCT name) FROM journal_reads JOIN events ON events.id = event_id
               JOIN sessions ON sessions.id = session_id WHERE tokens"""
        )
    )


def mark_read(store: Store, tokens: Mapping[int, int]) -> None:
    """Record each event with the tokens that it took, or with 0 if it was passed over. Call it in a transaction."""
    sql = "INSERT OR IGNORE INTO journal_reads SELECT id, ? FROM events WHERE id = ?"
    store.conn.executemany(sql, [(count, event_id) for event_id, count in tokens.items()])


def mark_unread(store: Store, event_ids: Iterable[int]) -> None:
    """Let the model read these events again. Call it in a transaction."""
    store.conn.executemany("DELETE FROM journal_reads WHERE event_id = ?", [(event_id,) for event_id in event_ids])


def all_exist(store: Store, event_keys: Mapping[int, str]) -> bool:
    """Whether these events are still stored under these ids. A purge or a restore may have taken some."""
    sql = "SELECT id, key FROM events WHERE id IN (SELECT value FROM json_each(?))"
    return dict(store.execute(sql, [json.dumps(list(event_keys))])) == event_keys


def trigger_kinds(store: Store, event_ids: Iterable[int]) -> dict[int, list[str]]:
    rows = store.execute(
        """SELECT event_id, group_concat(kind) FROM triggers WHERE event_id IN (SELECT value FROM json_each(?))
           GROUP BY event_id""",
        [json.dumps(list(event_ids))],
    )
    return {event_id: sorted(kinds.split(",")) for event_id, kinds in rows}


def naming(store: Store, project_id: int, name: str) -> Iterator[tuple[str, str]]:
    """The kind and text of the project's prompts that hold this name, and of its calls that worked with it."""
    return store.execute(
        """SELECT kind, text FROM sessions JOIN events ON session_id = sessions.id WHERE project_id = :project
           AND (kind = 'prompt' AND doubt = '' AND instr(lower(text), lower(:name))
                OR outcome = 'ok' AND instr(command || ' ' || paths, :name))""",
        {"project": project_id, "name": name.removeprefix("./").removeprefix("~").rstrip("/")},
    )
