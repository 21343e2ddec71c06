"""Compares memories with the instruction files that the agent loads anyway, so that recall does not repeat them."""

from __future__ import annotations

import os
import re
import time

from miner import clients
from miner.clients.hook_event import HookEvent
from miner.store.recallable import MemoryLookup, MemoryRow
from miner.text.terms import stem, stems, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.recall.rank import Meaning

NEGATED = r"(?i)\b(?:never|not|don.t|no|avoid|instead of|rather than)\b([^.,;]{0,60})|(?:不要|禁止|别)(.{0,8})"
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
            if share < NEAR_WORDS or not _same_sense(memory.summary, line):
                continue
            if share >= SAME_WORDS or (meaning and meaning.similarity(line, memory.summary) >= SAME_MEANING):
                broken = memory.trigger != "instruction" or memory.sessions > 1
                return not (broken and lookup.came_up_since(memory, time.strftime("%FT%T~", time.gmtime(written))))
        return False


def _same_sense(first: str, second: str) -> bool:
    """Whether both negate the same thing, or nothing. "Use bun, not npm" has the same words as its opposite."""
    denied = [
        {stem(word) for found in re.findall(NEGATED, text) for word in words("".join(found))[:3]} - FILLER
        for text in (first, second)
    ]
    shared = _subject(first) & _subject(second)
    return bool(denied[0] & denied[1]) or not (denied[0] | denied[1]) & shared


def _subject(text: str) -> frozenset[str]:
    return stems(text) - FILLER
