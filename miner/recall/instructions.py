"""Compares memories with the instruction files that the agent loads anyway, so that they are not said twice."""

from __future__ import annotations

import os
import re
import time

from miner import clients
from miner.clients.hook_event import HookEvent
from miner.store.recallable import MemoryLookup, MemoryRow
from miner.text.terms import stem, stems

MOST_LINES = 3000
_FILLER = "always ever every must never avoid remember sure run directly"
FILLER = frozenset(map(stem, _FILLER.split()))
# A line is compared from this share of a memory's words on.
NEAR_WORDS = 0.35
# A line that is wrapped goes on in one that is indented, or starts in lower case.
WRAPPED = r"(?<![.:!?])\n(?: +(?![-*+] |\d+\. )|(?=[a-z]))"


class Lines:
    """The lines of an instruction file."""

    def __init__(self, text: str) -> None:
        lines = re.sub(WRAPPED, " ", text.replace("\r\n", "\n")).splitlines()[:MOST_LINES]
        self._lines: list[tuple[str, frozenset[str]]] = []
        self._headings: dict[str, str] = {}
        heading = lead = ""
        for whole in lines:
            if line := whole[:600].lstrip("-*+#> "):
                is_item = bool(re.match(r"\s*(?:[-*+]|\d+\.) ", whole))
                self._lines.append((line, _subject(line)))
                self._headings.setdefault(line, lead if is_item and lead else heading)
                heading = line if whole.startswith("#") else heading
                lead = line if line.rstrip("* ").endswith((":", "：")) else lead if is_item else ""

    def near(self, summary: str) -> list[tuple[str, float]]:
        """The two lines that hold most of the memory's words, each with that share."""
        subject = _subject(summary)
        shares = ((line, len(subject & found) / (len(subject) or 1)) for line, found in self._lines)
        return sorted((each for each in shares if each[1] >= NEAR_WORDS), key=lambda each: -each[1])[:2]

    def saying(self, summary: str) -> str:
        """The line that says all that the memory does, or nothing."""
        for line, _ in self.near(summary):
            from miner.language import cover  # compiling its patterns would slow every session's start

            if cover.covers([cover.under(self._headings[line], line)], summary):
                return line
        return ""


class Instructions:
    """Every instruction file that the starting agent certainly loads."""

    def __init__(self, event: HookEvent) -> None:
        loaded = clients.named(event.agent, event.environment).instructions(event.cwd, event.subagent_type)
        self._files = [(path, Lines(text)) for path, text in loaded if text]

    def file_saying(self, lookup: MemoryLookup, memory: MemoryRow) -> str:
        """The file that says what the memory says, unless the rule has been broken since that was written."""
        for path, lines in self._files:
            if lines.saying(memory.summary):
                written = time.strftime("%FT%T~", time.gmtime(os.path.getmtime(path)))
                is_broken = (memory.trigger != "instruction" or memory.sessions > 1) and lookup.came_up_since(
                    memory, written
                )
                return "" if is_broken else path
        return ""


def _subject(text: str) -> frozenset[str]:
    return stems(text) - FILLER
