"""What a process and its descendants use, from Linux's /proc."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def family(pid: int) -> list[int]:
    """The process and all its living descendants."""
    children: list[int] = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # the thread has ended
            children += map(int, task.read_text().split())
    return [pid, *(descendant for child in children for descendant in family(child))]


def cpu_seconds(pid: int) -> float:
    """Processor time so far, including that of children which have ended."""
    ticks = 0
    for member in family(pid):
        with suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    """The sum of the resident sizes. A page that processes share counts for each."""
    pages = 0
    for member in family(pid):
        with suppress(OSError):
            pages += int(Path(f"/proc/{member}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


@contextmanager
def sampled_megabytes(pid: int) -> Iterator[list[float]]:
    """Collects `megabytes` five times a second while the block runs."""
    samples, done = [0.0], threading.Event()

    def sample() -> None:
        while not done.wait(0.2):
            with suppress(OSError):
                samples.append(megabytes(pid))

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()
