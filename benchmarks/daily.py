"""python -m benchmarks.daily FOLDER...: does mining day by day end in the same memories as one backfill?"""

import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from miner.config.settings import Config
from miner.pipeline import run_pass
from miner.store import memories, projects
from miner.store.opening import open_store


def mined(batches: Sequence[Sequence[str]]) -> set[tuple[object, ...]]:
    """The memories after a pass over each batch of files, without their ids."""
    with tempfile.TemporaryDirectory() as home, closing(open_store(Path(home, "miner.db"))) as store:
        for batch in batches:
            run_pass(store, Config(), batch)
        # Of two projects with one folder name, the first to be seen gets the short name.
        folders = {project.id: project.folders[0] for project in projects.every(store)}
        return {
            (
                m.summary,
                m.status,
                m.project_id and folders[m.project_id],
                m.confidence,
                frozenset((source.timestamp, source.chunk) for source in m.sources),
            )
            for m in memories.find(store, statuses=memories.LISTED)
        }


def by_day(folder: Path) -> list[list[str]]:
    """The transcripts, by the day on which each ends."""
    days = defaultdict(list)
    for path in sorted(folder.rglob("*.jsonl")):
        days[max(re.findall(rb'"timestamp": ?"(\d{4}-\d\d-\d\d)', path.read_bytes()), default=b"")].append(str(path))
    return [days[day] for day in sorted(days)]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        batches = by_day(Path(name))
        at_once, daily = mined([[name]]), mined(batches)
        print(f"{name}: {len(batches)} days, {len(at_once)} at once, {len(daily)} daily, {len(at_once & daily)} equal")
