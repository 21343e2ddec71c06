"""The calls to a language model, and what they cost."""

from typing import NamedTuple

from miner.store.connection import Store
from miner.system import clock


class Spending(NamedTuple):
    requests: int
    tokens: int
    dollars: float


def add(store: Store, project_id: int | None, usage: tuple[int, int], dollars: float) -> int:
    """Record a call that is about to be sent, with the most that it can cost, and return its id."""
    tokens = {"input_tokens": usage[0], "output_tokens": usage[1]}
    return store.insert("calls", project_id=project_id, at=clock.now(), state="sent", dollars=dollars, **tokens)


def close(store: Store, call_id: int, error: str) -> None:
    """Mark the call as answered or, with an `error`, as failed."""
    state = "failed" if error else "answered"
    store.execute("UPDATE calls SET state = ?, error = ? WHERE id = ?", [state, error, call_id])


def correct(store: Store, call_id: int, usage: tuple[int, int], dollars: float) -> None:
    """Replace the call's worst-case cost with its real one."""
    sql = "UPDATE calls SET input_tokens = ?, output_tokens = ?, dollars = ? WHERE id = ?"
    store.execute(sql, [*usage, dollars, call_id])


def fail_interrupted(store: Store) -> None:
    """Mark all unanswered calls as failed. Hold the journal's lock, so that they can only be a dead process's."""
    store.execute("UPDATE calls SET state = 'failed', error = 'interrupted' WHERE state = 'sent'")


def latest(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM calls"))


def history(store: Store, project_id: int) -> tuple[str, int]:
    """Return the time of the project's latest call, and how many of its calls in a row have failed."""
    at, failures = store.execute(
        """WITH own AS (SELECT * FROM calls WHERE project_id = ?)
           SELECT (SELECT coalesce(max(at), '') FROM own), count(*) FROM own
           WHERE state = 'failed' AND id > (SELECT coalesce(max(id), 0) FROM own WHERE state = 'answered')""",
        [project_id],
    ).fetchone()
    return at, failures


def spending(store: Store, *, day: str = "", after: int = 0) -> Spending:
    """What was spent on one UTC day, after one call, or in all. An open call counts with the most that it can cost."""
    row = store.execute(
        """SELECT count(*), coalesce(sum(input_tokens + output_tokens), 0), round(total(dollars), 6) FROM calls
           WHERE at LIKE ? || '%' AND id > ?""",
        [day, after],
    )
    return Spending(*row.fetchone())


def predate_consent(store: Store) -> bool:
    """Whether a release that recorded no destinations has made calls from this store."""
    return bool(store.value("SELECT 1 FROM meta WHERE key = 'calls before consent'"))


def last_error(store: Store) -> str | None:
    """Why the latest finished call failed, if it did."""
    return store.value("SELECT error FROM calls WHERE state != 'sent' ORDER BY id DESC LIMIT 1") or None
