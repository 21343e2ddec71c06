"""Measures the hook with 50 guards on: its time against a bare Python, and whether it holds on a busy machine."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.sandbox import Run, Sandbox
from miner.guards.switch import switch_on
from miner.memory import actions
from miner.store.opening import open_store

GUARDS, RUNS, BURST = 50, 41, 90
LIMIT, LIMIT_WITHOUT_DAEMON = 3, 5
FORBIDDEN = ("Bash", {"command": "mise exec -- tool0 deploy"})
CALLS = {
    "a command": ("Bash", {"command": "cd src && git diff | head"}),
    "an edit": ("Edit", {"file_path": "a.ts", "old_string": "a", "new_string": "const a = 1\n" * 500}),
    "a denial": FORBIDDEN,
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder))
        sandbox.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        subprocess.run(["git", "init", "--quiet", shop := f"{folder}/shop"], check=True)
        sandbox.run("miner", "add", "Use bun, never npm.")
        _switch_guards_on(sandbox.database)

        def hook(call: tuple[str, dict[str, str]]) -> Run:
            event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": shop}
            return sandbox.run("miner-hook", input=json.dumps(event | {"tool_name": call[0], "tool_input": call[1]}))

        def is_slow(name: str, call: tuple[str, dict[str, str]], limit: int) -> bool:
            pairs = [(hook(call).seconds, sandbox.run("python", "-c", "pass").seconds) for _ in range(RUNS)]
            ours, bare = map(median, zip(*pairs, strict=True))
            print(f"{name:22} {ours / bare:.2f} × python (limit {limit}): {ours * 1000:.0f} ms, {bare * 1000:.0f} ms")
            return bool(ours / bare > limit)

        is_missed = is_slow("a command, no daemon", CALLS["a command"], LIMIT_WITHOUT_DAEMON)
        with sandbox.daemon(), ExitStack() as load:
            for name, call in CALLS.items():
                is_missed |= is_slow(name, call, LIMIT)
            for _ in range(os.cpu_count() or 1):
                load.callback(load.enter_context(sandbox.start("python", "-c", "while True: pass")).kill)
            with ThreadPoolExecutor(BURST) as pool:
                runs = list(pool.map(hook, [FORBIDDEN] * BURST))
    denied, slowest = sum('"deny"' in run.output for run in runs), max(run.seconds for run in runs)
    print(f"with every core busy, {denied} of {BURST} calls at once were denied, the slowest in {slowest:.1f} s")
    sys.exit(is_missed or denied < BURST)


def _switch_guards_on(database: Path) -> None:
    """Guards of each kind in turn, for every project."""
    kinds: list[tuple[str, list[str], dict[str, Any]]] = [
        ("command", ["tool{} deploy"], {}),
        ("command", ["git commit --option{}"], {"branches": ["main"]}),
        ("edit", ["generated{}/*.ts"], {}),
        ("read", [".env{}"], {}),
        ("text", ["library{}"], {"places": ["*.ts"]}),
        ("tool", ["mcp__server{}__*"], {}),
        ("step", ["git push remote{}"], {"step": "make test"}),
        ("finish", [], {"step": "make lint"}),
    ]
    with closing(open_store(database)) as store:
        for number, (kind, patterns, more) in zip(range(GUARDS), cycle(kinds)):
            memory = actions.add(store, f"Follow rule {number}.", None)
            switch_on(store, memory.id, kind, patterns=[each.format(number) for each in patterns], **more)


if __name__ == "__main__":
    main()
