"""Removes whatever may be a secret. It errs on the side of removing, so it never rewrites what is stored, and never
sees the user's own rules or guards: those get only the sure rules of `redact`."""

from collections.abc import Container
from functools import lru_cache

from miner.text import redact
from miner.text.secrets import chosen, generated, labels, spoken, suspects

# From these log-odds on, a value is taken for a chosen password.
IN_THE_STORE, ON_THE_WAY_OUT = -0.5, -1.25


def masked(text: str, commits: Container[str] = ()) -> str:
    """The text without its secrets, or any value that looks like one and is not known to be harmless.

    `commits` holds the first seven digits of the commits that git has named.
    """
    return _masked(text, commits, strict=False)


@lru_cache(maxsize=1024)
def masked_strictly(text: str) -> str:
    """For text that leaves the store, where a missing value costs less than in a search."""
    return _masked(text, (), strict=True)


def _masked(text: str, commits: Container[str], strict: bool) -> str:
    found = labels.find(text, lowered := redact.lower(text))
    if spans := redact.sure(text, lowered, found):  # first, since they know where a value ends
        text = redact.replaced(text, spans)
        found = labels.find(text, lowered := redact.lower(text))
    guessed = [*spoken.find(text, lowered, found)]
    made, picked = suspects.find(text, bool(found))
    judged = set[int]()
    for (start, end), is_public in generated.judge(text, made, found, strict) if made else ():
        judged |= {start, end}
        if not is_public and text[start : start + 7] not in commits:
            guessed.append((start, end))
    if picked:
        passwords = chosen.find(text, picked, found, ON_THE_WAY_OUT if strict else IN_THE_STORE)
        guessed += filter(judged.isdisjoint, passwords)
    return redact.replaced(text, guessed)
