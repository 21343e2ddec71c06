"""Finds the triggers and candidates of the sessions that changed. Many sessions are shared among helper processes."""

import logging
import pickle
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from miner.mining.learned.models import detectors
from miner.mining.offline import scribe
from miner.mining.offline.candidates import Findings, find
from miner.store import events, findings, sessions
from miner.store.connection import Store, transaction
from miner.system.helpers import Helper, helper_count, serve

# Below this, starting the helpers takes longer than they save. Each holds 60 MB.
PARALLEL_SESSIONS, MOST_HELPERS = 100, 2
SESSIONS_PER_COMMIT = 16

log = logging.getLogger(__name__)


def detect(store: Store, marks: Sequence[tuple[int, int]]) -> Iterator[int]:
    """Store the triggers and candidates of each changed session, and yield its number of new triggers.

    While helpers read on, this process groups what was said before the sessions that they have left.
    """
    count = helper_count(MOST_HELPERS) if len(marks) >= PARALLEL_SESSIONS and not store.conn.in_transaction else 0
    with ExitStack() as stack:
        helpers = []
        for first in range(count):
            helpers.append(Helper(__name__, pickle.dumps((store.path, [mark[0] for mark in marks[first::count]]))))
            stack.callback(helpers[-1].stop)
        for start in range(0, len(marks), SESSIONS_PER_COMMIT):
            done = []
            for number, mark in enumerate(marks[start : start + SESSIONS_PER_COMMIT], start):
                message = helpers[number % count].receive() if helpers else b""
                if found := (message and pickle.loads(message)) or _find(store, mark[0]):
                    done.append((mark, found))
            with transaction(store):
                new = [findings.save_session(store, mark, *found) for mark, found in done]
            yield from new
            if helpers and (left := marks[start + SESSIONS_PER_COMMIT :]):
                scribe.group(store, before=sessions.started_at(store, left[0][0]))


def _find(store: Store, session_id: int) -> Findings | None:
    try:
        return find(events.load_session(store, session_id), detectors())
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        log.warning("Could not mine session %d, which is left for a later pass: %r", session_id, error)
        return None


def _find_all(work: bytes) -> Iterator[bytes]:
    """What fails here is tried again by the parent, which has the log."""
    path, session_ids = pickle.loads(work)
    store = Store(Path(path))
    return (pickle.dumps(_find(store, session_id)) for session_id in session_ids)


if __name__ == "__main__":
    serve(_find_all)
