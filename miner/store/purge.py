"""Deletes a project, a session or a pattern from one database file, and leaves tombstones."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from miner.store import events, memories, scrub, sessions, tombstones
from miner.store.connection import Store, transaction
from miner.store.retention import AFTER_FAILURE
from miner.text.terms import words

PURGED = "[purged]"
AMONG = memories.AMONG
# In these tables the matching text is blanked, since deleting a row would delete all that refers to it.
BLANKED = ("projects", "files")


@dataclass(frozen=True)
class Target:
    """What to purge, named so that it can be found in a backup too."""

    project: str | None = None
    folders: Sequence[str] = ()
    session: str | None = None
    pattern: re.Pattern[str] | None = None
    phrase: str | None = None
    # Whether to leave tombstones. What is only excluded may be let in again, so it gets none.
    for_good: bool = True


# This target stands for everything that has a tombstone. It cleans a backup that missed a purge.
PURGED_BEFORE = Target()


@dataclass(frozen=True)
class Selection:
    """The ids of the rows that a purge deletes."""

    projects: list[int]
    sessions: list[int]
    events: list[int]
    memories: list[int]


def find(store: Store, target: Target) -> Selection:
    def ids(sql: str, *values: object) -> list[int]:
        return [row[0] for row in store.execute(sql, [json.dumps(v) if isinstance(v, list) else v for v in values])]

    holds_phrase = tombstones.phrase_test(store)

    def matches(text: str | None) -> bool:
        if not text:
            return False
        if target.pattern:
            return any(map(target.pattern.search, tombstones.unicode_forms(text)))
        return target == PURGED_BEFORE and holds_phrase(text)

    store.conn.create_function("matches", 1, matches)
    store.conn.create_function(
        "is_purged", 2, lambda kind, name: target == PURGED_BEFORE and tombstones.is_purged(store, kind, name)
    )
    projects = ids(
        f"""SELECT id FROM projects WHERE name = ? UNION SELECT project_id FROM folders
            WHERE path {AMONG} OR is_purged('folder', path) OR is_purged('remote', remote)""",
        target.project,
        list(target.folders),
    )
    named = ids(
        f"SELECT id FROM sessions WHERE name = ? OR project_id {AMONG} OR is_purged('session', name)",
        target.session,
        projects,
    )
    selected_events = ids(
        f"""SELECT id FROM events WHERE session_id {AMONG} OR key IN tombstones
               OR ? AND (matches(text) OR matches(command) OR matches(paths) OR matches(tool))""",
        named,
        bool(target.pattern) or target == PURGED_BEFORE,
    )
    selected_memories = ids(
        f"""SELECT id FROM memories WHERE project_id {AMONG} OR matches(summary) OR matches(key) OR matches(signature)
                                       OR is_purged('memory', uid)
            UNION SELECT memory_id FROM sources JOIN memories ON id = memory_id WHERE origin = 'mined'
                  GROUP BY memory_id HAVING min(event_id {AMONG})""",
        projects,
        selected_events,
    )
    return Selection(projects, named, selected_events, selected_memories)


def purge(store: Store, target: Target) -> None:
    with transaction(store):
        selected = find(store, target)
        if target.for_good:
            _leave_tombstones(store, target, selected)
        _remove_purged_wording(store, selected)
        touched = _column(store, "DISTINCT session_id", "events", selected.events)
        for name in {*_column(store, "name", "sessions", selected.sessions), target.session}:
            store.execute("DELETE FROM recalls WHERE session = ?", [name])
        for table in ("memories", "events", "sessions", "projects"):
            store.execute(f"DELETE FROM {table} WHERE id {AMONG}", [json.dumps(getattr(selected, table))])
        for session_id in touched:
            sessions.touch(store, int(session_id))
        if target.pattern or target == PURGED_BEFORE:
            _purge_other_tables(store, target.pattern)
        _forget_emptied_files(store)
        scrub.rebuild_derived(store)
    scrub.erase_free_pages(store)


def _leave_tombstones(store: Store, target: Target, selected: Selection) -> None:
    remotes = store.execute(f"SELECT remote FROM folders WHERE project_id {AMONG}", [json.dumps(selected.projects)])
    marks: dict[tombstones.Kind, Iterable[str | None]] = {
        "event": _column(store, "key", "events", selected.events),
        "memory": _column(store, "uid", "memories", selected.memories),
        "session": [*_column(store, "name", "sessions", selected.sessions), target.session],
        "remote": [remote for (remote,) in remotes],
        "folder": target.folders,
        "phrase": [target.phrase],
    }
    for kind, names in marks.items():
        tombstones.record(store, kind, filter(None, names))


def _remove_purged_wording(store: Store, selected: Selection) -> None:
    """Remove the wording of each mined memory that may have come from the purged events alone.

    The next pass words such a memory again. It does not change one that the user acted on, so that one gets the text of
    another source here.
    """
    suspects = store.execute(
        f"""SELECT id, coalesce(originals.summary, memories.summary), memories.status, touched_at, memories.edited
            FROM memories LEFT JOIN originals ON memory_id = id WHERE origin = 'mined' AND NOT id {AMONG}
            AND (memories.status IN ('withdrawn', 'merged')
                 OR id IN (SELECT memory_id FROM sources WHERE event_id {AMONG}))""",
        [json.dumps(selected.memories), json.dumps(selected.events)],
    ).fetchall()
    texts = _column(store, "text || ' ' || command", "events", selected.events) if suspects else []
    purged, gone = {word for text in texts for word in words(text)}, set(selected.events)
    for memory_id, summary, status, touched_at, edited in suspects:
        if not purged.intersection(words(summary)) - _surviving_words(store, memory_id, gone):
            continue
        wording = PURGED
        if touched_at:
            other_source = f"SELECT chunk FROM sources WHERE memory_id = ? AND NOT event_id {AMONG}"
            wording = store.value(other_source, [memory_id, json.dumps(selected.events)]) or PURGED
            store.execute("UPDATE originals SET summary = ? WHERE memory_id = ?", [wording, memory_id])
        elif status != "merged":
            status = "withdrawn"
        if not edited:
            memories.update(store, memory_id, summary=wording, key=None, signature=None, status=status)
            memories.set_entities(store, memory_id, [])
            store.execute("DELETE FROM recalls WHERE memory_id = ?", [memory_id])


def _surviving_words(store: Store, memory_id: int, gone: set[int]) -> set[str]:
    cited = {event_id for (event_id,) in store.execute("SELECT event_id FROM sources WHERE memory_id = ?", [memory_id])}
    around = (event for event_id in cited - gone for event in events.exchange(store, event_id, 1, AFTER_FAILURE))
    return {word for event in around if event.id not in gone for word in words(f"{event.text} {event.command}")}


def _purge_other_tables(store: Store, pattern: re.Pattern[str] | None) -> None:
    """Remove the text that `find` matched from every other table.

    Without a pattern, a matching name is blanked whole.
    """
    holds_phrase = tombstones.phrase_test(store)

    def blank(text: str) -> str:
        if not pattern:
            return "…" if holds_phrase(text) else text
        return next(
            (pattern.sub("…", form) for form in sorted(tombstones.unicode_forms(text)) if pattern.search(form)), text
        )

    for table, columns in scrub.free_text_columns(store).items():
        if table in BLANKED:
            for column in columns:
                scrub.rewrite(store, table, column, blank)
        else:
            store.execute(f"DELETE FROM {table} WHERE " + " OR ".join(f"matches({column})" for column in columns))
    store.execute("DELETE FROM folders WHERE matches(path) OR matches(remote)")


def _forget_emptied_files(store: Store) -> None:
    """Blank the paths of files with no events left, since a path names its project and session.

    The cursor stays, so that the file is not read again.
    """
    emptied = "SELECT id FROM files WHERE id NOT IN (SELECT file_id FROM sightings)"
    store.execute(f"DELETE FROM problems WHERE file_id IN ({emptied})")
    store.execute(f"UPDATE files SET path = '', skipped = 0, withheld = 1 WHERE id IN ({emptied})")


def _column(store: Store, column: str, table: str, ids: list[int]) -> list[str]:
    return [row[0] for row in store.execute(f"SELECT {column} FROM {table} WHERE id {AMONG}", [json.dumps(ids)])]
