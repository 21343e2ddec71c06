"""The stored history that a guard is tried on."""

from collections.abc import Iterator
from typing import NamedTuple

from miner.store.connection import Store


class Moment(NamedTuple):
    """A call, a prompt or an interrupt. Of a prompt, `text` is given only if it is a correction."""

    id: int
    session: str
    agent: str
    at: str
    kind: str
    tool: str
    command: str
    paths: str
    outcome: str
    text: str
    is_source: bool


def moments(store: Store, project_id: int | None, memory_id: int) -> Iterator[Moment]:
    """In order, session by session. `is_source` says whether the memory cites the event."""
    rows = store.execute(
        """SELECT events.id, name, agent, at, kind, tool, command, paths, outcome,
                  iif(events.id IN (SELECT event_id FROM triggers WHERE triggers.kind = 'correction'), text, ''),
                  events.id IN (SELECT event_id FROM sources WHERE memory_id = :memory)
           FROM sessions JOIN events ON session_id = sessions.id
           WHERE project_id = coalesce(:project, project_id) AND kind IN ('call', 'prompt', 'interrupt')
           ORDER BY name, at, position""",
        {"project": project_id, "memory": memory_id},
    )
    return map(Moment._make, rows)


def place_of(store: Store, event_id: int) -> tuple[str, int]:
    """The transcript and the line that hold the event."""
    found = store.execute("SELECT path, line FROM places WHERE event_id = ?", [event_id]).fetchone()
    return (found[0], found[1]) if found else ("", 0)
