"""The rows that an export reads and an import writes. Call the writing functions in a transaction."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from miner.model import Event
from miner.store import events, files, sessions
from miner.store.connection import Store

Row = dict[str, Any]

# A withdrawn lesson is only the trace of earlier mining. A merged one can be brought back, so it is exported.
EXPORTED = "('active', 'superseded', 'archived', 'forgotten', 'merged')"
PROJECT_NAME = "(SELECT name FROM projects WHERE projects.id = project_id) AS project"
ATTACHED = {
    "entities": "SELECT memory_id, kind, name FROM links JOIN entities ON id = entity_id ORDER BY kind, name",
    "sources": f"""
        SELECT memory_id, coalesce((SELECT path FROM places WHERE event_id = events.id), '') AS path,
               coalesce((SELECT line FROM places WHERE event_id = events.id), 0) AS line, name AS session_id,
               at AS timestamp, chunk, key AS event_key, agent, subagent, {PROJECT_NAME}, kind, text, via, tool,
               command, paths, outcome, seconds
        FROM citations JOIN events ON events.id = event_id JOIN sessions ON sessions.id = events.session_id
        ORDER BY at, key""",
    "recalls": f"SELECT *, {PROJECT_NAME} FROM recalls ORDER BY at, session, subagent",
    "guards": "SELECT * FROM guards",
    # Guard acts are left out, since an import must not switch a guard on. A recall's vote is exported with it.
    "acts": f"""
        SELECT *, {PROJECT_NAME}, (SELECT name FROM projects WHERE projects.id = scope_id) AS scope,
               (SELECT uid FROM memories WHERE memories.id = other_id) AS other
        FROM acts WHERE kind NOT IN ('guard_on', 'guard_off', 'recall_vote') ORDER BY at, uid""",
    # No other machine's offline scribe could keep this one's lessons current, so there they are imports.
    "revisions": f"""
        SELECT memory_id, uid, group_id, at, iif(author IN ('offline', 'retained'), 'import', author) AS author, state,
               text, hold, waits, kind, trigger, {PROJECT_NAME}, probability, key, signature, moment, cue, steps,
               said_at, (SELECT uid FROM memories WHERE memories.id = other_id) AS other,
               (SELECT json_group_array(events.key) FROM json_each(event_ids) AS cited
                JOIN events ON events.id = cited.value) AS events
        FROM lessons ORDER BY at, id""",
}


def memory_rows(store: Store) -> Iterator[Row]:
    """Each memory with all that is attached to it, in an order that does not depend on ids."""
    attached: dict[tuple[str, int], list[Row]] = defaultdict(list)
    for name, query in ATTACHED.items():
        for row in store.query(query):
            attached[name, row["memory_id"]].append(row)
    for row in store.query(
        f"""SELECT *, {PROJECT_NAME}, (SELECT uid FROM memories WHERE id = ours.superseded_by) AS successor
            FROM memories AS ours WHERE status IN {EXPORTED} ORDER BY first_seen, summary, project"""
    ):
        row |= {name: attached[name, row["id"]] for name in ATTACHED}
        for revision in row["revisions"]:
            revision["events"] = json.loads(revision["events"])
        for column in ("moment", "scribe"):  # its revisions hold these
            del row[column]
        yield row | {"guard": next(iter(row["guards"]), None), "superseded_by": row["successor"]}


def project_rows(store: Store) -> list[Row]:
    """Each project with its folders. Worktrees are left out, since they say nothing on another machine."""
    folders = defaultdict(list)
    for row in store.query(f"SELECT *, {PROJECT_NAME} FROM folders WHERE kind != 'worktree' ORDER BY project, path"):
        folders[row["project"]].append(row)
    return [{"project": name, "folders": rows} for name, rows in folders.items()]


def note_rows(store: Store) -> list[Row]:
    rows = store.query(
        f"""SELECT *, {PROJECT_NAME}, (SELECT json_group_array(uid) FROM note_parts JOIN memories ON id = memory_id
                                       WHERE note_id = notes.id) AS parts
            FROM notes ORDER BY project, path"""
    )
    return [row | {"parts": sorted(json.loads(row["parts"]))} for row in rows]


def id_by_uid(store: Store, uid: str) -> int | None:
    memory_id: int | None = store.value("SELECT id FROM memories WHERE uid = ?", [uid])
    return memory_id


def exported_ids(store: Store) -> set[int]:
    return {memory_id for (memory_id,) in store.execute(f"SELECT id FROM memories WHERE status IN {EXPORTED}")}


def citing(store: Store, event_keys: list[str]) -> Counter[int]:
    """How many of these events each memory cites."""
    rows = store.execute(
        f"""SELECT memory_id FROM events JOIN citations ON event_id = events.id JOIN memories ON memories.id = memory_id
            WHERE events.key IN (SELECT value FROM json_each(?)) AND status IN {EXPORTED}""",
        [json.dumps(event_keys)],
    )
    return Counter(memory_id for (memory_id,) in rows)


def add_folder(store: Store, project_id: int, path: str, kind: str, remote: str) -> None:
    query = "INSERT OR IGNORE INTO folders (path, project_id, kind, remote) VALUES (?, ?, ?, ?)"
    store.execute(query, [path, project_id, kind, remote])


def ensure_event(store: Store, event: Event, session: tuple[str, str, str, int], path: str, line: int) -> int:
    """The event's id. `session` is its agent, name, subagent and project."""
    if known := store.value("SELECT id FROM events WHERE key = ?", [event.key]):
        return int(known)
    session_id = sessions.ensure(store, *session)
    changed = store.value("SELECT changed * (started_at != '') FROM sessions WHERE id = ?", [session_id])
    event_id = events.add(store, session_id, event)
    sessions.touch(store, session_id)
    # The session is not marked as changed, since a few cited events are not a whole conversation to mine.
    store.execute("UPDATE sessions SET changed = ? WHERE id = ?", [changed, session_id])
    if path:
        store.insert("sightings", event_id=event_id, file_id=files.named(store, path), line=line)
    return event_id


def add_recall(store: Store, recall: Row) -> None:
    store.execute(
        """INSERT INTO recalls (memory_id, project_id, session, subagent, at, kind, cue, match, vote)
           VALUES (:memory_id, :project_id, :session, :subagent, :at, :kind, :cue, :match, :vote)
           ON CONFLICT (memory_id, at, session, subagent) DO UPDATE SET vote = excluded.vote WHERE vote = 0""",
        recall,
    )


def note_time(store: Store, note_id: int) -> str:
    return str(store.value("SELECT updated_at FROM notes WHERE id = ?", [note_id]) or "")
