"""Finds and deletes the rows of a project, a session or a pattern, and leaves tombstones. memory/erasing.py uses it."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from miner.store import memories, scrub, sessions, tombstones
from miner.store.connection import Store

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
    revisions: list[int]  # those that match the pattern; their wording goes, even where the memory stays


def find(store: Store, target: Target) -> Selection:
    def ids(sql: str, *values: object) -> list[int]:
        return [row[0] for row in store.execute(sql, [json.dumps(v) if isinstance(v, list) else v for v in values])]

    _define_matches(store, target)
    store.define("is_purged", lambda kind, name: target == PURGED_BEFORE and tombstones.is_purged(store, kind, name))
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
            UNION SELECT memory_id FROM (SELECT * FROM sources UNION SELECT * FROM citations)
                  JOIN memories ON id = memory_id
                  WHERE origin = 'mined' GROUP BY memory_id HAVING min(event_id {AMONG})""",
        projects,
        selected_events,
    )
    columns = ("text", "cue", "steps", "key", "signature")
    revisions = ids("SELECT id FROM lessons WHERE " + " OR ".join(f"matches({column})" for column in columns))
    return Selection(projects, named, selected_events, selected_memories, revisions)


def texts(store: Store, selected: Selection) -> list[str]:
    return _column(store, "text || ' ' || command", "events", selected.events)


def suspects(store: Store, selected: Selection) -> set[int]:
    """The lessons that stay, and whose wordings may have come from what goes."""
    rows = store.execute(
        f"""SELECT memory_id FROM (SELECT * FROM sources UNION SELECT * FROM citations) WHERE event_id {AMONG}
            UNION SELECT memory_id FROM lessons WHERE id {AMONG}
            UNION SELECT memory_id FROM lessons, json_each(event_ids) AS cited WHERE cited.value {AMONG}
            UNION SELECT id FROM memories WHERE status IN ('withdrawn', 'merged')""",
        list(map(json.dumps, (selected.events, selected.revisions, selected.events))),
    )
    return {memory_id for (memory_id,) in rows}.difference(selected.memories)


def delete(store: Store, target: Target, selected: Selection) -> None:
    """Call it in a transaction."""
    if target.for_good:
        _leave_tombstones(store, target, selected)
    touched = _column(store, "DISTINCT session_id", "events", selected.events)
    for name in {*_column(store, "name", "sessions", selected.sessions), target.session}:
        store.execute("DELETE FROM recalls WHERE session = ?", [name])
    for table in ("memories", "events", "sessions", "projects"):
        store.execute(f"DELETE FROM {table} WHERE id {AMONG}", [json.dumps(getattr(selected, table))])
    for session_id in touched:
        sessions.touch(store, int(session_id))
    _forget_emptied_files(store)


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


def delete_other_matches(store: Store, target: Target) -> None:
    """Remove the text that `find` matched from every other table.

    Without a pattern, a matching name is blanked whole.
    """
    if not (pattern := target.pattern) and target != PURGED_BEFORE:
        return
    holds_phrase = tombstones.phrase_test(store)
    _define_matches(store, target)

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


def _define_matches(store: Store, target: Target) -> None:
    holds_phrase = tombstones.phrase_test(store)

    def matches(text: str | None) -> bool:
        if not text:
            return False
        if target.pattern:
            return any(map(target.pattern.search, tombstones.unicode_forms(text)))
        return target == PURGED_BEFORE and holds_phrase(text)

    store.define("matches", matches)


def _forget_emptied_files(store: Store) -> None:
    """Blank the paths of files with no events left, since a path names its project and session.

    The cursor stays, so that the file is not read again.
    """
    emptied = "SELECT id FROM files WHERE id NOT IN (SELECT file_id FROM sightings)"
    store.execute(f"DELETE FROM problems WHERE file_id IN ({emptied})")
    store.execute(f"UPDATE files SET path = '', skipped = 0, withheld = 1 WHERE id IN ({emptied})")


def _column(store: Store, column: str, table: str, ids: list[int]) -> list[str]:
    return [row[0] for row in store.execute(f"SELECT {column} FROM {table} WHERE id {AMONG}", [json.dumps(ids)])]
