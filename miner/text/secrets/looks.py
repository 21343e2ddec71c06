"""Guesses from a value's looks alone that a program generated it, or that a person chose it as a password."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from miner.text.secrets.values import LETTERS, TECHNICAL_TERM, Span, compiled, is_random


class Look(IntEnum):
    PLAIN = 0
    ODD = 1  # such as `tulip7` or a UUID: a secret only where the text speaks of one
    GENERATED = 2
    PASSWORD = 3


_SYMBOL = "!#$%^&*@?+~"
_WORD = rf"(?:[{LETTERS}0-9_.!#$%^*@+~-]|[&?](?![\w.\[\]-]{{1,30}}=)){{6,}}+"
_BASE64 = r"(?<![\w+/.:-])[A-Za-z0-9+/_-]{16,}+={0,2}"
# Most long words of a text are prose, paths and names, with neither digits nor capitals in a row.
_MADE_OF_WORDS = r"(?:[A-Z][a-z]{3,14}+(?![a-z])|(?<![A-Za-z])[a-z]{1,15}+(?![A-Za-z])|[^\w!#$%^&*@?+~=]|_)++"
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
# Symbols with a meaning of their own.
_NOTATION = (
    r"[\w.+%-]*@(?:[\w-]+\.)+\w+$|[\w.@-]+@[~^v]?\d+(?:\.[\w.+-]+)?$(?<!\d{3})"  # an address or a version
    r"|[\w.-]+@(?:[a-z-]+\d{0,2}|sha256|[\da-f]{7,})$"  # a host or a commit
    r"|[a-z][\w.-]*[#!]\d+$|(?:PR|MR|Issue)s?[#!]\d+$|(?:.*\.\w+|\d*)#[\w-]+$"  # an issue, an anchor or a colour
    r"|[$@*&!+~^?]{1,2}[\w.-]+$|[\w.-]+\$[A-Z_]+\d?$|\w+(?:\$[A-Za-z]{4,})*\$\d$"  # a variable or an inner class
    r"|(?:[\w.+~*-]*+%[0-9A-F]{2})+[\w.+~*-]*$|(?:[\w.-]*%\d*[a-zYHMS](?![a-z]))+[\w.-]*$"  # escapes and formats
    r"|.*(?:HEAD|\.\.|\d\.\d|&&|0-9|\d%-|\*[._-]|[._-]\*)|[\w.-]+[~^]+\d?$"  # git and globs
    r"|[a-z\d_.]+(?:[+*^%][a-z\d_.]+)+$"  # sums
    r"|[\w-]{4,}\*[\w-]{4,}\*|[A-Z\d]+(?:\+[A-Z\d]+)+$|[A-Z][a-z]*\+\+\d*$|(?:Ctrl|Cmd|Alt|Shift|UTC|GMT)\+"
)
# What shows a generated value to be public: the word before it, its own form, or its place in a file's path.
_NAMED = (
    r"(?i)(?<![a-z])(?:commit|rev|revision|ref|tag|branch|sha\d*|md5|hash|digest|checksum|integrity|etag|fingerprint|h1"
    r"|(?<!app.)(?<!session.)(?:uu|gu|ul|object)?ids?|trace(?:parent)?|span|request|container|pod|image|build|version"
    r"|migration|order|transaction|tx|job|runs?|ssh-\w+|nonce|pub(?:lic|lishable)?.?key)(?: (?:is|was))?[\W_]{1,6}$"
    r"|[?&]v=$|boundary=-*$|(?:number|invoice|customer) $"
)
_PUBLIC = (
    r"sha\d+-|GHSA-|Z[NT]K?\d|0x[\da-fA-F]{1,40}$|(?:toolu|msg|req|call|pk|cus|pi|ch|sub|price|prod|evt|acct|org|dpl)_"
    r"|(?:i|vpc|sg|subnet|ami|vol|snap|agent)-[\da-f]+$|.*\.[a-z]{2,6}$|.*-[\da-f]{8,10}-[a-z\d]{5}$"
)
_INSIDE = r"(?:base64,|sha\d+-|h1:|ssh-\w+ )\S*$"
_INSIDE += r"|(?:^|[\s\"'`=(>])(?:[~.]{0,2}/(?!/|v\d|api|bot|hook|webhook)|\.\w+/|[A-Z]:\\)[^\s:?=]*$"
# A hash is known by its length, and by a word anywhere in its line.
_HASH = r"(?:[\w-]+@)?(?:[\da-f]{32}|[\da-f]{40}|[\da-f]{64})(?:[.~^].*)?"
_OF_HASHES = (
    r"(?i)(?<![a-z])(?:git\b|gh\b|refs/|branch|pick|deployed|commit|revert|cherry|rebas|merge|bisect|checkout|head\b|blob|tree\b|uses:|sha(?![a-z])"
    r"|sha\w*sum|md5|hash|digest|checksum)"
)


def find(text: str) -> Iterator[tuple[int, int, Look]]:
    """The start, end and look of each value that is not plain."""
    at, words = 0, [word for word in text.split() if len(word) > 9 or (len(word) > 5 and not word.isalpha())]
    # Long words would fill the cache.
    within = _within if max(map(len, words), default=0) < 300 else _within.__wrapped__
    for word in filter(within, words):
        at = text.find(word, at)
        while text[at - 1 : at].strip() or text[at + len(word) : at + len(word) + 1].strip():
            at = text.find(word, at + 1)  # that was only part of another word
        yield from ((at + start, at + end, look) for start, end, look in within(word))
        at += len(word)


@lru_cache(maxsize=20_000)
def _within(word: str) -> list[tuple[int, int, Look]]:
    spans: list[tuple[int, int, Look]] = []
    if compiled(_MADE_OF_WORDS).fullmatch(word):
        return spans
    for found in compiled(_WORD).finditer(word):
        if look := _look((core := _core(found[0]))[:200]):
            spans.append((start := found.start() + found[0].find(core), start + len(core), look))
    for found in compiled(_BASE64).finditer(word) if len(word) >= 16 else ():
        run = found[0][:200]
        if (("/" in run and len(run) >= 24) or run.endswith("=")) and compiled(r"[\d=]").search(run) and is_random(run):
            spans.append((*found.span(), Look.GENERATED))
    return spans


def is_public(text: str, span: Span) -> bool:
    """Whether a generated value is known to be harmless, such as a commit, a checksum, an id or a file's name."""
    value, line = text[slice(*span)][:200], text[max(span[0] - 200, 0) : span[0]].rpartition("\n")[2]
    if compiled(_HASH).fullmatch(value):
        rest = text[span[1] : span[1] + 40].partition("\n")[0]
        is_claimed = line.endswith("=") or compiled(r"(?i)\b(?:key|token|secret)\b").search(rest)
        if (compiled(_OF_HASHES).search(f"{line} {rest}") and not is_claimed) or "@" in value:
            return True
    before = compiled("(?<=[a-z])(?=[A-Z][a-zD])").sub(" ", line[-30:])
    return bool(compiled(_PUBLIC).match(value) or compiled(_NAMED).search(before) or is_in_a_path(text, span[0]))


