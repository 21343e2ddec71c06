"""Runs a model's program, so that it neither outlives miner nor fills the memory."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from miner.mining.journal.backends.base import LARGEST_REPLY, Refused, Unavailable
from miner.system import locations

# Its standard input closes however miner ends, also by `kill -9`. It then ends the program's whole group.
WATCHDOG = 'read -r _; kill -s KILL -- "-$0" 2>/dev/null'


def run(command: Sequence[str], text: str, environment: Mapping[str, str], seconds: float) -> tuple[int, str, str]:
    """The program's exit status, output and errors. It runs in a folder of its own, whose sessions are never read."""
    folder = Path(locations.home(), "scribe")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        given, output, errors = (stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in range(3))
        given.write(text.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                command, stdin=given, stdout=output, stderr=errors, cwd=folder, env=environment, start_new_session=True
            )
        except OSError as error:
            raise Unavailable(f"could not start {command[0]}: {error.strerror}") from error
        stack.enter_context(process)
        stack.callback(_end_group, process.pid)
        watchdog = ["/bin/sh", "-c", WATCHDOG, str(process.pid)]
        stack.enter_context(subprocess.Popen(watchdog, stdin=subprocess.PIPE, start_new_session=True))
        deadline = time.monotonic() + seconds
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
            if any(os.fstat(file.fileno()).st_size > LARGEST_REPLY for file in (output, errors)):
                raise Refused(f"{command[0]} printed more than {LARGEST_REPLY:,} bytes", None)
            if process.returncode is not None:
                printed = (
                    os.pread(file.fileno(), LARGEST_REPLY, 0).decode(errors="replace") for file in (output, errors)
                )
                return process.returncode, next(printed), next(printed)
            if time.monotonic() > deadline:
                raise Refused(f"{command[0]} took more than {seconds:g} seconds", None)


def _end_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
