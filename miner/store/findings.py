"""What mining derives from the events on the way to memories: triggers, candidates and verdicts."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from miner.model import Candidate, Trigger, Verdict
from miner.store.connection import Store

OF_SESSION = "event_id IN (SELECT id FROM events WHERE session_id = ?)"
CANDIDATE = "event_id, candidates.text, features, summary, held_because, topic, signature, remedy"


def changed_sessions(store: Store) -> list[tuple[int, int]]:
    """Return each changed session's id and change counter. The pair is called its mark."""
    return store.execute("SELECT id, changed FROM sessions WHERE changed ORDER BY started_at, id").fetchall()


def mark_all_sessions(store: Store) -> None:
    store.execute("UPDATE sessions SET changed = changed + 1")
    mark_all_projects(store)


def mark_all_projects(store: Store) -> None:
    store.execute("UPDATE projects SET changed = changed + 1")


def drop_candidates(store: Store) -> None:
    store.execute("DELETE FROM candidates")


def changed_projects(store: Store) -> list[tuple[int, int]]:
    return store.execute("SELECT id, changed FROM projects WHERE changed").fetchall()


def clear_projects(store: Store, marks: Sequence[tuple[int, int]]) -> None:
    """Mark the projects as mined, except any that changed again since its mark was read."""
    store.conn.executemany("UPDATE projects SET changed = 0 WHERE id = ? AND changed = ?", marks)


def save_session(
    store: Store,
    mark: tuple[int, int],
    triggers: Sequence[Trigger],
    candidates: Sequence[Candidate],
    skipped: Sequence[Verdict],
) -> int:
    """Replace what was derived from a session, unless it changed again. Returns how many triggers are new."""
    if not store.execute("UPDATE sessions SET changed = 0 WHERE id = ? AND changed = ?", mark).rowcount:
        return 0
    session = mark[:1]
    known = store.execute(
        f"DELETE FROM triggers WHERE kind != 'repeat' AND {OF_SESSION} RETURNING event_id, kind", session
    )
    new = {(trigger.event_id, trigger.kind) for trigger in triggers}.difference(known)
    _add_triggers(store, triggers)
    save_verdicts(store, "offline", skipped)
    rows = [
        (c.event_id, rank, c.text, c.features, c.summary, c.held_because, c.topic, c.signature, c.remedy)
        for rank, c in enumerate(candidates)
    ]
    if set(store.execute(f"SELECT * FROM candidates WHERE {OF_SESSION}", session)) != set(rows):
        store.execute(f"DELETE FROM candidates WHERE {OF_SESSION}", session)
        store.conn.executemany("INSERT INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        store.execute(
            "UPDATE projects SET changed = changed + 1 WHERE id = (SELECT project_id FROM sessions WHERE id = ?)",
            session,
        )
    return len(new)


def candidates(store: Store) -> list[Candidate]:
    """Return all candidates, in an order that does not depend on when they were read."""
    rows = store.execute(
        f"""SELECT {CANDIDATE}, key, at, name, project_id FROM candidates JOIN events ON events.id = event_id
            JOIN sessions ON sessions.id = session_id ORDER BY at, key, rank"""
    )
    shared: dict[Any, Any] = {}  # sessions, keys and texts recur, and one copy of each is enough
    return [Candidate(*(shared.setdefault(value, value) for value in row)) for row in rows]


def save_repeats(store: Store, repeats: Iterable[Trigger]) -> int:
    """Replace all repeat triggers. Returns how many are new."""
    known = dict(store.execute("SELECT event_id, reason FROM triggers WHERE kind = 'repeat'"))
    wanted = {trigger.event_id: trigger for trigger in sorted(repeats, key=lambda trigger: trigger.score)}
    gone = [(event_id,) for event_id in known.keys() - wanted.keys()]
    store.conn.executemany("DELETE FROM triggers WHERE kind = 'repeat' AND event_id = ?", gone)
    _add_triggers(store, [trigger for trigger in wanted.values() if known.get(trigger.event_id) != trigger.reason])
    return len(wanted.keys() - known.keys())


def save_verdicts(store: Store, scribe: Literal["offline", "model"], verdicts: Iterable[Verdict]) -> None:
    store.conn.executemany(
        """INSERT INTO verdicts SELECT id, ?, ?, ?, ? FROM events WHERE id = ?
           ON CONFLICT DO UPDATE SET (verdict, tier, reason) = (excluded.verdict, excluded.tier, excluded.reason)
           WHERE (verdict, tier, reason) != (excluded.verdict, excluded.tier, excluded.reason)""",
        [(scribe, "STORE" if v.stored else "SKIP", v.tier, v.reason, v.event_id) for v in verdicts],
    )


def verdicts(store: Store, event_id: int) -> list[dict[str, Any]]:
    sql = "SELECT scribe, verdict, tier, reason FROM verdicts WHERE event_id = ? ORDER BY scribe DESC"
    return list(store.query(sql, [event_id]))


def outcomes(store: Store) -> dict[str, int]:
    """How many prompts and failures each tier dropped, and under "stored" how many became a source."""
    return dict(
        store.execute(
            """SELECT outcome, count(*) FROM (
                   SELECT CASE WHEN max(verdict) = 'STORE' THEN 'stored' ELSE max(iif(scribe = 'offline', tier, '')) END
                   AS outcome FROM verdicts GROUP BY event_id) GROUP BY outcome"""
        )
    )


def triggers(
    store: Store, *, kind: str | None = None, project_id: int | None = None, event_id: int | None = None
) -> list[dict[str, Any]]:
    """Return the triggers with their paths and lines, oldest first. `id` is the event's, so several may share it."""
    return list(
        store.query(
            """SELECT events.id, triggers.kind, round(score, 2) AS score, reason,
                      coalesce((SELECT path FROM places WHERE event_id = events.id), '') AS path,
                      coalesce((SELECT line FROM places WHERE event_id = events.id), 0) AS line,
                      sessions.name AS session_id, at AS timestamp, projects.name AS project,
                      substr(iif(events.kind = 'call', iif(command = '', tool, command), text), 1, 200) AS text
               FROM triggers JOIN events ON events.id = event_id JOIN sessions ON sessions.id = events.session_id
               JOIN projects ON projects.id = project_id
               WHERE triggers.kind = coalesce(?, triggers.kind) AND project_id = coalesce(?, project_id)
                 AND events.id = coalesce(?, events.id) ORDER BY at, key, triggers.kind""",
            [kind, project_id, event_id],
        )
    )


def project_of_event(store: Store, event_id: int) -> int:
    sql = "SELECT project_id FROM events JOIN sessions ON sessions.id = session_id WHERE events.id = ?"
    return int(store.value(sql, [event_id]))


def events_at(store: Store, path: str, line: int) -> list[int]:
    sql = "SELECT event_id FROM sightings JOIN files ON files.id = file_id WHERE path = ? AND line = ? ORDER BY 1"
    return [event_id for (event_id,) in store.execute(sql, [path, line])]


def _add_triggers(store: Store, found: Iterable[Trigger]) -> None:
    store.conn.executemany(
        "INSERT OR REPLACE INTO triggers SELECT id, ?, ?, ? FROM events WHERE id = ?",
        [(trigger.kind, round(float(trigger.score), 3), trigger.reason, trigger.event_id) for trigger in found],
    )
