"""Goes through a text's words once, for the values that look generated and those that may be a chosen password."""

from functools import lru_cache

from miner.text.secrets import chosen, generated
from miner.text.secrets.values import Suspect


def find(text: str, has_labels: bool) -> tuple[list[Suspect], list[Suspect]]:
    """What `generated.within` and `chosen.within` find in the words, as positions in the text."""
    words = [word for word in text.split() if len(word) > 5]
    if len(text) > chosen.SHORT_TEXT and not has_labels:
        words = [word for word in words if len(word) > 15 or not (word.isalpha() and word[1:].islower())]
    within = _within if max(map(len, words), default=0) < 300 else _within.__wrapped__  # those would fill the cache
    at, made, picked = 0, list[Suspect](), list[Suspect]()
    for word in filter(within, words):
        at = text.find(word, at)
        while text[at - 1 : at].strip() or text[at + len(word) : at + len(word) + 1].strip():
            at = text.find(word, at + 1)  # that was only part of another word
        for found, inside in zip((made, picked), within(word), strict=True):
            found += [(at + start, at + end, flag) for start, end, flag in inside]
        at += len(word)
    return made, picked


@lru_cache(maxsize=30_000)
def _within(word: str) -> tuple[list[Suspect], ...]:
    found = generated.within(word), chosen.within(word)
    return found if any(found) else ()
