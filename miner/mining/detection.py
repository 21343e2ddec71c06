"""Finds the triggers and candidates of the sessions that changed, on several cores if there are many."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from miner.mining.learned.models import detectors
from miner.mining.offline.candidates import Findings, find
from miner.store import events, findings
from miner.store.connection import Store, transaction

# With fewer sessions, starting the processes takes longer than they save.
PARALLEL_SESSIONS, MOST_PROCESSES = 150, 3

log = logging.getLogger(__name__)


def detect(store: Store, marks: Sequence[tuple[int, int]]) -> Iterator[int]:
    """Store the triggers and candidates of each changed session, and yield its number of new triggers."""
    for mark, found in zip(marks, _read_all(store, [session_id for session_id, _ in marks]), strict=True):
        if isinstance(found, str):
            log.warning("Could not mine session %d, which is left for a later pass: %s", mark[0], found)
            continue
        with transaction(store):
            new = findings.save_session(store, mark, found.triggers, found.candidates, found.skipped)
        yield new


def _read_all(store: Store, session_ids: list[int]) -> Iterator[Findings | str]:
    done, processes = 0, min(os.cpu_count() or 1, MOST_PROCESSES)
    if len(session_ids) >= PARALLEL_SESSIONS and processes > 1:
        # A fork would inherit the store's locks.
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _end_with_the_parent)
        try:
            with suppress(BrokenProcessPool):  # this process does the rest
                for found in pool.map(partial(_read_in_a_child, store.path), session_ids, chunksize=4):
                    done += 1
                    yield found
        finally:
            pool.shutdown(cancel_futures=True)
    yield from (_read(store, session_id) for session_id in session_ids[done:])


def _read(store: Store, session_id: int) -> Findings | str:
    """Return the session's findings, or the error as text, so that one session cannot stop the others."""
    session = events.load_session(store, session_id)
    try:
        return find(session, detectors())
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        return repr(error)


_connect = cache(Store)


def _read_in_a_child(path: Path, session_id: int) -> Findings | str:
    return _read(_connect(path), session_id)


def _end_with_the_parent() -> None:
    """Make this child exit when its parent dies, and leave Ctrl-C to the parent."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
