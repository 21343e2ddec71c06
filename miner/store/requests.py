"""What was sent to a language model, and what it cost."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from miner.store.connection import Store, transaction
from miner.system import clock


class Request(NamedTuple):
    id: int
    first_event: int
    last_event: int


class Backlog(NamedTuple):
    """A session with prompts or failures past `read_to`. The failures counted are those since its last answer."""

    session_id: int
    name: str
    project_id: int
    ended_at: str
    read_to: int
    spent: int
    failures: int
    failed_at: str | None


class Spending(NamedTuple):
    requests: int
    tokens: int
    dollars: float


def backlogs(store: Store) -> list[Backlog]:
    """Newest first. A session that waits in a batch has none."""
    rows = store.execute(
        """WITH sent AS (
               SELECT session_id, max(iif(state = 'answered', last_event, 0)) AS read_to,
                      max(state = 'sent') AS waiting, sum(input_tokens + output_tokens) AS spent
               FROM requests GROUP BY session_id)
           SELECT sessions.id, name, project_id, ended_at, coalesce(read_to, 0), coalesce(spent, 0),
                  count(failed.id), max(failed.at)
           FROM sessions LEFT JOIN sent ON sent.session_id = sessions.id
           LEFT JOIN requests AS failed
               ON failed.session_id = sessions.id AND state = 'failed' AND first_event > read_to
           WHERE NOT coalesce(waiting, 0) AND EXISTS (
               SELECT 1 FROM events WHERE events.session_id = sessions.id AND events.id > coalesce(read_to, 0)
               AND (kind = 'prompt' OR outcome IN ('failed', 'hidden')))
           GROUP BY sessions.id ORDER BY ended_at DESC"""
    )
    return [Backlog(*row) for row in rows]


def add(store: Store, session_id: int, first: int, last: int, usage: tuple[int, int], dollars: float) -> Request:
    columns = {"session_id": session_id, "first_event": first, "last_event": last, "at": clock.now(), "state": "sent"}
    request_id = store.insert("requests", **columns, input_tokens=usage[0], output_tokens=usage[1], dollars=dollars)
    return Request(request_id, first, last)


def set_batch(store: Store, batch: Sequence[Request], batch_id: str) -> None:
    with transaction(store):
        store.conn.executemany("UPDATE requests SET batch_id = ? WHERE id = ?", [(batch_id, r.id) for r in batch])


def open_batches(store: Store) -> dict[str, list[Request]]:
    found = defaultdict(list)
    sql = "SELECT batch_id, id, first_event, last_event FROM requests WHERE state = 'sent' AND batch_id IS NOT NULL"
    for batch_id, *fields in store.execute(f"{sql} ORDER BY id DESC"):
        found[batch_id].append(Request(*fields))
    return found


def fail_interrupted(store: Store) -> None:
    """Under the mining lock, a request that is out but in no batch belongs to a pass that died."""
    store.execute(
        "UPDATE requests SET state = 'failed', error = 'interrupted' WHERE state = 'sent' AND batch_id IS NULL"
    )


def close(store: Store, request: Request, error: str) -> int | None:
    """Mark the request answered or, with an `error`, failed. Returns its session, unless that was purged meanwhile."""
    store.execute(
        "UPDATE requests SET state = ?, error = ? WHERE id = ?", ["failed" if error else "answered", error, request.id]
    )
    session_id: int | None = store.value("SELECT session_id FROM requests WHERE id = ?", [request.id])
    return session_id


def book(store: Store, request: Request, usage: tuple[int, int], dollars: float) -> None:
    store.execute(
        "UPDATE requests SET input_tokens = ?, output_tokens = ?, dollars = ? WHERE id = ?",
        [*usage, dollars, request.id],
    )


def latest(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM requests"))


def spending(store: Store, *, day: str = "", after: int = 0) -> Spending:
    """Of one UTC day, of the requests after one, or of all. An open request counts with the most it can cost."""
    row = store.execute(
        """SELECT count(*), coalesce(sum(input_tokens + output_tokens), 0), round(total(dollars), 6) FROM requests
           WHERE at LIKE ? || '%' AND id > ?""",
        [day, after],
    )
    return Spending(*row.fetchone())


def last_error(store: Store) -> str | None:
    """Why the latest finished request failed, if it did."""
    return store.value("SELECT error FROM requests WHERE state != 'sent' ORDER BY id DESC LIMIT 1") or None
