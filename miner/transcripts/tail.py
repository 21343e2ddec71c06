"""Reads what a transcript has gained since its cursor."""

import hashlib
import os
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from miner.model import Event
from miner.store.files import PROBLEMS_PER_FILE
from miner.transcripts.lines import LONGEST_LINE, MOST_LINES, TOO_MANY_LINES, lines, open_text, records
from miner.transcripts.reader import Batch, CarriedState, Sighting, Spot, utc
from miner.transcripts.readers import reader_for

# A batch is one transaction: small enough to bound memory and to keep other writers waiting only briefly.
BATCH_EVENTS = 2000
SAMPLE = 2048


class Cursor(msgspec.Struct, frozen=True, array_like=True):
    """Where reading goes on. It points at the records that are still waiting, so it holds none of their text."""

    offset: int = 0
    last: Spot = Spot()
    waiting: tuple[Spot, ...] = ()
    sample: str = ""
    carried: CarriedState = msgspec.field(default_factory=CarriedState)


class Chunk(NamedTuple):
    """A batch, with the cursor after it. `from_start` says that this read began at the top of the file."""

    batch: Batch
    cursor: str
    from_start: bool
    is_last: bool


class Tail:
    """One read of one file. `from_start` says that the cursor was of no use, as when the file was rewritten."""

    def __init__(self, path: Path, file: BufferedReader, can_seek: bool, cursor: str) -> None:
        self.file, self.can_seek = file, can_seek
        self.reader = reader_for(path, file.peek(SAMPLE)[:300])
        self.file_time = utc(path.stat().st_mtime)
        saved = msgspec.json.decode(cursor, type=Cursor) if cursor and can_seek else Cursor()
        self.from_start = not saved.offset or saved.sample != self._sample(saved.offset)
        if self.from_start:
            saved = Cursor()
        self.offset, self.last = saved.offset, saved.last
        self._revisit(saved.waiting)
        self.reader.carried = saved.carried

    def chunks(self) -> Iterator[Chunk]:
        cursor = None
        for line, length, has_ended in lines(self.file):
            if self.last.line >= MOST_LINES:
                yield Chunk(self.reader.batch, self._cursor(), self.from_start, is_last=False)
                raise OSError(TOO_MANY_LINES)
            found, problem = records(line, self.reader.decoder, self.reader.is_bookkeeping)
            if not has_ended:
                # It may be whole, or still growing: take it if it is whole, but read it again next time.
                cursor = self._cursor()
                self._feed([] if problem else found)
                break
            batch = self.reader.batch
            if problem := self._feed(found) or problem:
                batch.skipped += 1
                if len(batch.problems) < PROBLEMS_PER_FILE:
                    batch.problems[self.last.line] = problem
            self.offset += length
            if len(batch.sightings) >= BATCH_EVENTS:
                self.reader.batch = Batch()
                yield Chunk(batch, self._cursor(), self.from_start, is_last=False)
        yield Chunk(self.reader.batch, cursor or self._cursor(), self.from_start, is_last=True)

    def _feed(self, found: list[Any]) -> str:
        """Give a line's records to the reader, and return its complaint."""
        last, problem = self.last, ""
        number = last.line + 1
        if not found:
            self.last = replace(last, line=number)
        for part, record in enumerate(found):
            at = utc(record.timestamp) or last.at or self.file_time
            rank = last.rank + 1 if at == last.at and not record.uuid else 0
            self.last = last = Spot(self.offset, number, part, record.uuid or last.anchor, at, rank)
            problem = self.reader.take(record, last) or problem
        return problem

    def _revisit(self, waiting: tuple[Spot, ...]) -> None:
        """Put the reader back in the state in which the last read left it."""
        for spot in waiting:
            self.file.seek(spot.offset)
            for record in records(self.file.readline(LONGEST_LINE), self.reader.decoder)[0][spot.part :][:1]:
                self.reader.take(record, spot)
        self.reader.batch = Batch()
        if self.can_seek:
            self.file.seek(self.offset)

    def _cursor(self) -> str:
        if not self.can_seek:
            return ""
        waiting = tuple(sorted(set(self.reader.waiting())))
        cursor = Cursor(self.offset, self.last, waiting, self._sample(self.offset), self.reader.carried)
        return msgspec.json.encode(cursor).decode()

    def _sample(self, end: int) -> str:
        """A digest of both ends of what has been read. It changes if the file is cut or rewritten."""
        size = min(end, SAMPLE)
        ends = os.pread(self.file.fileno(), size, 0) + os.pread(self.file.fileno(), size, end - size)
        return hashlib.blake2b(ends, digest_size=8).hexdigest()


def read_chunks(path: Path, cursor: str) -> Iterator[Chunk]:
    """What the transcript has gained since the cursor."""
    file, can_seek = open_text(path)
    with file:
        yield from Tail(path, file, can_seek, cursor).chunks()


def read_events(path: Path) -> list[Event]:
    """All events of a transcript, without a store."""
    seen: dict[str, Sighting] = {}
    rewound: set[int] = set()
    for batch, *_ in read_chunks(path, ""):
        rewound.update(line for first, last in batch.rewound for line in range(first, last + 1))
        for sighting in batch.sightings.values():
            seen[sighting.event.key] = sighting
            for key in sighting.replaces:
                seen.pop(key, None)
    return [
        replace(s.event, doubt="rewound") if s.event.kind == "prompt" and s.line in rewound else s.event
        for s in seen.values()
    ]
