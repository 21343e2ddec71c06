"""Parses transcripts in helper processes while the caller stores them. Parsing is two thirds of the work.

The helpers are plain subprocesses. A fork would inherit the store's locks, and multiprocessing's other way to start
runs the main module of the calling program again.
"""

import gc
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import msgspec

from miner.transcripts.tail import Chunk, read_chunks

# A path, and the cursor at which to go on reading it.
Job = tuple[str, str]

MOST_HELPERS = 3
# How many chunks a helper may be ahead. A chunk is at most a few megabytes, and usually far less.
LEAD = 24
END_OF_FILE, FAILED = b"end", b"failed"


class HelperFailed(Exception):
    """The helper could not read the file. The caller then reads it itself, which succeeds or gives the real error."""


class Helper:
    """A process that parses its jobs in order. It ends by itself if its parent dies, since its output closes."""

    decoder = msgspec.msgpack.Decoder(Chunk)

    def __init__(self, jobs: Sequence[Job]) -> None:
        # -P keeps a folder named miner in the working directory from being imported.
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0)
        self._output = cast(IO[bytes], self._process.stdout)
        self._is_inside_file = False
        with suppress(BrokenPipeError), cast(IO[bytes], self._process.stdin) as stdin:
            stdin.write(msgspec.msgpack.encode([(os.fsencode(path), cursor) for path, cursor in jobs]))

    def next_file(self) -> Iterator[Chunk]:
        """The chunks of the next job. What the caller left of the one before is dropped."""
        while self._is_inside_file:
            self._receive()
        self._is_inside_file = True
        while (message := self._receive()) != END_OF_FILE:
            if message == FAILED:
                raise HelperFailed
            try:
                chunk = self.decoder.decode(message)
            except msgspec.DecodeError as error:
                raise HelperFailed from error
            yield chunk

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._output.close()

    def _receive(self) -> bytes:
        length = int.from_bytes(self._output.read(4))
        message = self._output.read(length) or FAILED
        self._is_inside_file = message not in (END_OF_FILE, FAILED)
        return message


def helper_count() -> int:
    cores = os.cpu_count() or 1
    return min(cores, MOST_HELPERS) if cores > 1 else 0


def _send_all(messages: "queue.Queue[bytes]") -> None:
    with suppress(BrokenPipeError):
        while message := messages.get():
            sys.stdout.buffer.write(len(message).to_bytes(4) + message)
            sys.stdout.buffer.flush()
    os._exit(0)


def _main() -> None:
    gc.freeze()  # so that collections do not go through the imported modules again and again
    jobs = msgspec.msgpack.decode(sys.stdin.buffer.read())
    messages: queue.Queue[bytes] = queue.Queue(LEAD)
    (sender := threading.Thread(target=_send_all, args=[messages], daemon=True)).start()
    for path, cursor in jobs:
        try:
            for chunk in read_chunks(Path(os.fsdecode(path)), cursor):
                messages.put(msgspec.msgpack.encode(chunk))
        except Exception:  # noqa: BLE001 - the per-file boundary; the parent reads the file itself and logs the error
            messages.put(FAILED)
        else:
            messages.put(END_OF_FILE)
    messages.put(b"")
    sender.join()


if __name__ == "__main__":
    _main()
