"""The progress of a backfill, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from miner.cli.output import say

# Without a terminal, progress is printed only for more than this many bytes, since less takes only a moment.
WORTH_REPORTING = 20_000_000


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yield a function to call with the bytes done and the total.

    It draws a bar on a terminal, and otherwise prints a line for each quarter.
    """
    if not sys.stderr.isatty():
        quarters = 0

        def report(done: int, total: int) -> None:
            nonlocal quarters
            if total > WORTH_REPORTING and done * 4 // total > quarters:
                quarters = done * 4 // total
                say(f"Read {done / 1e6:,.0f} of {total / 1e6:,.0f} MB", err=True)

        yield report
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        reading = bar.add_task("Reading transcripts", total=None)

        def advance(done: int, total: int) -> None:
            bar.update(reading, completed=done, total=total)
            if done == total and len(bar.tasks) == 1:
                bar.add_task("Mining", total=None)

        yield advance
