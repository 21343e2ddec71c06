"""Stores the events that were read from a transcript, and corrects those that are stored already."""

import json
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet

from miner.model import Event
from miner.store import events, meta, sessions
from miner.store.connection import Store, transaction

# An event, its line in the file, and the keys of the events that it replaces.
Seen = tuple[Event, int, Sequence[str]]


def record(store: Store, session_id: int, file_id: int, seen: Sequence[Seen], outdated: AbstractSet[int]) -> int:
    """Add the events that are not stored yet, and return their number.

    A stored event that lies in one of the `outdated` session rows is overwritten, and moved to this row.
    Rows may be left empty, which the caller must delete.
    """
    rows = store.execute(
        "SELECT key, id, session_id, outcome, tool FROM events WHERE key IN (SELECT value FROM json_each(?))",
        [json.dumps([event.key for event, _, _ in seen])],
    )
    known = {key: rest for key, *rest in rows}
    start, added, changed, sightings = events.last_position(store, session_id), 0, set(), []
    for position, (event, line, replaces) in enumerate(seen, 1):
        if event.key in known:
            event_id, owner, outcome, tool = known[event.key]
            if (event.outcome and not outcome) or (event.tool and not tool):
                _complete(store, event_id, event)
                changed.add(owner)
            if owner in outdated:
                _correct(store, event_id, event, session_id, start + position)
                changed |= {owner, session_id}
        else:
            added += 1
            event_id = events.add(store, session_id, event, start + (position if outdated else added))
            changed.add(session_id)
        changed.update(owner for key in replaces if (owner := _replace(store, key, event_id)))
        sightings.append((event_id, file_id, line))
    store.conn.executemany("INSERT OR REPLACE INTO sightings (event_id, file_id, line) VALUES (?, ?, ?)", sightings)
    for owner in changed:
        sessions.touch(store, owner)
    return added


def stored_keys(store: Store, keys: Sequence[str]) -> set[str]:
    sql = "SELECT key FROM events WHERE key IN (SELECT value FROM json_each(?))"
    return {key for (key,) in store.execute(sql, [json.dumps(keys)])}


def retract(store: Store, keys: Iterable[str]) -> None:
    """Delete events that an older version should not have stored."""
    sql = "DELETE FROM events WHERE key IN (SELECT value FROM json_each(?)) RETURNING session_id"
    _note_changes(store, {owner for (owner,) in store.execute(sql, [json.dumps(list(keys))]).fetchall()})


def mark_rewound(store: Store, file_id: int, first_line: int, last_line: int) -> None:
    """Note that the person took back the prompts on these lines."""
    rows = store.execute(
        """UPDATE events SET doubt = 'rewound' WHERE kind = 'prompt' AND doubt != 'rewound' AND id IN (
               SELECT event_id FROM sightings WHERE file_id = ? AND line BETWEEN ? AND ? AND NOT stale)
           RETURNING session_id""",
        [file_id, first_line, last_line],
    )
    _note_changes(store, {owner for (owner,) in rows.fetchall()})


def index_corrections(store: Store) -> None:
    """Rebuild the search index if corrections have changed any event's text."""
    if meta.get(store, "event_index") == "stale":
        with transaction(store):
            events.reindex(store)
            meta.replace(store, "event_index", "current")


def _note_changes(store: Store, session_ids: set[int]) -> None:
    for session_id in session_ids:
        sessions.touch(store, session_id)
        sessions.drop_if_empty(store, session_id)


def _complete(store: Store, event_id: int, event: Event) -> None:
    """Give a call its result, or a rejection its call."""
    _overwrite(store, event_id, event)
    if event.outcome:
        events.index(store, event_id, event)


def _correct(store: Store, event_id: int, event: Event, session_id: int, position: int) -> None:
    sql = "UPDATE events SET session_id = ?, position = ?, doubt = ? WHERE id = ?"
    store.execute(sql, [session_id, position, event.doubt, event_id])
    awaits_result = event.kind == "call" and not event.outcome
    if not awaits_result and _overwrite(store, event_id, event):
        meta.replace(store, "event_index", "stale")


def _overwrite(store: Store, event_id: int, event: Event) -> bool:
    """Returns whether anything was different."""
    columns, marks = "(text, tool, command, paths, outcome, seconds)", "(?2, ?3, ?4, ?5, ?6, ?7)"
    values = [event_id, event.text, event.tool, event.command, "\n".join(event.paths), event.outcome, event.seconds]
    sql = f"UPDATE events SET {columns} = {marks} WHERE id = ?1 AND {columns} != {marks}"
    return bool(store.execute(sql, values).rowcount)


def _replace(store: Store, key: str, event_id: int) -> int | None:
    """Delete the event with this key, such as a queued prompt, and cite `event_id` in its place.

    Returns the deleted event's session, or None if it was not stored.
    """
    if not (row := store.execute("SELECT id, session_id FROM events WHERE key = ?", [key]).fetchone()):
        return None
    store.execute("UPDATE OR IGNORE sources SET event_id = ? WHERE event_id = ?", [event_id, row[0]])
    store.execute("DELETE FROM events WHERE id = ?", [row[0]])
    return int(row[1])
