"""The counts behind the report. Each query takes one project's id, or None for all."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from miner.clients.hook_event import EDITING_TOOLS
from miner.store.connection import Store
from miner.store.journal import UNREAD

IN_PROJECT = "sessions.project_id = coalesce(:project, sessions.project_id)"


class FailedCall(NamedTuple):
    session: str
    tool: str
    command: str
    output: str
    seconds: float
    then_edited: bool  # the agent edited a file before it used this tool again


class Span(NamedTuple):
    project_id: int
    name: str
    start: str
    end: str
    is_unread: bool  # the language model has yet to read a prompt of it


class Occurrence(NamedTuple):
    event_id: int
    at: str
    session: str
    told_at: str | None  # when that agent had first been told the memory, if that was before
    told_at_start: bool


def sessions(store: Store, project_id: int | None) -> list[Span]:
    """A subagent's session is part of its parent's."""
    query = f"""SELECT project_id, name, started_at, ended_at,
                       EXISTS (SELECT 1 FROM events WHERE session_id = sessions.id AND kind = 'prompt' AND {UNREAD})
                FROM sessions WHERE subagent = '' AND {IN_PROJECT}"""
    return list(map(Span._make, store.execute(query, {"project": project_id})))


def count_sessions(store: Store, project_id: int | None) -> int:
    """A session that worked in several projects counts once."""
    query = f"SELECT count(DISTINCT agent || name) FROM sessions WHERE subagent = '' AND {IN_PROJECT}"
    return int(store.value(query, {"project": project_id}))


def occurrences(store: Store, project_id: int | None) -> dict[int, list[Occurrence]]:
    """For each memory, its sources in order.

    A recall that a prompt set off counts only from the agent's next step, or the prompt would be its own relapse.
    """
    found = defaultdict(list)
    for memory_id, *fields in store.execute(
        f"""SELECT sources.memory_id, events.id, events.at, name, min(recalls.at), total(recalls.kind = 'start') > 0
            FROM sources JOIN events ON events.id = event_id JOIN sessions ON sessions.id = session_id
            LEFT JOIN recalls ON recalls.memory_id = sources.memory_id AND session = name AND recalls.at <= events.at
                AND recalls.subagent = sessions.subagent AND (recalls.kind != 'prompt' OR EXISTS (
                    SELECT 1 FROM events AS step WHERE step.session_id = sessions.id AND step.kind != 'prompt'
                    AND step.position <= events.position AND step.at >= recalls.at))
            WHERE {IN_PROJECT} GROUP BY sources.memory_id, events.id ORDER BY events.at""",
        {"project": project_id},
    ):
        found[memory_id].append(Occurrence(*fields))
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


def corrections(store: Store, project_id: int) -> list[tuple[int, str, str]]:
    """The id, time and text of the project's corrections and stated rules that are the person's standing words."""
    return store.execute(
        """SELECT events.id, at, text FROM sessions JOIN events ON session_id = sessions.id
           WHERE project_id = ? AND events.kind = 'prompt' AND doubt = '' AND events.id IN (
               SELECT event_id FROM triggers WHERE kind IN ('correction', 'instruction')) ORDER BY at""",
        [project_id],
    ).fetchall()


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
