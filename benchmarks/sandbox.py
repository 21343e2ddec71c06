"""Runs the installed miner in a scratch home."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.usage import sampled_megabytes

PROGRAMS = Path(sys.executable).parent


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.home = folder / "miner"
        self.database = self.home / "miner.db"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("CLAUDE", "CODEX", "MINER", "XDG_"))}
        inherited.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        self.environment = inherited | {"HOME": str(folder), "MINER_HOME": str(self.home)}

    def start(self, program: str, *arguments: object, **options: Any) -> "subprocess.Popen[bytes]":
        command = [sys.executable if program == "python" else str(PROGRAMS / program), *map(str, arguments)]
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, env=self.environment, **quiet | options)

    def run(self, program: str, *arguments: object, input: str = "") -> Run:
        """Time one whole process, which must succeed. The memory is its peak, on Linux with its children's."""
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
            print(input, file=given, flush=True)
            given.seek(0)
            started = time.perf_counter()
            process = self.start(program, *arguments, stdin=given, stdout=output, stderr=output)
            with sampled_megabytes(process.pid) as samples:
                _, process.returncode, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            output.seek(0)
            largest_process = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
            done = Run(seconds, max(largest_process, *samples), output.read())
        if process.returncode:
            raise RuntimeError(f"{program} {arguments} failed: {done.output}")
        return done

    def daemon_state(self) -> dict[str, Any]:
        return dict(json.loads(self.run("miner", "status", "--json").output)["daemon"])

    @contextmanager
    def daemon(self) -> Iterator["subprocess.Popen[bytes]"]:
        """A daemon that has finished its first pass."""
        with self.start("miner", "run") as process:
            try:
                self.await_passes(process, 1)
                yield process
            finally:
                process.terminate()

    def await_passes(self, daemon: "subprocess.Popen[bytes]", passes: int) -> None:
        while self.daemon_state().get("passes", 0) < passes:
            if daemon.poll() is not None:
                raise RuntimeError("the daemon ended")
            time.sleep(0.2 if passes == 1 else 5)

    def configure(self, text: str) -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / "config.toml").write_text(text)
