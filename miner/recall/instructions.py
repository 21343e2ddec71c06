"""Reads the instruction files that the agent loads anyway, so that recall does not repeat them."""

from __future__ import annotations

import json
import os
import re
import time

from miner.store.recallable import MemoryLookup, MemoryRow
from miner.system import locations
from miner.text.terms import stem, stems, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from miner.recall.rank import Meaning

MANAGED = ("/etc/claude-code/CLAUDE.md", "/Library/Application Support/ClaudeCode/CLAUDE.md")
IMPORT = r"(?<![^\s(])@([\w~./-]{2,300})"
NEGATED = r"(?i)\b(?:never|not|don.t|no|avoid|instead of|rather than)\b([^.,;]{0,60})|(?:不要|禁止|别)(.{0,8})"
LARGEST_FILE, MOST_FILES, MOST_LINES = 200_000, 50, 3000
_FILLER = "always ever every must never avoid remember sure run directly"
FILLER = frozenset(map(stem, _FILLER.split()))
SAME_WORDS, NEAR_WORDS, SAME_MEANING = 0.75, 0.35, 0.78


class Instructions:
    """The lines of every instruction file that applies in a folder."""

    def __init__(self, cwd: str, agent: str) -> None:
        self._lines: list[tuple[str, frozenset[str], float]] = []
        waiting = list(_codex_files(cwd) if agent == "codex" else _claude_files(cwd))
        read: set[str] = set()
        while waiting and len(read) < MOST_FILES:
            path = os.path.realpath(waiting.pop())
            if path not in read and (text := _text(path)):
                read.add(path)
                written = os.path.getmtime(path)
                lines = [line[:600] for line in text.splitlines()[:MOST_LINES] if line.strip()]
                self._lines += [(line, _subject(line), written) for line in lines]
                imports = [] if agent == "codex" else re.findall(IMPORT, text)
                waiting += [os.path.join(os.path.dirname(path), os.path.expanduser(i.rstrip("."))) for i in imports]

    def cover(self, lookup: MemoryLookup, meaning: Meaning | None, memory: MemoryRow) -> bool:
        """Whether a file says what the memory says, and the rule has not been broken since that was written."""
        subject = _subject(memory.summary)
        if not subject or not self._lines:
            return False
        for line, found, written in sorted(self._lines, key=lambda line: -len(subject & line[1]))[:2]:
            share = len(subject & found) / len(subject)
            if share < NEAR_WORDS or not _same_sense(memory.summary, line):
                continue
            if share >= SAME_WORDS or (meaning and meaning.similarity(line, memory.summary) >= SAME_MEANING):
                broken = memory.trigger != "instruction" or memory.sessions > 1
                return not (broken and lookup.came_up_since(memory, time.strftime("%FT%T~", time.gmtime(written))))
        return False


def _same_sense(first: str, second: str) -> bool:
    """Whether both deny the same thing, or nothing: "use bun, not npm" and "use npm, not bun" share every word."""
    denied = [
        {stem(word) for found in re.findall(NEGATED, text) for word in words("".join(found))[:3]} - FILLER
        for text in (first, second)
    ]
    shared = _subject(first) & _subject(second)
    return bool(denied[0] & denied[1]) or not (denied[0] | denied[1]) & shared


def _subject(text: str) -> frozenset[str]:
    return stems(text) - FILLER


def _claude_files(cwd: str) -> Iterator[str]:
    yield from MANAGED
    yield os.path.join(locations.claude_dir(), "CLAUDE.md")
    yield from _rules(locations.claude_dir())
    for folder in _upwards(cwd):
        own = [os.path.join(folder, name) for name in ("CLAUDE.md", ".claude/CLAUDE.md")]
        yield from own if any(map(os.path.exists, own)) else [os.path.join(folder, "AGENTS.md")]
        yield os.path.join(folder, "CLAUDE.local.md")
        yield from _rules(os.path.join(folder, ".claude"))
        if folder == cwd or os.path.exists(os.path.join(folder, ".git")):
            slug = re.sub(r"[^A-Za-z0-9]", "-", folder)
            yield os.path.join(locations.claude_dir(), "projects", slug, "memory", "MEMORY.md")


def _rules(folder: str) -> Iterator[str]:
    """A rules file that names `paths:` in its front matter is loaded only for those, so it does not count."""
    for parent, _, names in os.walk(os.path.join(folder, "rules")):
        for path in (os.path.join(parent, name) for name in names if name.endswith(".md")):
            if not re.match(r"---\r?\n(?:[^-\n].*\n){0,20}paths:", _text(path)):
                yield path


def _codex_files(cwd: str) -> Iterator[str]:
    for folder in (locations.codex_dir(), *_upwards(cwd)):
        override = os.path.join(folder, "AGENTS.override.md")
        yield override if os.path.exists(override) else os.path.join(folder, "AGENTS.md")
        if folder != locations.codex_dir() and os.path.exists(os.path.join(folder, ".git")):
            return


def _upwards(folder: str) -> Iterator[str]:
    while os.path.isabs(folder):
        yield folder
        if folder == os.path.dirname(folder):
            return
        folder = os.path.dirname(folder)


def _text(path: str) -> str:
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > LARGEST_FILE:
            return ""
        with open(path, "rb") as file:
            data = file.read()
        return data.decode(json.detect_encoding(data), errors="replace")
    except (OSError, ValueError):
        return ""
