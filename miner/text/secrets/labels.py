"""Finds the names and words that label a secret, such as `DB_PASSWORD`, `apiKey` or "senha"."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache

from miner.text.secrets.values import Span
from miner.text.secrets.words import FOREIGN_PASSWORDS


class Kind(Enum):
    PASSWORD = "a person chose it, so it may be a plain word"
    CREDENTIAL = "it is surely secret, and usually generated"
    TOKEN = "the word has other meanings, so the value must look generated"
    PIN = "it is a few digits"


Label = tuple[int, int, Kind]
# A name's last word decides: `DB_PASSWORD` holds a secret, and `PASSWORD_FILE` does not.
_KINDS = {
    r"(?:cache|design|existing|foreign|idempotency|next|page|partition|primary|pub\w*|render|sort)_"
    r"(?:key|token|secret|pass)|^oldpwd": None,
    r"pass(?:word|wd|phrase|code)(?<!nopasswd)|"
    r"(?:^|_)(?:pwd?|psw|psk)|(?:_|db|key|store|require|ssh)pass": Kind.PASSWORD,
    r"secret|cred(?:ential)?s?|authorization|(?:access|api|app|auth|bot|encryption|licen[cs]e|master|private|refresh"
    r"|secret|session|signing)_?(?:key|token)": Kind.CREDENTIAL,
    r"token|(?:^|_)(?:key|auth|bearer|cookie|pass|salt|seed|sig|sessionid)": Kind.TOKEN,
    r"(?:^|_)pin": Kind.PIN,
}
_STEMS = ("pass", "pw", "psw", "psk", "pin", "secret", "token", "key", "cred", "auth", "bearer", "sig", "cookie")
_ASCII_STEMS = (*_STEMS, "salt", "seed", "sessionid", *filter(str.isascii, FOREIGN_PASSWORDS))
_ALL_STEMS = tuple(dict.fromkeys((*_ASCII_STEMS, *FOREIGN_PASSWORDS)))
_ASCII = bytes(range(128))
_NAME = "abcdefghijklmnopqrstuvwxyz0123456789_-"


def find(text: str, lowered: str) -> list[Label]:
    """The start, end and kind of each label, in order. `lowered` is the text in lower case."""
    found = {}
    beyond_ascii = text.encode(errors="replace").translate(None, _ASCII).decode()
    stems = _ALL_STEMS if any(map(str.isalpha, beyond_ascii)) else _ASCII_STEMS
    for stem in [each for each in stems if each in lowered]:
        end = 0
        while (at := lowered.find(stem, end)) >= 0:
            before, after = lowered[max(at - 48, 0) : at], lowered[at + len(stem) : at + 48] * stem.isascii()
            start = at - len(before) + len(before.rstrip(_NAME))
            end = at + len(stem) + len(after) - len(after.lstrip(_NAME))
            if (
                kind := Kind.PASSWORD
                if " " in stem or not stem.isascii()
                else _kind(text[start:end], before.endswith("api "))
            ):
                found[start] = start, end, kind
    return [found[start] for start in sorted(found)]


def labels_near(found: Sequence[Label], span: Span, before: int, after: int, most: int) -> list[Label]:
    """The labels within so many characters of the span: at most `most` from its start on, and one more before it."""
    at = bisect_left(found, span[:1])
    nearest = found[max(at - most - 1, 0) : at + most]
    return [each for each in nearest if span[0] - before < each[1] and each[0] < span[1] + after]


@lru_cache(maxsize=4096)
def _kind(name: str, follows_api: bool) -> Kind | None:
    words = "_".join(["api"] * follows_api + re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    words = re.sub("(?:_(?:admin|base|b|confirm|dev|hex|new|old|plain|prod|staging|test|value))+$", "", words)
    if words.endswith(FOREIGN_PASSWORDS):
        return Kind.PASSWORD
    return next((kind for last, kind in _KINDS.items() if name != "PASS" and re.search(f"(?:{last})$", words)), None)
