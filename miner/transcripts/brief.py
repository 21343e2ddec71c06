"""Cuts text to what is worth keeping. All that is stored passes through here, and is redacted before it is cut."""

import re
from collections.abc import Container
from functools import lru_cache

from miner.text.guess import masked
from miner.text.normalize import printable
from miner.text.redact import redact

CUT = "\n[…]\n"
# Text this far beyond a cut is still redacted, so that the cut cannot separate a secret from its label.
MARGIN = 20_000
# The guess looks only at a value's neighbours, and is slower.
GUESS_MARGIN = 400
RECALL_START, RECALL_END = "<miner-recall", "</miner-recall>"


def brief_prompt(text: str, commits: Container[str] = ()) -> str:
    """Keep both ends of a long prompt, since rules tend to come before or after a long paste."""
    return _ends(text, commits, 4000, 2000 - len(CUT))


def brief_reply(text: str, commits: Container[str] = ()) -> str:
    """Keep enough of a reply to answer a later question. Its conclusion may be at either end."""
    return _ends(text, commits, 3000, 1000)


def brief_plan(text: str, commits: Container[str] = ()) -> str:
    """A plan gives its reasons and decisions first, and then the steps."""
    return _ends(text, commits, 7000, 1000)


def brief_failure(text: str, commits: Container[str] = ()) -> str:
    return _ends(text, commits, 900, 500)


def brief_command(text: str, commits: Container[str] = ()) -> str:
    return _ends(text, commits, 450, 150 - len(CUT))


def brief_name(text: str) -> str:
    """Shorten a path, a tool's name or an id."""
    return _name(text[:1000])


@lru_cache(maxsize=1024)  # the same few come up all the time
def _name(text: str) -> str:
    return redact(printable(text)).replace("\n", " ")[:400]


def without_recalls(text: str) -> str:
    """The text without the blocks that miner itself injected, which are no new evidence."""
    if RECALL_START not in text:
        return text
    return re.sub(rf"(?s){RECALL_START}(?:(?:(?!{RECALL_START}).)*?{RECALL_END}|>\n.*)", "", text)


def _ends(text: str, commits: Container[str], head: int, tail: int) -> str:
    text = without_recalls(text)
    text = printable(_shortened(text, MARGIN, MARGIN))
    if len(text) > head + tail + 4 * GUESS_MARGIN:
        text = _shortened(redact(text), head + GUESS_MARGIN, tail + GUESS_MARGIN)
    text = masked(text, commits).strip()
    if len(text) <= head + tail + len(CUT):
        return text
    return text[:head] + CUT + text[-tail:]


def _shortened(text: str, head: int, tail: int) -> str:
    """Both ends of the text. A word that is cut goes whole, since it could be half of a secret."""
    if len(text) <= head + tail:
        return text
    start, end = text[:head], text[-tail:]
    return re.sub(r"(?<![!-~])[!-~]{1,300}+\Z", "", start) + CUT + re.sub(r"\A[!-~]{1,300}+(?![!-~])", "", end)
