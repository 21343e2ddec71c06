"""Finds the names and words that label a secret, such as `DB_PASSWORD`, `apiKey` or "senha"."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache, lru_cache

from miner.text.secrets import words


class Kind(Enum):
    """What a label promises, which decides how secret its value must look."""

    PASSWORD = "a person chose it, so it may be a plain word"
    CREDENTIAL = "it is surely secret, and usually generated"
    TOKEN = "the word has other meanings, so the value must look generated"
    KEY = "the word mostly means something else, so the value must also be long"
    PIN = "it is a few digits"


_LAST_WORDS = {
    **dict.fromkeys(["secret", "credential", "credentials", "creds", "authorization"], Kind.CREDENTIAL),
    **dict.fromkeys(["pass", "token", "secrets", "bearer", "auth", "salt", "dsn", "pat"], Kind.TOKEN),
    **dict.fromkeys(["key", "sig", "signature", "cookie", "sessionid", "seed", "totp"], Kind.KEY),
    "pin": Kind.PIN,
}
# Every label holds one of these stems.
_STEMS = [
    *(
        "pas",
        "pw",
        "psw",
        "psk",
        "pin",
        "secret",
        "token",
        "key",
        "cred",
        "auth",
        "bearer",
        "sig",
        "cookie",
        "sessionid",
    ),
    *("salt", "dsn", "_pat", "seed", "totp"),
]
# These stems are part of many other words, so they count only with these endings.
_ENDINGS = {"pas": "(?:s(?!e|i|port|thr)|word)", "auth": "(?:orization|(?![a-z]))", "sig": "(?:nature|(?![a-z]))"}
_ENDINGS |= dict.fromkeys(["pin", "_pat", "seed"], "(?![a-z])")
_FOREIGN = dict.fromkeys(words.FOREIGN_PASSWORDS, Kind.PASSWORD) | dict.fromkeys(words.FOREIGN_KEYS, Kind.TOKEN)
_ASCII_STEMS = (*_STEMS, *filter(str.isascii, _FOREIGN))
_OTHER_STEMS = tuple(label for label in _FOREIGN if not label.isascii())
_NO_LETTER = bytes([*range(0xC3), 0xE2, 0xF0])  # in UTF-8: all but the first bytes of letters outside ASCII
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_LONGEST_HALF = 48


def find(text: str, lowered: str) -> Iterator[tuple[int, int, Kind]]:
    """The start, end and kind of each label. `lowered` is the text in lower case."""
    has_other_letters = not text.isascii() and text.encode(errors="replace").translate(None, _NO_LETTER)
    for stem in filter(lowered.__contains__, _ASCII_STEMS + _OTHER_STEMS if has_other_letters else _ASCII_STEMS):
        end = 0
        while found := _pattern_of(stem).search(lowered, end):
            at, end = found.span()
            before = lowered[max(at - _LONGEST_HALF, 0) : at]
            start = at - len(before) + len(before.rstrip(_NAME_CHARACTERS))
            if stem.isascii():
                after = lowered[end : end + _LONGEST_HALF]
                end += len(after) - len(after.lstrip(_NAME_CHARACTERS))
            if stem in _FOREIGN:
                # A short one must be a whole word, and a long one may end a compound, as in "Datenbankpasswort".
                name = lowered[start:end]
                if not stem.isascii() or stem in re.split("[_-]", name) or (len(stem) >= 8 and name.endswith(stem)):
                    yield start, end, _FOREIGN[stem]
            elif kind := kind_of(text[start:end], _word_before(lowered, start) if stem in ("key", "token") else ""):
                yield start, end, kind


@cache
def _pattern_of(stem: str) -> "re.Pattern[str]":
    if not stem.isascii() and stem < "\u0600":  # a word in Latin or Cyrillic letters may have a short ending
        return re.compile(stem + r"[^\W\d_]{0,2}")
    return re.compile(stem + _ENDINGS.get(stem, ""))


def _word_before(lowered: str, start: int) -> str:
    """The word that qualifies a label in "API key", `jwt.key` or `Jwt:Key`, if it is one that matters."""
    before = lowered[max(start - 14, 0) : max(start - 1, 0)]
    word = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    return word if word in words.CREDENTIAL_KINDS or word in words.OTHER_KINDS else ""


@lru_cache(maxsize=4096)
def kind_of(name: str, word_before: str = "") -> Kind | None:
    """What the name labels. Its last word decides: `DB_PASSWORD` holds a secret, and `PASSWORD_FILE` does not."""
    parts = [part.lower() for part in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    while parts and parts[-1] in words.NEUTRAL_ENDINGS:
        parts.pop()
    if not parts or parts[-1] in words.SETTING_ENDINGS or name in ("OLDPWD", "PASS", "NOPASSWD"):
        return None
    last, qualifier = parts[-1], parts[-2] if parts[1:] else word_before
    if last.endswith(words.PASSWORDS):
        return Kind.PASSWORD
    if last == "keys" and qualifier in words.CREDENTIAL_KINDS:
        return Kind.TOKEN
    if joined := re.fullmatch("(.+?)(key|token|secret|pass|pwd)", last):
        if (
            joined[1] not in words.CREDENTIAL_KINDS
            and not name.isupper()
            and joined[1] not in ("db", "store", "require")
        ):
            return None
        qualifier, last = joined.groups()
        if last == "pass" and qualifier in ("db", "store", "require"):
            return Kind.PASSWORD
    if qualifier in words.OTHER_KINDS:
        return None
    if last in ("pw", "pwd", "psw") or (
        last == "pass" and qualifier and (name.isupper() or "_" in name or "--" in name)
    ):
        return Kind.PASSWORD
    if last in ("key", "token") and qualifier in words.CREDENTIAL_KINDS:
        return Kind.CREDENTIAL
    if last in ("key", "token") and qualifier and name.isupper():
        return Kind.CREDENTIAL if last == "token" else Kind.TOKEN
    if last in _LAST_WORDS:
        return _LAST_WORDS[last]
    # A label in the middle of a name, as in API_KEY_STRIPE, says less.
    return Kind.KEY if {"password", "secret", "token", "key"}.intersection(parts) else None
