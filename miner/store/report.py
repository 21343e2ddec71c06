"""The counts behind the report. Each query takes one project's id, or None for all."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from miner.clients.hook_event import EDITING_TOOLS
from miner.store.connection import Store

IN_PROJECT = "sessions.project_id = coalesce(:project, sessions.project_id)"


class FailedCall(NamedTuple):
    session: str
    tool: str
    command: str
    output: str
    seconds: float
    then_edited: bool  # the agent edited a file before it used this tool again


def sessions(store: Store, project_id: int | None) -> list[tuple[int, str, str]]:
    """The project, start and end of each session. A subagent's is part of its parent's."""
    query = f"SELECT project_id, started_at, ended_at FROM sessions WHERE subagent = '' AND {IN_PROJECT}"
    return store.execute(query, {"project": project_id}).fetchall()


def count_sessions(store: Store, project_id: int | None) -> int:
    """A session that worked in several projects counts once."""
    query = f"SELECT count(DISTINCT agent || name) FROM sessions WHERE subagent = '' AND {IN_PROJECT}"
    return int(store.value(query, {"project": project_id}))


def occurrences(store: Store, project_id: int | None) -> dict[int, list[tuple[str, str]]]:
    """For each memory, the time and session of each of its sources, in order."""
    found = defaultdict(list)
    for memory_id, at, session in store.execute(
        f"""SELECT memory_id, at, name FROM sources JOIN events ON events.id = event_id
            JOIN sessions ON sessions.id = session_id WHERE {IN_PROJECT} ORDER BY at""",
        {"project": project_id},
    ):
        found[memory_id].append((at, session))
    return found


def recalled(store: Store, project_id: int | None) -> dict[int, dict[str, str]]:
    """For each memory, the sessions in which it was stated, each with the first time."""
    found: dict[int, dict[str, str]] = defaultdict(dict)
    for memory_id, session, at in store.execute(
        """SELECT memory_id, session, min(at) FROM recalls
           WHERE :project IS NULL OR project_id = :project GROUP BY memory_id, session""",
        {"project": project_id},
    ):
        found[memory_id][session] = at
    return found


def weeks(store: Store, project_id: int | None) -> list[tuple[str, int, int]]:
    """Each week's Monday, with its prompts and the corrections among them."""
    return store.execute(
        f"""SELECT date(at, '-6 days', 'weekday 1') AS monday, count(*), count(triggers.event_id)
            FROM sessions JOIN events ON session_id = sessions.id
            LEFT JOIN triggers ON triggers.event_id = events.id AND triggers.kind = 'correction'
            WHERE events.kind = 'prompt' AND {IN_PROJECT} GROUP BY monday HAVING monday NOTNULL ORDER BY monday""",
        {"project": project_id},
    ).fetchall()


def failures(store: Store, project_id: int | None) -> Iterator[FailedCall]:
    """Each failed call, with the seconds from its start to the tool's next use.

    If the person spoke first, or nothing followed, the seconds are the call's own.
    """
    rows = store.execute(
        f"""SELECT name, tool, command, text, max(seconds, coalesce((
                SELECT CASE WHEN next.kind = 'call' THEN (julianday(next.at) - julianday(events.at)) * 86400 END
                FROM events AS next WHERE next.session_id = events.session_id AND next.position > events.position
                AND (next.kind IN ('prompt', 'interrupt') OR next.tool = events.tool) ORDER BY next.position LIMIT 1
            ), 0)), (
                SELECT next.kind = 'call' AND next.tool != events.tool FROM events AS next
                WHERE next.session_id = events.session_id AND next.position > events.position
                AND (next.kind = 'prompt' OR next.tool = events.tool OR next.tool IN {EDITING_TOOLS})
                ORDER BY next.position LIMIT 1
            )
            FROM sessions JOIN events ON session_id = sessions.id
            WHERE outcome IN ('failed', 'hidden') AND {IN_PROJECT} ORDER BY at""",
        {"project": project_id},
    )
    return (FailedCall._make([*row[:-1], bool(row[-1])]) for row in rows)
