"""Measures what a person waits for: a search beside the daemon, and a decision in the page's Review."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from benchmarks import corpus
from benchmarks.sandbox import Sandbox

SEARCH_LIMIT, DECISION_LIMIT = 30, 5
SEARCHES, DECISIONS, GENERATED_ROUNDS = 15, 40, 20
# Every request meets a server at rest, as a person's does, and not one that is still busy with the request before.
PAUSE_SECONDS = 0.1


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder))
        sandbox.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        transcripts = sys.argv[1] if sys.argv[1:] else corpus.generate(Path(folder, "made"), GENERATED_ROUNDS)
        sandbox.run("miner", "backfill", transcripts)
        misses = [
            _is_slow("a search beside the daemon", _searches(sandbox), SEARCH_LIMIT, "python"),
            _is_slow("a decision in Review", _decisions(sandbox), DECISION_LIMIT, "a request that does nothing"),
        ]
    sys.exit(any(misses))


def _is_slow(name: str, pairs: list[tuple[float, float]], limit: int, baseline: str) -> bool:
    ours, bare = map(median, zip(*pairs, strict=True))
    print(f"{name:27} {ours / bare:.1f} × {baseline} (limit {limit}): {ours * 1000:.1f} ms, {bare * 1000:.1f} ms")
    return bool(ours / bare > limit)


def _searches(sandbox: Sandbox) -> list[tuple[float, float]]:
    """Each question is asked once, so that no cache can answer it."""
    lines = Path(__file__).with_name("questions.jsonl").read_text(encoding="utf-8").splitlines()[:SEARCHES]
    run = sandbox.run
    with sandbox.daemon():
        return [
            (run("miner", "search", json.loads(line)["question"]).seconds, run("python", "-c", "pass").seconds)
            for line in lines
        ]


def _decisions(sandbox: Sandbox) -> list[tuple[float, float]]:
    """Keeps and drops in turn. The baseline is a request for a route that does not exist."""
    with sandbox.start("miner", "ui", "--no-open", stdout=subprocess.PIPE) as server:
        try:
            address = urlsplit(server.stdout.readline().decode().strip() if server.stdout else "")
            headers = {"Authorization": f"Bearer {address.query.partition('=')[2]}", "Content-Type": "application/json"}

            def timed(method: str, path: str, body: object = None, status: int = 200) -> tuple[float, Any]:
                time.sleep(PAUSE_SECONDS)
                started = time.perf_counter()
                with closing(HTTPConnection(address.netloc)) as connection:
                    connection.request(method, f"/api/{path}", json.dumps(body) if body else None, headers)
                    answer = json.load(response := connection.getresponse())
                if response.status != status:
                    raise RuntimeError(f"{path}: {answer}")
                return time.perf_counter() - started, answer

            pairs = []
            for _, choice in zip(range(DECISIONS), cycle(("keep", "drop"))):
                for item in timed("GET", "review?limit=1")[1]["items"]:
                    made = choice if item["kind"] not in ("conflict", "change") else item["choices"][0]["choice"]
                    seconds = timed("POST", "review", {"item": item["item"], "choice": made})[0]
                    pairs.append((seconds, timed("GET", "nothing", status=404)[0]))
            return pairs
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
