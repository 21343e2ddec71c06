"""Counts how often a lesson came up independently."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from miner.model import Candidate, Source

PAUSE = timedelta(minutes=10)


def sittings(occurrences: Iterable[Candidate | Source]) -> int:
    """The number of sessions, leaving out each that repeats the lesson within minutes of the time before."""
    count, seen, latest = 0, set(), None
    times = ((o.at, o.session) if isinstance(o, Candidate) else (o.timestamp, o.session_id) for o in occurrences)
    for at, session in sorted(times):
        moment = datetime.fromisoformat(at)
        count += session not in seen and (latest is None or moment - latest >= PAUSE)
        seen.add(session)
        latest = moment
    return count
