"""python -m training.score: mines the labelled example, and prints what was found, invented and missed."""

import json
import re
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from miner.admin.example import write_example
from miner.config.settings import Config
from miner.model import Memory
from miner.pipeline import run_pass
from miner.store import memories
from miner.store.opening import open_store

SCRIPT = Path(__file__).with_name("labelled.txt")
LABEL = re.compile(r" ## (\S+)$", re.M)


def score() -> tuple[dict[str, float], list[str]]:
    """The figures, and a line for each memory and each missed lesson."""
    script = SCRIPT.read_text(encoding="utf-8")
    lessons, labels = set(LABEL.findall(script)), dict[tuple[str, int], str]()
    with tempfile.TemporaryDirectory() as folder, closing(open_store(Path(folder, "miner.db"))) as store:

        def note(path: Path, line: int, step: str) -> None:
            labels.update({(str(path), line): name for name in LABEL.findall(step)})

        run_pass(store, Config(), [write_example(f"{folder}/transcripts", script, note)])
        found = [(memory, _lesson(memory, labels)) for memory in memories.find(store)]
    figures: dict[str, float] = {}
    for name, chosen in (("listed", found), ("confirmed", [pair for pair in found if pair[0].confirmed])):
        taught = {lesson for _, lesson in chosen if lesson}
        figures[f"{name} precision"] = round(len(taught) / max(len(chosen), 1), 2)
        figures[f"{name} recall"] = round(len(taught) / len(lessons), 2)
    lines = [
        f"{'confirmed' if m.confirmed else 'suggested'}  {lesson or '(no lesson)'}: {m.summary}" for m, lesson in found
    ]
    return figures, lines + [f"missed     {name}" for name in sorted(lessons - {lesson for _, lesson in found})]


def _lesson(memory: Memory, labels: dict[tuple[str, int], str]) -> str:
    """The lesson that holds at least half of the memory's sources."""
    counts = Counter(labels.get((source.path, source.line), "") for source in memory.sources)
    return next((name for name, count in counts.most_common() if name and 2 * count >= len(memory.sources)), "")


if __name__ == "__main__":
    totals, details = score()
    print(*details, json.dumps(totals), sep="\n")
