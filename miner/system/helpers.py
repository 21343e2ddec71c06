"""Helper processes that work ahead of their parent, and send it their results in order.

They are plain subprocesses. A fork would inherit the store's locks, and multiprocessing's other way to start runs the
main module of the calling program again.
"""

import gc
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import IO, cast

# How many messages a helper may be ahead. One is at most a few megabytes, and usually far less.
LEAD = 24


class Helper:
    """Runs a module that calls `serve`. It ends by itself if its parent dies, since its output closes."""

    def __init__(self, module: str, work: bytes) -> None:
        # -P keeps a folder named miner in the working directory from being imported.
        command, pipe = [sys.executable, "-P", "-m", module], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0)
        self._output = cast(IO[bytes], self._process.stdout)
        with suppress(BrokenPipeError), cast(IO[bytes], self._process.stdin) as stdin:
            stdin.write(work)

    def receive(self) -> bytes:
        """The next message. It is empty once the helper has ended."""
        length = int.from_bytes(self._output.read(4))
        message = self._output.read(length)
        return message if len(message) == length else b""

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._output.close()


def helper_count(most: int) -> int:
    cores = os.cpu_count() or 1
    return min(cores, most) if cores > 1 else 0


def serve(messages_for: Callable[[bytes], Iterable[bytes]]) -> None:
    """A helper's main function."""
    collect_rarely()
    messages: queue.Queue[bytes] = queue.Queue(LEAD)
    (sender := threading.Thread(target=_send_all, args=[messages], daemon=True)).start()
    for message in messages_for(sys.stdin.buffer.read()):
        messages.put(message)
    messages.put(b"")
    sender.join()


def collect_rarely() -> None:
    """For a process that does one big job. Mining makes few cycles, but has large caches to search."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


def _send_all(messages: "queue.Queue[bytes]") -> None:
    with suppress(BrokenPipeError):
        while message := messages.get():
            sys.stdout.buffer.write(len(message).to_bytes(4) + message)
            sys.stdout.buffer.flush()
    os._exit(0)
