"""Collects the statements that say one thing in the same words, or in those words and a few more."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from miner.language import lexicon
from miner.language.grammar import main_part
from miner.language.words import terms, words
from miner.memory.sittings import sittings
from miner.mining.offline.features import value
from miner.model import Candidate

# From this share on, the purpose model takes a statement for a rule.
RULE_SHARE = 0.5
# A saying can have echoes if it has this many terms, and the purpose model gives it this share as a rule or a habit.
SHORT, STANDING_SHARE = range(2, 6), 0.4
# A statement with more terms than this may hold those of a short one by chance.
LONGEST_ECHO = 14


@dataclass(slots=True)
class Saying:
    """`copies` have the same words, such as "add a test". `echoes` say more, such as "add a test for the parser"."""

    copies: list[Candidate]
    echoes: tuple[Candidate, ...] = ()

    @property
    def text(self) -> str:
        return self.copies[0].text

    @property
    def is_rule(self) -> bool:
        """Whether these words are a rule in their own right, which must not disappear behind a similar one."""
        brief = [each for each in self.copies if is_brief(each)]
        return any(value(each, "lasts") for each in self.copies) or any(
            value(each, "outright") or (value(each, "rule") >= RULE_SHARE and sittings(brief) > 1) for each in brief
        )


def sayings(candidates: Sequence[Candidate]) -> list[Saying]:
    """The sayings that are worth grouping: those that recur, and those that look like a lesson."""
    copies = defaultdict(list)
    for candidate in candidates:
        if not candidate.topic:
            copies[" ".join(words(main_part(candidate.text))).rstrip(" ?!")].append(candidate)
    return [
        saying
        for saying in _with_echoes([Saying(same) for same in copies.values()])
        if any(value(each, "promising") or value(each, "outright") for each in saying.copies)
        or sittings([*saying.copies, *saying.echoes]) > 1
    ]


def is_brief(candidate: Candidate) -> bool:
    """Whether the statement's message holds at most one other."""
    return value(candidate, "sentences") < 1


def _with_echoes(said: list[Saying]) -> list[Saying]:
    """Move each passing remark to the most specific short request whose terms it holds."""
    short, holding = {}, defaultdict[str, list[int]](list)
    for row, saying in enumerate(said):
        subject = set(map(sys.intern, terms(main_part(saying.text))))
        if len(subject) > LONGEST_ECHO or lexicon.families_in(("negation", "retracts a rule"), saying.text):
            continue
        if len(subject) in SHORT and _is_request(saying):
            short[row] = tuple(subject)
        if not saying.is_rule and sittings(saying.copies) == 1:
            for term in subject:
                holding[term].append(row)
    moved = set[int]()
    for row in sorted(short, key=lambda row: -len(short[row])):
        rarest, *others = sorted((holding[term] for term in short[row]), key=len)
        rows = [other for other in sorted(set(rarest).intersection(*others) - moved - {row}) if not said[other].echoes]
        echoes = tuple(each for other in rows for each in said[other].copies)
        if row not in moved and sittings([*said[row].copies, *echoes]) > 1:
            said[row].echoes = echoes
            moved.update(rows)
    return [saying for row, saying in enumerate(said) if row not in moved]


def _is_request(saying: Saying) -> bool:
    """Whether the saying reads like a standing request, and can be quoted."""
    first = saying.copies[0]
    is_standing = value(first, "rule") + value(first, "habit") >= STANDING_SHARE
    is_quotable = any(not each.held_because for each in saying.copies)
    return is_standing and is_quotable and not (value(first, "question") or value(first, "reports a fault"))