def is_in_a_path(text: str, start: int) -> bool:
    return bool(compiled(_INSIDE).search(text[max(start - 200, 0) : start]))


def _core(word: str) -> str:
    """The word without the punctuation and emphasis around it."""
    core = word.strip("._-").rstrip("?")
    return core.strip("*_.") if core.startswith("*") or core.endswith("**") else core


@lru_cache(maxsize=10_000)
def _look(word: str) -> Look:
    if len(word) < 6 or compiled(r"(?:[A-Za-z][a-z]{0,14}(?:[-_.]|$))+|[\d\W_]+").fullmatch(word):
        return Look.PLAIN
    shape = "".join("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in word)
    has_symbol = any(symbol in word for symbol in _SYMBOL)
    if has_symbol and len(word) >= 8 and not compiled(_NOTATION).match(word):
        inside = compiled(r"[aA][!#$%^&*@]+[aA]").findall(shape)
        if ("9" in shape and "a" in shape.lower().replace("9a", "")) or (inside and "Aa" in shape and "." not in word):
            return Look.PASSWORD
    if compiled(_UUID).search(word):
        return Look.ODD
    parts = [part for part in compiled(r"[\W_]+").split(word) if not compiled(TECHNICAL_TERM).match(part)]
    if any(map(_is_generated, parts)) or (len(word) >= 16 and "9a" in shape and is_random(word)) or _is_in_groups(word):
        return Look.GENERATED
    if not parts or compiled(TECHNICAL_TERM).match(word) or "9" not in shape:
        return Look.PLAIN
    # Words and a number, as in `Maple-Tree-42`, or digits for letters, as in `Tr0ub4dor`.
    numbered = r"(?:a{3,}(?=A))?(?:Aa{2,}[-_.]?){1,3}9{2,6}[!_.-]?a{0,2}$|a{5,}9{3,6}$|a{7,}99$"
    is_numbered = compiled(numbered).match(shape) and len(word) >= 9
    is_disguised = any(len(compiled(r"[^\W\d][013457](?=[a-z])").findall(part)) > 1 for part in parts)
    if is_numbered and not compiled(r"\D(?:16|32|64|128|256|512|[2-5]0\d)$").search(word):
        return Look.PASSWORD
    if is_disguised and not compiled(r"(?i)[\da-f]{6}|[\W_][a-z\d]{5}$|\.[a-z]+$").search(word):
        return Look.PASSWORD
    return Look.ODD if "aaa" in shape.lower() or compiled(r"[\da-f]{8}").match(word) else Look.PLAIN


def _is_generated(part: str) -> bool:
    if compiled(r"(?:0x|g)?[\da-f]+|(?:0x)?[\dA-F]+").fullmatch(part):  # shorter ones are commits and containers
        return len(part) >= 16 and not part.isdigit() and len(set(part)) > 4
    if (
        part.isalpha()
        and part.isascii()
        and len(part) >= 16
        and len(compiled("(?i)[aeiouy]").findall(part)) < len(part) / 5
    ):
        return len(set(part)) > 8
    changes = len(compiled(r"\d(?=\D)|\D(?=\d)").findall(part))
    in_words = sum(map(len, compiled("[A-Z][a-z]{3,}|^[a-z]{4,}(?=[A-Z])").findall(part)))
    is_mixed = changes >= (4 if len(part) < 16 else 3) and in_words < len(part) / 2
    return len(part) >= 10 and (is_mixed or (is_random(part) and (len(part) >= 16 or in_words < 5)))


def _is_in_groups(word: str) -> bool:
    """Whether it is written like a licence key or a recovery code."""
    mixed = compiled(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d").findall(word)
    return (len(mixed) >= 2 or len(compiled(r"\d[A-Za-z]").findall(word)) >= 3) and bool(
        compiled(r"(?:[^\W_]{4,6}-){2,}[^\W_]{4,6}").fullmatch(word)
    )
