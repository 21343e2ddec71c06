"""Which events the language model has read, which it has yet to read, and which it refuses."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from miner.store import meta
from miner.store.connection import Store, transaction
from miner.system import clock

AMONG = "IN (SELECT value FROM json_each(?))"
READABLE = "(events.kind = 'prompt' OR outcome IN ('failed', 'hidden'))"
# An event is skipped once it was refused alone twice while the model answered others, or more often in any case.
SKIPPED = """SELECT event_id FROM refusals WHERE alone >= 5
             OR alone >= 2 AND EXISTS (SELECT 1 FROM calls WHERE id > first_call AND state = 'answered')"""
# A failure that had no cure yet is unread again once its session has gone on.
READ = """SELECT 1 FROM journal_reads WHERE event_id = events.id AND (open_at IS NULL OR open_at >= (
              SELECT max(later.id) FROM events AS later WHERE later.session_id = events.session_id
              AND later.position > events.position AND later.outcome = 'ok') IS NOT FALSE)"""
# What only an import brought has no transcript here, and is never sent.
TRANSCRIPTS = (
    "SELECT path FROM sightings JOIN files ON files.id = file_id WHERE event_id = events.id AND digest NOTNULL"
)
UNREAD = f"{READABLE} AND NOT EXISTS ({READ}) AND events.id NOT IN ({SKIPPED}) AND EXISTS ({TRANSCRIPTS})"
# A session whose clock runs ahead would never look quiet.
QUIET = "(ended_at <= :quiet OR ended_at > :now)"


class Backlog(NamedTuple):
    """A project's unread prompts and failures. It is `urgent` if a correction or a strong reaction is among them."""

    project_id: int
    sessions: int
    events: int
    oldest: str
    urgent: bool


class Unread(NamedTuple):
    """Unread events of one session that were refused equally often. `again` holds those that were sent before."""

    session_id: int
    session: str
    refusals: int
    most_in_a_call: int
    event_ids: set[int]
    again: set[int]
    paths: set[str]


def backlogs(store: Store, quiet_since: str = clock.END_OF_TIME) -> list[Backlog]:
    """Return each project's backlog, the most recently used first.

    Sessions that went on after `quiet_since` are left out.
    """
    rows = store.execute(
        f"""SELECT project_id, count(DISTINCT name), count(*), min(at),
                   max(events.id IN (SELECT event_id FROM triggers WHERE kind IN ('correction', 'reaction')))
            FROM sessions JOIN events ON session_id = sessions.id WHERE {UNREAD} AND {QUIET}
            GROUP BY project_id
            ORDER BY (SELECT max(ended_at) FROM sessions AS other WHERE other.project_id = sessions.project_id) DESC""",
        {"quiet": quiet_since, "now": clock.now()},
    )
    return [Backlog(*row) for row in rows]


def unread(store: Store, project_id: int, quiet_since: str = clock.END_OF_TIME) -> list[Unread]:
    """The project's unread events: the least often refused first, and among those the oldest session."""
    rows = store.execute(
        f"""SELECT sessions.id, name, coalesce(times, 0) AS refused, coalesce(most_in_a_call, 0) AS most,
                   json_group_array(events.id),
                   json_group_array((SELECT event_id FROM journal_reads WHERE event_id = events.id)),
                   json_group_array(DISTINCT (SELECT json_group_array(path) FROM ({TRANSCRIPTS})) || '')
            FROM sessions JOIN events ON session_id = sessions.id LEFT JOIN refusals ON refusals.event_id = events.id
            WHERE project_id = :project AND {QUIET} AND {UNREAD}
            GROUP BY sessions.id, refused, most ORDER BY refused, most, min(at), sessions.id""",
        {"project": project_id, "quiet": quiet_since, "now": clock.now()},
    )
    found = []
    for session_id, name, refused, most, *lists in rows:
        event_ids, again, paths = (set(json.loads(each)) for each in lists)
        found.append(
            Unread(session_id, name, refused, most, event_ids, again, {p for each in paths for p in json.loads(each)})
        )
    return found


def unread_transcripts(store: Store) -> dict[str, set[str]]:
    """The paths of each session that has unread events."""
    found = defaultdict(set)
    for name, path in store.execute(
        f"""SELECT DISTINCT name, files.path FROM sessions JOIN events ON session_id = sessions.id
            JOIN sightings AS seen ON seen.event_id = events.id JOIN files ON files.id = seen.file_id WHERE {UNREAD}"""
    ):
        found[name].add(path)
    return found


