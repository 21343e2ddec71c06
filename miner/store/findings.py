"""What mining derives from the events on the way to memories: triggers and verdicts."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from miner.model import Trigger, Verdict
from miner.store import candidates
from miner.store.candidates import Candidate
from miner.store.connection import Store

OF_SESSION = "event_id IN (SELECT id FROM events WHERE session_id = ?)"


def changed_sessions(store: Store) -> list[tuple[int, int]]:
    """Return each changed session's id and change counter. The pair is called its mark."""
    return store.execute("SELECT id, changed FROM sessions WHERE changed ORDER BY started_at, id").fetchall()


def mark_all_sessions(store: Store) -> None:
    store.execute("UPDATE sessions SET changed = changed + 1")


def save_session(
    store: Store,
    mark: tuple[int, int],
    triggers: Sequence[Trigger],
    found: Sequence[Candidate],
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
    same = candidates.replace(store, mark[0], found)
    save_verdicts(store, "offline", [verdict for verdict in skipped if verdict.event_id not in same])
    store.execute(
        f"""DELETE FROM triggers WHERE kind = 'repeat' AND {OF_SESSION}
            AND NOT EXISTS (SELECT 1 FROM candidates WHERE event_id = triggers.event_id)""",
        session,
    )
    return len(new)


def save_outcome(store: Store, candidate: Candidate, verdict: Verdict, sittings: int) -> bool:
    """Record what became of a candidate, and in how many sittings it was repeated. Returns whether it is newly so.

    An event with several candidates is stored if one is, and a repeat if one is.
    """
    event = [candidate.event_id]
    sql = "UPDATE candidates SET stored = ?, sittings = ? WHERE id = ?"
    store.execute(sql, [verdict.stored, sittings, candidate.id])
    sql = "SELECT max(stored), max(sittings), min(id) FROM candidates WHERE event_id = ?"
    is_stored, times, first = store.execute(sql, event).fetchone()
    if verdict.stored or (not is_stored and (candidate.id == first or _is_stored(store, candidate.event_id))):
        save_verdicts(store, "offline", [verdict])
    was_a_repeat = store.execute("DELETE FROM triggers WHERE kind = 'repeat' AND event_id = ?", event).rowcount
    if times > 1:
        _add_triggers(store, [Trigger(candidate.event_id, "repeat", 1 - 1 / times, f"asked in {times} sessions")])
    return times > 1 and not was_a_repeat


def _is_stored(store: Store, event_id: int) -> bool:
    sql = "SELECT verdict = 'STORE' FROM verdicts WHERE event_id = ? AND scribe = 'offline'"
    return bool(store.value(sql, [event_id]))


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
