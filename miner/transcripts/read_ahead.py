"""Parses transcripts in helper processes while the caller stores them. Parsing is two thirds of the work."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from miner.system.helpers import Helper, serve
from miner.transcripts.tail import Chunk, read_chunks

# A path, and the cursor at which to go on reading it.
Job = tuple[str, str]

MOST_HELPERS = 3
END_OF_FILE, FAILED = b"end", b"failed"


class HelperFailed(Exception):
    """The helper could not read the file. The caller then reads it itself, which succeeds or gives the real error."""


class Parser(Helper):
    """A process that parses its jobs in order."""

    decoder = msgspec.msgpack.Decoder(Chunk)

    def __init__(self, jobs: Sequence[Job]) -> None:
        super().__init__(__name__, msgspec.msgpack.encode([(os.fsencode(path), cursor) for path, cursor in jobs]))
        self._is_inside_file = False

    def next_file(self) -> Iterator[Chunk]:
        """The chunks of the next job. What the caller left of the one before is dropped."""
        while self._is_inside_file:
            self._next()
        self._is_inside_file = True
        while (message := self._next()) != END_OF_FILE:
            if message == FAILED:
                raise HelperFailed
            try:
                chunk = self.decoder.decode(message)
            except msgspec.DecodeError as error:
                raise HelperFailed from error
            yield chunk

    def _next(self) -> bytes:
        message = self.receive() or FAILED
        self._is_inside_file = message not in (END_OF_FILE, FAILED)
        return message


def _parse(jobs: bytes) -> Iterator[bytes]:
    for path, cursor in msgspec.msgpack.decode(jobs):
        try:
            yield from map(msgspec.msgpack.encode, read_chunks(Path(os.fsdecode(path)), cursor))
        except Exception:  # noqa: BLE001 - the per-file boundary; the parent reads the file itself and logs the error
            yield FAILED
        else:
            yield END_OF_FILE


if __name__ == "__main__":
    serve(_parse)
