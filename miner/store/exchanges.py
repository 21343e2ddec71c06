"""Past exchanges: a prompt with all that the agent said and did until the next one.

They are not stored as such. An exchange goes by the id of its first event.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from miner.clients.hook_event import EDITING_TOOLS
from miner.model import Event
from miner.store import events
from miner.store.connection import Store
from miner.store.memories import LARGEST_ID

# The first event of the exchange that the event `found` belongs to. A subagent's session has no prompt.
FIRST_EVENT = """coalesce(
    (SELECT id FROM events WHERE session_id = found.session_id AND position <= found.position AND kind = 'prompt'
     ORDER BY position DESC LIMIT 1),
    (SELECT id FROM events WHERE session_id = found.session_id ORDER BY position LIMIT 1))"""
IN_PROJECT = "(:project IS NULL OR found.session_id IN (SELECT id FROM sessions WHERE project_id = :project))"


@dataclass(frozen=True)
class Exchange:
    """A prompt and the events up to the next one. `path` and `line` say where it starts in a transcript."""

    events: tuple[Event, ...]
    project: str
    project_id: int
    session_id: str
    path: str
    line: int

    @property
    def id(self) -> str:
        """The prefix keeps it from being taken for a memory's id."""
        return f"x:{self.events[0].id}"

    @property
    def timestamp(self) -> str:
        return self.events[0].at

    @property
    def prompt(self) -> str:
        return self.events[0].text if self.events[0].kind == "prompt" else ""

    @property
    def replies(self) -> list[str]:
        """What the agent said, with the plans that the person accepted."""
        return [event.text for event in self.events if event.kind in ("reply", "plan")]


def load(store: Store, event_id: int) -> Exchange | None:
    """Return the exchange that holds this event."""
    if event_id > LARGEST_ID or not (
        first := store.value(f"SELECT {FIRST_EVENT} FROM events AS found WHERE id = ?", [event_id])
    ):
        return None
    session_id, position, *where = store.execute(
        """SELECT session_id, position, projects.name, project_id, sessions.name FROM events
           JOIN sessions ON sessions.id = session_id JOIN projects ON projects.id = project_id WHERE events.id = ?""",
        [first],
    ).fetchone()
    rows = store.execute(
        f"""SELECT {events.COLUMNS} FROM events WHERE session_id = :session AND position >= :start
            AND position < coalesce((SELECT min(position) FROM events
                                     WHERE session_id = :session AND position > :start AND kind = 'prompt'), 1e18)
            ORDER BY position""",
        {"session": session_id, "start": position},
    )
    project, project_id, session = where
    return Exchange(tuple(map(events.as_event, rows)), project, project_id, session, *events.location(store, first))


def following(store: Store, exchange: Exchange, most: int) -> list[int]:
    """Return the first events of the next exchanges in the same session."""
    rows = store.execute(
        """SELECT later.id FROM events AS first JOIN events AS later USING (session_id)
           WHERE first.id = ? AND later.position > first.position AND later.kind = 'prompt'
           ORDER BY later.position LIMIT ?""",
        [exchange.events[0].id, min(most, LARGEST_ID)],
    )
    return [first for (first,) in rows]


def matching(store: Store, query: str, project_id: int | None, most_events: int) -> list[int]:
    """Return the first events of the exchanges whose prompts, replies and plans best match a full-text query."""
    rows = store.execute(
        f"""SELECT {FIRST_EVENT} FROM (
                SELECT session_id, position, rank FROM event_index JOIN events AS found ON found.id = event_index.rowid
                WHERE event_index MATCH :query AND kind IN ('prompt', 'reply', 'plan') AND {IN_PROJECT}
                ORDER BY rank LIMIT :most) AS found ORDER BY rank""",
        {"query": query, "project": project_id, "most": most_events},
    )
    return list(dict.fromkeys(first for (first,) in rows))


def concerning(store: Store, query: str, file: str, project_id: int | None) -> list[int]:
    """Return the first events of the exchanges that match the query or changed the file, newest first.

    Those that match only in a command or its output come last.
    """
    rows = store.execute(
        f"""SELECT {FIRST_EVENT} AS first FROM events AS found
            WHERE {IN_PROJECT} AND (id IN (SELECT rowid FROM event_index WHERE event_index MATCH :query)
                OR tool IN {EDITING_TOOLS} AND instr(lower(paths), lower(:file)))
            GROUP BY first ORDER BY min(command != ''), max(at) DESC""",
        {"query": query, "file": file, "project": project_id},
    )
    return [first for (first,) in rows]


def shares_matching(store: Store, terms: Iterable[str]) -> dict[str, float]:
    """Return the share of the indexed events that hold each term."""
    indexed = max(store.value("SELECT count(*) FROM event_index_docsize"), 1)
    count = "SELECT count(*) FROM event_index WHERE event_index MATCH ?"
    return {term: store.value(count, [f'"{term}"']) / indexed for term in terms}
