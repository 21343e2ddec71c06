"""Locks between processes. The kernel drops them when their holder dies, so none is ever stale."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from miner.store.connection import create_private


@contextmanager
def locked(path: Path, on_busy: Callable[[], None] | None = None) -> Iterator[None]:
    """Hold the lock at `path`. If another process has it, call `on_busy`, and then wait."""
    create_private(path)
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if on_busy:
                on_busy()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def mining_lock(database: Path, on_busy: Callable[[], None] | None = None) -> Iterator[None]:
    """Hold the lock that lets one process at a time mine, purge or restore a store."""
    with locked(database.with_name("mining.lock"), on_busy):
        yield


@contextmanager
def journal_lock(database: Path, on_busy: Callable[[], None] | None = None) -> Iterator[None]:
    """Hold the lock that lets one process at a time call the language model, since each call builds on the last."""
    with locked(database.with_name("journal.lock"), on_busy):
        yield


def refuse_to_wait() -> None:
    """An `on_busy` that raises BlockingIOError instead of waiting for the lock."""
    raise BlockingIOError
