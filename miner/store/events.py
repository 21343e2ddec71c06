"""The stored conversations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from miner.model import Event, Session
from miner.store.connection import Store
from miner.text import redact
from miner.text.terms import index_text, match_query

COLUMNS = "kind, at, events.text, via, tool, command, paths, outcome, seconds, key, events.id, doubt"
NO_PLANS = "kind NOT IN ('plan', 'tasks')"


@dataclass(frozen=True)
class Hit:
    """An event that a search found, and where it is."""

    event: Event
    project: str
    session: str
    path: str
    line: int


def load_session(store: Store, session_id: int) -> Session:
    """The session as mining reads it. Plans are left out, so that no rule can come from one."""
    project_id, scripted = store.execute(
        "SELECT project_id, scripted FROM sessions WHERE id = ?", [session_id]
    ).fetchone()
    sql = f"SELECT {COLUMNS} FROM events WHERE session_id = ? AND {NO_PLANS} ORDER BY position"
    rows = store.execute(sql, [session_id])
    return Session(session_id, project_id, tuple(map(as_event, rows)), bool(scripted))


def of_session(store: Store, session_id: int) -> list[Event]:
    """All its events, in order."""
    sql = f"SELECT {COLUMNS} FROM events WHERE session_id = ? ORDER BY position"
    return list(map(as_event, store.execute(sql, [session_id])))


def of_subagents(store: Store, session_id: int) -> list[Event]:
    """The calls that the session's subagents made in the same project."""
    rows = store.execute(
        f"""SELECT {COLUMNS} FROM sessions AS main JOIN sessions AS sub USING (agent, name, project_id)
            JOIN events ON session_id = sub.id WHERE main.id = ? AND sub.subagent != '' AND kind = 'call'""",
        [session_id],
    )
    return list(map(as_event, rows))


def exchange(store: Store, event_id: int, before: int = 2, after: int = 3) -> list[Event]:
    """The event among its neighbours, in order."""
    rows = store.execute(
        f"""WITH centre AS (SELECT session_id AS session, position AS middle FROM events WHERE id = :id)
            SELECT {COLUMNS} FROM events WHERE id = :id
               OR id IN (SELECT id FROM events, centre WHERE session_id = session AND position < middle
                         AND {NO_PLANS} ORDER BY position DESC LIMIT :before)
               OR id IN (SELECT id FROM events, centre WHERE session_id = session AND position > middle
                         AND {NO_PLANS} ORDER BY position LIMIT :after)
            ORDER BY position""",
        {"id": event_id, "before": before, "after": after},
    )
    return list(map(as_event, rows))


def search(
    store: Store,
    text: str,
    project_id: int | None = None,
    limit: int = 20,
    is_excluded: Callable[[str], bool] = lambda name: False,
) -> list[Hit]:
    """The events that hold every term of `text` or, failing that, any. Best first. `is_excluded` tests a session."""
    for query in (match_query(text, every=True), match_query(text)):
        ranked = store.execute(
            f"""SELECT {COLUMNS}, projects.name, sessions.name FROM event_index
                JOIN events ON events.id = event_index.rowid JOIN sessions ON sessions.id = session_id
                JOIN projects ON projects.id = project_id
                WHERE event_index MATCH :query AND coalesce(:project, project_id) = project_id
                ORDER BY rank""",
            {"query": query, "project": project_id},
        )
        if rows := list(islice((row for row in ranked if not is_excluded(row[-1])), limit)):
            break
    found = [(as_event(row[:-2]), row[-2], row[-1]) for row in rows]
    return [Hit(event, project, session, *location(store, event.id)) for event, project, session in found]


def last_id(store: Store) -> int:
    return int(store.value("SELECT max(id) FROM events") or 0)


def has_prompt_after(store: Store, event_id: int) -> bool:
    """Whether a prompt was stored after this event, in any session."""
    return bool(store.value("SELECT 1 FROM events WHERE id > ? AND kind = 'prompt'", [event_id]))


def has_follow_up_after(store: Store, event_id: int, reach: int) -> bool:
    """Whether a later event is the reply to a prompt, or comes at most `reach` events after a failure."""
    sql = """SELECT 1 FROM events AS new JOIN events AS earlier ON earlier.session_id = new.session_id
                 AND earlier.position BETWEEN new.position - :reach AND new.position - 1
             WHERE new.id > :id AND (earlier.outcome IN ('failed', 'hidden')
                 OR earlier.kind = 'prompt' AND new.kind = 'reply' AND earlier.position = new.position - 1)"""
    return bool(store.value(sql, {"id": event_id, "reach": reach}))


def location(store: Store, event_id: int) -> tuple[str, int]:
    """The path and line where the event was seen."""
    return store.execute("SELECT path, line FROM places WHERE event_id = ?", [event_id]).fetchone() or ("", 0)


def as_event(row: Sequence[Any]) -> Event:
    """The event in a row of COLUMNS."""
    kind, at, text, via, tool, command, paths, outcome, seconds, key, event_id, doubt = row
    names = tuple(paths.split("\n")) if paths else ()
    return Event(kind, at, text, via, tool, command, names, outcome, seconds, key, event_id, doubt)


def add(store: Store, session_id: int, event: Event, position: int | None = None) -> int:
    """Insert and index a redacted event, by default at the session's end. Call `sessions.touch` afterwards."""
    position = last_position(store, session_id) + 1 if position is None else position
    cursor = store.execute(
        """INSERT INTO events (key, session_id, position, kind, at, text, via, tool, command, paths, outcome, seconds,
                               redactor, doubt) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (event.key, session_id, position, event.kind, event.at, event.text, event.via, event.tool, event.command)
        + ("\n".join(event.paths), event.outcome, event.seconds, redact.VERSION, event.doubt),
    )
    event_id = cursor.lastrowid or 0
    index(store, event_id, event)
    return event_id


def reindex(store: Store) -> None:
    """Build the index anew. It cannot drop single rows, so a deleted event's words stay in it until then."""
    store.execute("INSERT INTO event_index (event_index) VALUES ('delete-all')")
    for event in map(as_event, store.execute(f"SELECT {COLUMNS} FROM events")):
        index(store, event.id, event)


def index(store: Store, event_id: int, event: Event) -> None:
    """A call is indexed once, when it has its result."""
    text = f"{event.command}\n{event.text}" if event.outcome else event.text
    if len(text) > 1 and event.kind != "tasks":
        store.execute("INSERT INTO event_index (rowid, text) VALUES (?, ?)", [event_id, index_text(text)])


def last_position(store: Store, session_id: int) -> int:
    return int(store.value("SELECT max(position) FROM events WHERE session_id = ?", [session_id]) or 0)
