"""Kills a backfill at random moments, runs it again, and compares the store with that of a clean run."""

import argparse
import json
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks import corpus
from benchmarks.sandbox import Sandbox

# Ids and processing times, which may differ.
INCIDENTAL = {"id", "uid", "created_at", "exported_at", "superseded_by", "merged_into", "group_id", "at"}


def crashes(transcripts: Path, moments: int, seed: int = 0) -> Iterator[tuple[float, str]]:
    """Each moment at which a backfill was killed, and what was wrong after the rerun, if anything."""
    with tempfile.TemporaryDirectory() as folder:
        Sandbox(Path(folder, "warm")).run("miner", "backfill", transcripts)  # downloads the model, and fills caches
        clean = Sandbox(Path(folder, "clean"))
        seconds = clean.run("miner", "backfill", transcripts).seconds
        expected = _content(clean)
    chance = random.Random(seed)
    while moments:
        moment = chance.uniform(0, seconds)
        with tempfile.TemporaryDirectory() as folder:
            sandbox = Sandbox(Path(folder))
            if _kill_after(sandbox.start("miner", "backfill", transcripts), moment):
                moments -= 1
                sandbox.run("miner", "backfill", transcripts)
                yield moment, _damage(sandbox) or _difference(expected, _content(sandbox))


def _kill_after(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    """A run that ends before its moment does not count."""
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        process.kill()
    return process.wait() == -signal.SIGKILL


def _content(sandbox: Sandbox) -> set[str]:
    """The export, the triggers and the conversations."""
    records = [json.loads(line) for line in sandbox.run("miner", "export").output.splitlines() if line[:1] == "{"]
    records += json.loads(sandbox.run("miner", "triggers", "--json").output)
    with closing(sqlite3.connect(sandbox.database)) as database:
        records += database.execute("SELECT key, at, text, outcome, line FROM events JOIN places ON event_id = id")
    return {json.dumps(_essential(record), sort_keys=True) for record in records}


def _essential(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _essential(item) for key, item in value.items() if key not in INCIDENTAL}
    return list(map(_essential, value)) if isinstance(value, list) else value


def _damage(sandbox: Sandbox) -> str:
    with closing(sqlite3.connect(sandbox.database)) as database:
        found = [*database.execute("PRAGMA integrity_check"), *database.execute("PRAGMA foreign_key_check")]
    return "" if found == [("ok",)] else f"damaged: {found[:3]}"


def _difference(expected: set[str], found: set[str]) -> str:
    differing = expected ^ found
    return f"{len(differing)} records differ, such as {min(differing)[:500]}" if differing else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="a folder of transcripts (default: generated ones)")
    parser.add_argument("--moments", type=int, default=100)
    options = parser.parse_args()
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for moment, fault in crashes(options.corpus or corpus.generate(Path(folder), 20), options.moments):
            failed += bool(fault)
            print(f"killed at {moment:.3f} s: {fault or 'same store'}", flush=True)
    print(f"{options.moments - failed} passed, {failed} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
