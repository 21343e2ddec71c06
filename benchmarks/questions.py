"""Measures how often a search puts the exchange that answers a question among its first three.

    python -m benchmarks.questions CORPUS [--dev] [--text-only]

CORPUS has a folder of transcripts for each person. A language model wrote the questions, in other words than the
transcripts', each with the uuids of the lines that answer it. Tune on --dev only, and keep the other set for the end.
"""

import argparse
import json
import statistics
import tempfile
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

from benchmarks.corpus import transcripts
from benchmarks.sandbox import Sandbox
from miner.store import exchanges, findings
from miner.store.connection import Store

DEPTH = 10


def lines_by_uuid(folder: Path) -> dict[str, list[tuple[str, int]]]:
    found = defaultdict(list)
    for path in transcripts(folder):
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                with suppress(ValueError, KeyError, TypeError):
                    found[json.loads(line)["uuid"]].append((str(path), number))
    return found


def exchanges_at(store: Store, lines: list[tuple[str, int]]) -> set[str]:
    """Return the ids of the exchanges that hold these lines."""
    found = (exchanges.load(store, event_id) for line in lines for event_id in findings.events_at(store, *line))
    return {exchange.id for exchange in found if exchange}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--dev", action="store_true", help="use the questions that are for tuning")
    parser.add_argument("--text-only", action="store_true", help="search without the embedding model")
    options = parser.parse_args()
    source = Path(__file__).with_name("questions_dev.jsonl" if options.dev else "questions.jsonl")
    questions = [json.loads(line) for line in source.read_text(encoding="utf-8").splitlines()]
    ranks, seconds = [], []
    for person in sorted({question["person"] for question in questions}):
        folder = options.corpus.resolve() / person
        lines = lines_by_uuid(folder)
        with tempfile.TemporaryDirectory() as scratch:
            sandbox = Sandbox(Path(scratch))
            if options.text_only:
                sandbox.configure('[embedding]\nbackend = "none"\n')
            sandbox.run("miner", "backfill", folder)
            share = sandbox.database.stat().st_size / sum(path.stat().st_size for path in transcripts(folder))
            print(f"{person}: the store is {share:.1%} of the transcripts")
            for question in (each for each in questions if each["person"] == person):
                with closing(Store(sandbox.database)) as store:
                    right = exchanges_at(store, [place for uuid in question["answers"] for place in lines[uuid]])
                run = sandbox.run("miner", "search", question["question"], "--exchanges", "--json", "-n", DEPTH)
                found = [exchange["id"] for exchange in json.loads(run.output)]
                ranks.append(next((rank for rank, each in enumerate(found, 1) if each in right), DEPTH + 1))
                seconds.append(run.seconds)
    for depth in (1, 3, 5, DEPTH):
        print(f"among the first {depth}: {sum(rank <= depth for rank in ranks)} of {len(ranks)}")
    print(f"median search: {statistics.median(seconds):.1f} s")


if __name__ == "__main__":
    main()