def local_sources(store: Store, memory_ids: Iterable[int]) -> dict[int, list[tuple[str, str]]]:
    """For each memory, the name and the transcript of each session on this machine that it cites."""
    found = defaultdict(list)
    for memory_id, name, path in store.execute(
        f"""SELECT DISTINCT memory_id, name, path FROM citations JOIN sightings USING (event_id)
            JOIN events ON events.id = event_id JOIN sessions ON sessions.id = session_id
            JOIN files ON files.id = file_id WHERE memory_id {AMONG} AND digest NOTNULL""",
        [json.dumps(list(memory_ids))],
    ):
        found[memory_id].append((name, path))
    return found


def tokens_sent(store: Store, session_id: int) -> int:
    sql = "SELECT total(tokens) FROM journal_reads JOIN events ON id = event_id WHERE session_id = ?"
    return int(store.value(sql, [session_id]))


def sessions_read(store: Store) -> int:
    return int(
        store.value(
            """SELECT count(DISTINCT name) FROM journal_reads JOIN events ON events.id = event_id
               JOIN sessions ON sessions.id = session_id WHERE tokens"""
        )
    )


def mark_read(store: Store, tokens: Mapping[int, int], still_open: Iterable[int]) -> None:
    """Record each event with the tokens that it took, or with 0 if it was passed over. Call it in a transaction.

    `still_open` are the failures whose cure may yet come. One that is passed over stays as it was.
    """
    waiting, latest = set(still_open), store.value("SELECT max(id) FROM events")
    store.conn.executemany(
        """INSERT INTO journal_reads SELECT id, :tokens, :open FROM events WHERE id = :id
           ON CONFLICT DO UPDATE SET tokens = tokens + :tokens, open_at = iif(:tokens, :open, :latest)""",
        [
            {"id": event_id, "tokens": count, "open": latest if event_id in waiting else None, "latest": latest}
            for event_id, count in tokens.items()
        ],
    )
    store.execute(f"DELETE FROM refusals WHERE event_id {AMONG}", [json.dumps(list(tokens))])


def mark_unread(store: Store, event_ids: Iterable[int]) -> None:
    """Let the model read these events again. Call it in a transaction."""
    store.execute(f"DELETE FROM journal_reads WHERE event_id {AMONG}", [json.dumps(list(event_ids))])


def note_refusal(store: Store, event_ids: Sequence[int], call_id: int, may_skip: bool = True) -> None:
    """Record that a call with these events failed, so that the next ones hold half of them each."""
    store.execute(
        """INSERT INTO refusals SELECT id, :call, 1, :alone, :most FROM events
           WHERE id IN (SELECT value FROM json_each(:ids))
           ON CONFLICT DO UPDATE SET times = times + 1, alone = alone + :alone, most_in_a_call = :most""",
        {
            "ids": json.dumps(event_ids),
            "call": call_id,
            "alone": may_skip and len(event_ids) == 1,
            "most": (len(event_ids) + 1) // 2,
        },
    )


def skipped(store: Store) -> int:
    return int(store.value(f"SELECT count(*) FROM ({SKIPPED})"))


def forget_refusals(store: Store) -> None:
    with transaction(store):
        store.execute("DELETE FROM refusals")


def erasures(store: Store) -> str:
    """A mark that changes with each purge and restore."""
    return meta.get(store, "erased") or ""


def all_exist(store: Store, event_keys: Mapping[int, str]) -> bool:
    """Whether these events are still stored under these ids."""
    return (
        dict(store.execute(f"SELECT id, key FROM events WHERE id {AMONG}", [json.dumps(list(event_keys))]))
        == event_keys
    )


def trigger_kinds(store: Store, event_ids: Iterable[int]) -> dict[int, list[str]]:
    sql = f"SELECT event_id, group_concat(kind) FROM triggers WHERE event_id {AMONG} GROUP BY event_id"
    return {event_id: sorted(kinds.split(",")) for event_id, kinds in store.execute(sql, [json.dumps(list(event_ids))])}


def told_in(store: Store, session: str) -> list[int]:
    """The ids of the memories that the agent was told in this session."""
    sql = "SELECT DISTINCT memory_id FROM recalls WHERE session = ? AND subagent = '' ORDER BY 1"
    return [memory_id for (memory_id,) in store.execute(sql, [session])]


def naming(store: Store, project_id: int, name: str) -> Iterator[tuple[str, str, str, str]]:
    """The kind, outcome, command or paths, and text of the project's events that hold this name."""
    return store.execute(
        """SELECT kind, outcome, iif(command = '', 'cat ' || replace(paths, char(10), ' '), command), text
           FROM sessions JOIN events ON session_id = sessions.id WHERE project_id = :project AND doubt = ''
           AND kind IN ('prompt', 'reply', 'call') AND instr(lower(text || ' ' || command || ' ' || paths), :name)""",
        {"project": project_id, "name": name.lower()},
    )
