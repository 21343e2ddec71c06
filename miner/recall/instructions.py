"""Compares memories with the instruction files that the agent loads anyway, so that recall does not repeat them."""

from __future__ import annotations

import os
import time

from miner import clients
from miner.clients.hook_event import HookEvent
from miner.store.recallable import MemoryLookup, MemoryRow
from miner.text.terms import stem, stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.recall.rank import Meaning

MOST_LINES = 3000
_FILLER = "always ever every must never avoid remember sure run directly"
FILLER = frozenset(map(stem, _FILLER.split()))
SAME_WORDS, NEAR_WORDS, SAME_MEANING = 0.75, 0.35, 0.78


class Instructions:
    """The lines of every instruction file that the starting agent has loaded."""

    def __init__(self, event: HookEvent) -> None:
        self._lines: list[tuple[str, frozenset[str], float]] = []
        for path, text in clients.named(event.agent, event.environment).instructions(event.cwd, event.subagent_type):
            if lines := [line[:600] for line in text.splitlines()[:MOST_LINES] if line.strip()]:
                written = os.path.getmtime(path)
                self._lines += [(line, _subject(line), written) for line in lines]

    def already_say(self, lookup: MemoryLookup, meaning: Meaning | None, memory: MemoryRow) -> bool:
        """Whether a file says what the memory says, and the rule has not been broken since that was written."""
        subject = _subject(memory.summary)
        if not subject or not self._lines:
            return False
        for line, found, written in sorted(self._lines, key=lambda line: -len(subject & line[1]))[:2]:
            share = len(subject & found) / len(subject)
            if share >= NEAR_WORDS and _says_the_same(line, memory.summary, share, meaning):
                broken = memory.trigger != "instruction" or memory.sessions > 1
                return not (broken and lookup.came_up_since(memory, time.strftime("%FT%T~", time.gmtime(written))))
        return False


def _says_the_same(line: str, summary: str, share: float, meaning: Meaning | None) -> bool:
    """Whether the line says what the memory does. If `compare` cannot tell, similar words or meaning are enough."""
    from miner.language.compare import compare  # compiling its patterns would slow every session's start

    comparison = compare(line.lstrip("-*#> "), summary)
    if not comparison.vague:
        return comparison.relation == "same"
    return share >= SAME_WORDS or bool(meaning and meaning.similarity(line, summary) >= SAME_MEANING)


def _subject(text: str) -> frozenset[str]:
    return stems(text) - FILLER
