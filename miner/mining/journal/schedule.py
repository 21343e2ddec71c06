"""Decides which projects are worth a call now. It only counts, so the daemon can ask often."""

from datetime import UTC, datetime, timedelta

from miner.store import calls, journal
from miner.store.connection import Store

# A session is read once it has been quiet this long, so that a failure comes with its fix.
QUIET = timedelta(minutes=2)
# A call is due once this many prompts and failures are unread, which fill half of it, or once the oldest is a day old.
WORTH_A_CALL, LONGEST_WAIT = 40, timedelta(days=1)
# A correction or a strong reaction brings the call forward, at most this often in one project.
URGENT_PAUSE = timedelta(minutes=20)
FIRST_RETRY, LONGEST_RETRY = timedelta(minutes=15), timedelta(days=1)


def quiet_since() -> str:
    return f"{datetime.now(UTC) - QUIET:%Y-%m-%dT%H:%M:%S}"


def due_projects(store: Store) -> list[int]:
    """Return the ids of the projects for which a call is due, the most recently used first."""
    return [backlog.project_id for backlog in journal.backlogs(store, quiet_since()) if _is_due(store, backlog)]


def _is_due(store: Store, backlog: journal.Backlog) -> bool:
    called_at, failures = calls.history(store, backlog.project_id)
    if failures:  # a round narrows a refusal down by itself, so these are the failures that ended one
        return _age(called_at) >= min(FIRST_RETRY * 2 ** min((failures - 1) // 2, 10), LONGEST_RETRY)
    if backlog.events >= WORTH_A_CALL or _age(backlog.oldest) >= LONGEST_WAIT:
        return True
    return backlog.urgent and (not called_at or _age(called_at) >= URGENT_PAUSE)


def _age(moment: str) -> timedelta:
    """Return the time since `moment`. One in the future counts as past, so a clock that was set back delays nothing."""
    return abs(datetime.now(UTC) - datetime.fromisoformat(moment))
