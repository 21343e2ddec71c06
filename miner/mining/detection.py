"""Finds the triggers and candidates of the sessions that changed."""

import logging
from collections.abc import Iterator, Sequence

from miner.mining.learned.models import detectors
from miner.mining.offline.candidates import find
from miner.store import events, findings
from miner.store.connection import Store, transaction

log = logging.getLogger(__name__)


def detect(store: Store, marks: Sequence[tuple[int, int]]) -> Iterator[int]:
    """Store the triggers and candidates of each changed session, and yield its number of new triggers."""
    for mark in marks:
        session = events.load_session(store, mark[0])
        try:
            found = find(session, detectors())
        except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
            log.warning("Could not mine session %d, which is left for a later pass: %r", session.id, error)
            continue
        with transaction(store):
            new = findings.save_session(store, mark, found.triggers, found.candidates, found.skipped)
        yield new
