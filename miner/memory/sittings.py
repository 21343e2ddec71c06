"""Counts how often a lesson came up independently."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from miner.store.candidates import Candidate
from miner.store.lessons import Citation

PAUSE = timedelta(minutes=10)


def sittings(occurrences: Iterable[Candidate | Citation]) -> int:
    """The number of sessions, leaving out each that repeats the lesson within minutes of the time before."""
    count, seen, latest = 0, set(), None
    for at, session in sorted((each.at, each.session) for each in occurrences):
        moment = datetime.fromisoformat(at)
        count += session not in seen and (latest is None or moment - latest >= PAUSE)
        seen.add(session)
        latest = moment
    return count
