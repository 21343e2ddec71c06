"""Splits text of any script into comparable words."""

import re

from miner.language import lexicon
from miner.text.terms import STOP_WORDS, spaced, stem

WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?|[?!]")
FUNCTION_WORDS = STOP_WORDS | lexicon.FUNCTION_WORDS | {"?", "!"}


def words(text: str) -> list[str]:
    """The lower-case words of `text` in order, with its question and exclamation marks. CJK comes in pairs."""
    return WORD.findall(spaced(text).lower().replace("’", "'"))


def terms(text: str) -> list[str]:
    """The stems of the words that carry the text's subject."""
    return [stem(word) for word in words(text) if word not in FUNCTION_WORDS and not _is_fragment(word)]


def _is_fragment(word: str) -> bool:
    """A lone CJK character ends a run of pairs, and is mostly a particle."""
    return len(word) == 1 and word >= "\u3040"


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The share of all their members that two sets have in common."""
    return len(first & second) / (len(first | second) or 1)
