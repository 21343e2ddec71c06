"""Measures each speed target, together with the baseline that it is relative to."""

import argparse
import json
import os
import random
import shutil
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import corpus, growth, usage
from benchmarks.live import LiveSession
from benchmarks.sandbox import Sandbox
from miner.memory.derive import derive
from miner.store import lessons
from miner.store.connection import transaction
from miner.store.opening import open_store

# The baseline for a backfill: the time that Python takes only to parse the transcripts.
FLOOR = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""
MEMORIES = 10_000
PASSES = 1000
IDLE_SECONDS = 60
LIVE_CALLS, SECONDS_PER_CALL = 15, 4


class Figure(NamedTuple):
    name: str
    value: float
    limit: float
    unit: str
    detail: str = ""


class Bench:
    """Each part yields its figures. All of them start from the store that `backfill` builds."""

    def __init__(self, transcripts: Path, folder: Path) -> None:
        self.transcripts, self.folder = transcripts, folder
        self.sandbox = Sandbox(folder / "whole")
        Sandbox(folder / "warm").run("miner", "backfill", corpus.generate(folder / "example", 1))

    def backfill(self) -> Iterator[Figure]:
        run = self.sandbox.run
        floors = [run("python", "-c", FLOOR, self.transcripts).seconds for _ in range(2)]
        self.first = run("miner", "backfill", self.transcripts)
        floor = median([*floors, run("python", "-c", FLOOR, self.transcripts).seconds])
        yield Figure(
            "backfill", self.first.seconds / floor, 3, "× floor", f"{self.first.seconds:.1f} s, floor {floor:.2f} s"
        )
        yield Figure("backfill, peak memory", self.first.megabytes, 250, "MB")
        files = sorted(corpus.transcripts(self.transcripts), key=lambda path: path.stat().st_size)
        size, stored = sum(path.stat().st_size for path in files), self.sandbox.database.stat().st_size
        yield Figure("store size", 100 * stored / size, 8, "%", f"{stored / 1e6:.0f} of {size / 1e6:.0f} MB")
        idle = median(run("miner", "backfill", self.transcripts).seconds for _ in range(5))
        yield Figure("pass with nothing new", idle / floor, 0.15, "× floor", f"{idle:.2f} s")
        times = []
        for number, path in enumerate(random.Random(0).sample(files[len(files) // 2 :], min(7, len(files) // 2))):
            corpus.vary_file(path, self.folder / "new" / path.name, 20 + number)
            times.append(run("miner", "backfill", self.transcripts, self.folder / "new").seconds)
        detail = f"{median(times):.2f} s, slowest {max(times):.2f} s"
        yield Figure("pass after one new session", median(times) / floor, 0.15, "× floor", detail)

    def commands(self) -> Iterator[Figure]:
        yield self._against_python("miner list", 25, lambda _: self.sandbox.run("miner", "list").seconds)
        yield self._against_python("miner --help", 25, lambda _: self.sandbox.run("miner", "--help").seconds)

    def hook(self) -> Iterator[Figure]:
        sandbox = Sandbox(self.folder / "hook")
        sandbox.home.mkdir(parents=True)
        shutil.copy(self.sandbox.database, sandbox.database)
        prompts = _fill_with_memories(sandbox.database)

        def ask(number: int) -> float:
            prompt, cwd = prompts[number % len(prompts)]
            event = {
                "hook_event_name": "UserPromptSubmit",
                "session_id": f"{time.time()}",
                "cwd": cwd,
                "prompt": prompt,
            }
            return sandbox.run("miner-hook", input=json.dumps(event)).seconds

        yield self._against_python("prompt hook, no daemon", 5, ask)
        with sandbox.daemon() as daemon:
            yield self._against_python("prompt hook", 3, ask)
            if sys.platform == "linux":
                yield Figure("daemon with 10,000 memories", usage.megabytes(daemon.pid), 250, "MB")

    def live(self) -> Iterator[Figure]:
        if sys.platform != "linux":  # the figures come from /proc
            return
        (folder := self.folder / "live").mkdir()
        self.sandbox.configure(f"[sources]\npaths = {json.dumps([str(self.transcripts), str(folder)])}\n")
        session = LiveSession(folder)
        session.append("user", "Find out where the total is computed.")
        session.run("ls src")
        with self.sandbox.daemon() as daemon:
            before = usage.cpu_seconds(daemon.pid)
            for number in range(LIVE_CALLS):
                session.run(f"grep -rn total{number} src")
                time.sleep(SECONDS_PER_CALL)
            share = (usage.cpu_seconds(daemon.pid) - before) / (LIVE_CALLS * SECONDS_PER_CALL)
            yield Figure("daemon beside a live session", 100 * share, 2, "% of a core")
            seconds = session.seconds_to_teach(self.sandbox, "From now on, always write dates as ISO 8601.", "ISO 8601")
            yield Figure("a rule reaches another session", seconds, 10, "s")

    def daemon(self) -> Iterator[Figure]:
        if sys.platform != "linux":  # the figures come from /proc
            return
        sources = f"[sources]\npaths = [{json.dumps(str(self.transcripts))}]\n"
        self.sandbox.configure(sources)
        with self.sandbox.daemon() as daemon:
            yield from _idle(daemon.pid, "idle daemon")
            self.sandbox.configure(f'{sources}[schedule]\ninterval = "50ms"')
            self.sandbox.await_passes(daemon, PASSES)
            self.sandbox.configure(sources)
            yield from _idle(daemon.pid, f"idle daemon after {PASSES:,} passes")

    def scale(self) -> Iterator[Figure]:
        for number in range(1, 10):
            corpus.vary(self.transcripts, self.folder / "varied", number)
        run = Sandbox(self.folder / "tenfold").run("miner", "backfill", self.transcripts, self.folder / "varied")
        yield Figure(
            "ten times the sessions", run.seconds / self.first.seconds, 11, "× the time", f"{run.seconds:.0f} s"
        )
        yield Figure(
            "ten times the sessions",
            run.megabytes / self.first.megabytes,
            1.5,
            "× the memory",
            f"{run.megabytes:.0f} MB",
        )

    def growth(self) -> Iterator[Figure]:
        """Each command on a small input and on one of ten times the size, in stores of their own."""
        seconds: dict[str, list[float]] = {"import": [], "backfill --estimate": [], "doctor": []}
        for times in (1, 10):
            folder = self.folder / f"growth{times}"
            projects = growth.write_projects(folder / "transcripts", 200 * times)
            rules = growth.write_rules(folder / "rules.jsonl", 500 * times)
            seconds["import"].append(Sandbox(folder / "rules").run("miner", "import", rules).seconds)
            run = Sandbox(folder / "projects").run
            seconds["backfill --estimate"].append(run("miner", "backfill", "--estimate", projects).seconds)
            seconds["doctor"].append(run("miner", "doctor").seconds)
        for name, (small, large) in seconds.items():
            yield Figure(f"{name}, tenfold", large / small, 12, "× the time", f"{small:.1f} s, then {large:.1f} s")

    def _against_python(self, name: str, limit: float, measure: Callable[[int], float]) -> Figure:
        """Measure against Python's own start-up. The two take turns, so that the machine's load affects both alike."""
        pairs = [(measure(number), self.sandbox.run("python", "-c", "pass").seconds) for number in range(41)]
        ours, bare = map(median, zip(*pairs, strict=True))
        return Figure(name, ours / bare, limit, "× python", f"{ours * 1000:.0f} ms, python {bare * 1000:.0f} ms")


def _fill_with_memories(database: Path) -> list[tuple[str, str]]:
    """Top the store up with sentences from its own replies. Returns real prompts, each with its folder."""
    chance = random.Random(0)
    with closing(open_store(database)) as store, transaction(store):
        sql = """SELECT text, project_id, (SELECT min(path) FROM folders WHERE project_id = sessions.project_id)
                 FROM events JOIN sessions ON sessions.id = session_id WHERE kind = ?"""
        replies, prompts = (store.execute(sql, [kind]).fetchall() for kind in ("reply", "prompt"))
        for number in range(MEMORIES - store.value("SELECT count(*) FROM memories WHERE status = 'active'")):
            text, project_id, _ = chance.choice(replies)
            summary = f"{' '.join(text.split())[:200]} ({number})"
            rule = lessons.Revision(author="model", text=summary, project_id=project_id, probability=0.9)
            lessons.write(store, rule, seed=str(number))
        derive(store)
    return [(text, folder) for text, _, folder in chance.choices(prompts, k=100)]


def _idle(pid: int, name: str) -> Iterator[Figure]:
    time.sleep(10)  # lets the last pass end
    before = usage.cpu_seconds(pid)
    time.sleep(IDLE_SECONDS)
    yield Figure(name, 100 * (usage.cpu_seconds(pid) - before) / IDLE_SECONDS, 0.2, "% of a core")
    yield Figure(name, usage.megabytes(pid), 250, "MB")


def main() -> None:
    parts = ["commands", "hook", "live", "daemon", "scale", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="a folder of real transcripts")
    parser.add_argument("--only", nargs="*", choices=parts, default=parts, help="the parts to run after the backfill")
    options = parser.parse_args()
    missed = False
    print(f"Python {sys.version.split()[0]}, SQLite {sqlite3.sqlite_version}, {os.cpu_count()} cores")
    if not options.corpus:
        print("No corpus given, so these are generated sessions. The limits are meant for a gigabyte of real ones.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench = Bench((options.corpus or corpus.generate(folder / "generated", 50)).resolve(), folder)
        for part in ["backfill", *options.only]:
            for figure in getattr(bench, part)():
                is_missed = figure.value > figure.limit
                missed |= is_missed
                verdict = f"{'MISSED' if is_missed else 'within'} {figure.limit}"
                print(f"{figure.name:32} {figure.value:7.2f} {figure.unit:13} {verdict:12} {figure.detail}", flush=True)
    sys.exit(missed and bool(options.corpus))


if __name__ == "__main__":
    main()
