"""Splits a transcript into lines, and a line into records, however the file was saved or damaged."""

import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

import msgspec

from miner.text.decoding import encoding_of

T = TypeVar("T")

# The API refuses a larger request, so no real message is longer. The longest line seen in use is 1 MB.
LONGEST_LINE = 32 * 2**20
# The longest transcript seen in use has 25,000 lines. Real ones shrink to a fifth or a thirtieth when compressed.
MOST_LINES = 1_000_000
LARGEST_EXPANDED, MOST_EXPANSION = 512 * 2**20, 100
TOO_MANY_LINES = f"it has more than {MOST_LINES:,} lines, which is the limit"
BUFFER = 2**18
PADDING = re.compile(r"[\s\ufeff\x1a]*")
RECORD_START = re.compile(r'\{"(?:parentUuid|timestamp)":|\{"type": ?"(?:user|assistant|queue-operation)"')
# A torn line is searched this many times for a whole record, which keeps a hostile one linear.
RETRIES = 5
BROKEN = "not valid JSON"


def open_text(path: Path) -> "tuple[io.BufferedReader[Any], bool]":
    """The file as UTF-8 bytes, and whether offsets into those are offsets into the file, so that it can be tailed."""
    if path.suffix == ".zst":
        _check_expanded_size(path)
        return _expanded(path), False
    file = io.BufferedReader(io.FileIO(path), BUFFER)
    if not (encoding := encoding_of(file.peek(4))).startswith("utf-8"):
        text = io.TextIOWrapper(file, encoding, errors="replace", newline="")
        return io.BufferedReader(_Converted(text, UnicodeError), BUFFER), False
    return file, True


def _expanded(path: Path) -> "io.BufferedReader[Any]":
    import zstandard

    stream = zstandard.ZstdDecompressor().stream_reader(path.open("rb"), read_across_frames=True)
    return io.BufferedReader(_Converted(stream, zstandard.ZstdError), BUFFER)


def _check_expanded_size(path: Path) -> None:
    """Refuse a file that is past the limits before parsing it, which is a hundred times slower than expanding it."""
    largest, size, count = max(LARGEST_EXPANDED, MOST_EXPANSION * path.stat().st_size), 0, 0
    with _expanded(path) as file:
        while size <= largest and count <= MOST_LINES and (part := _read_unless_damaged(file)):
            size, count = size + len(part), count + part.count(b"\n")
    if size > largest:
        raise OSError(f"it expands to more than {largest // 2**20:,} MiB, which is the limit")
    if count > MOST_LINES:
        raise OSError(TOO_MANY_LINES)


def _read_unless_damaged(file: BinaryIO) -> bytes:
    """Damage is reported by the real read, which keeps what comes before it."""
    try:
        return file.read(BUFFER)
    except OSError:
        return b""


class _Converted(io.RawIOBase):
    """A decompressed or decoded stream, as UTF-8 bytes. Its `fault` becomes an OSError, like any other bad read."""

    def __init__(self, source: BinaryIO | io.TextIOWrapper, fault: type[Exception]) -> None:
        self.source, self.fault = source, fault

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            part = self.source.read(max(1, len(buffer) // 4))  # a character takes up to four bytes
        except self.fault as error:
            raise OSError(f"the file is damaged: {error}") from error
        content = part.encode() if isinstance(part, str) else part
        buffer[: len(content)] = content
        return len(content)

    def close(self) -> None:
        self.source.close()
        super().close()


def lines(file: BinaryIO) -> Iterator[tuple[bytes | None, int, bool]]:
    """Each line, its length, and whether it has ended. A line that is too long is None, and is never held whole."""
    while line := file.readline(LONGEST_LINE):
        if line[-1] == 10 or len(line) < LONGEST_LINE:
            yield line, len(line), line[-1] == 10
            continue
        length = len(line)
        while line and line[-1] != 10:
            line = file.readline(BUFFER)
            length += len(line)
        yield None, length, bool(line)


def records(
    line: bytes | None, decoder: "msgspec.json.Decoder[T]", is_harmless: Callable[[Any], bool] = lambda _: False
) -> tuple[list[T], str]:
    """The line's records, and what was wrong with it. A record of the wrong shape is no fault if `is_harmless`."""
    if line is None:
        return [], f"longer than {LONGEST_LINE // 2**20} MiB"
    if line.isspace():
        return [], ""
    try:
        try:
            return [decoder.decode(line)], ""
        except ValueError:
            return _salvage(line.replace(b"\0", b"").decode(errors="replace"), decoder, is_harmless)
    except RecursionError:
        return [], "nested too deeply"


def _salvage(text: str, decoder: "msgspec.json.Decoder[T]", is_harmless: Callable[[Any], bool]) -> tuple[list[T], str]:
    """The slow way, for lone surrogates, padding, two records on one line, or a record after a torn one."""
    found, problem, position, retries = [], "", 0, RETRIES
    lenient = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    while (position := cast(re.Match[str], PADDING.match(text, position)).end()) < len(text):
        begin = position
        try:
            record, position = lenient.raw_decode(text, position)
            # What follows a tear may lie inside the torn record, such as a subagent's prompt in a progress line.
            if problem and not (isinstance(record, dict) and record.keys() & {"sessionId", "payload"}):
                raise ValueError(BROKEN)
            whole = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(record, ensure_ascii=False))
            found.append(decoder.decode(whole))
        except ValueError as error:
            if isinstance(error, msgspec.ValidationError) and is_harmless(record):
                continue
            problem = f"unexpected shape: {error}" if isinstance(error, msgspec.ValidationError) else BROKEN
            if not (retries := retries - 1) or not (start := RECORD_START.search(text, begin + 1)):
                break
            position = start.start()
    return found, problem
