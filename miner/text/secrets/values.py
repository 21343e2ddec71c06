"""Reads a value from text, and tells secrets from ordinary words, names and code."""

import re
from functools import cache

from miner.text.secrets.words import FOREIGN_PASSWORDS, ORDINARY

Span = tuple[int, int]
# A span that may be a secret, and whether it is of a sort that seldom is: a UUID, or a word without digits or symbols.
Suspect = tuple[int, int, bool]
compiled = cache(re.compile)

# The alphabets that have capitals. The other scripts set no spaces around a value, or are not used in passwords.
LETTERS = "A-Za-z\u00c0-\u024f\u0370-\u058f\u1e00-\u1eff"
QUOTED = r"\"(?:[^\"\\\n]|\\.){1,300}+\"|\\?\"[^\"\n]{1,300}\"|'[^'\n]{1,300}'|`[^`\n]{1,300}`"
# A bare value ends before the next field of a query or a connection string.
BARE = r"[\"'`]?(?:(?![&;][\w ]{1,30}=|\\n)[!#-&(-_a-~\u00c0-\u024f\u0400-\u04ff]){1,2000}+"
VALUE = rf"(?P<secret>{QUOTED}|{BARE})"
_REFERENCE = (
    r"\[REDACTED|[$#%][{(]|\$[A-Z_][A-Z0-9_]*(?![\w$!#])|\$[a-z_][A-Za-z_:]*$|\$\d$|%s(?:\W|$)|%\w+%|<%"
    r"|<\w+>[^<]*</|<[\w -]+(?:>$|>\W|$)|\{\{"
    r"|\{[\w.]+\}|--[a-z-]*$|[\W_xX]*$|(?:os|process|self|this|settings|config|import|var|secrets|env)\.\w|op://"
    r"|(?i:your[ _-]|.*[_-]here$|.*(?:\.\.\.|…|xxxx|\*\*\*)$|[a-z]{2,8}[_-](?:[a-z]{2,8}[_-])?$)"
)
_CODE_OR_PATH = (
    r"[~.]{0,2}/(?:[\w.-]+/)*[a-z.][\w.-]*$|/(?:[a-z]+|Users)/|https?:"
    r"|[&*!(\[{]*[A-Za-z_][\w.:?>-]*[(\[<](?:[\w\"'$.,=&*\[\]<>()? -]*)$"
    r"|[@\w/.-]+\.[a-z]{1,4}(?::\d+)*$|[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]+\d?)+!?$|[&*:@][A-Za-z_]+$"
)
TECHNICAL_TERM = (
    r"(?i)(?:argon|sha|md|pbkdf|aes|rsa|base|utf|oauth|[hre]s|ed|x|pkcs|u?int|float|ipv|tls|http|fido|iso|rfc|v)"
    r"-?[\d.]+(?:id|url|[a-z])?(?:-\w+)*$|\d+(?:-\d+)?-?[a-z]{1,12}$|1password$"
)
_LABEL = r"(?i)(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key)s?(?:\]|: ?)?$"


def span_of(text: str, match: "re.Match[str]") -> Span:
    """Where the matched value lies, without its quotes or the punctuation that follows it."""
    start, end = match.span(match.lastgroup or 0)
    value = text[start:end].lstrip("\\\"'`")
    start = end - len(value)
    return start, start + len(
        value.rstrip("\\\"'`").removesuffix("**") if value.endswith(("'", '"', "`")) else _cut(value)
    )


def _cut(bare: str) -> str:
    return bare if bare.endswith("...") else bare.rstrip("\\.,;:)}?")


def is_literal(value: str) -> bool:
    """Whether it is a value at all, rather than a variable, a placeholder or a flag."""
    return not re.match(_REFERENCE, value)


def is_chosen(value: str) -> bool:
    """Whether it could be a password in quotes: anything but a switch, a type, a message or a small number."""
    words = value.lower().split()
    if len(value) < (4 if value.isdigit() else 3) or not is_literal(value):
        return False
    if len(words) > 1:
        return not any(word in ORDINARY or "passw" in word for word in words)
    return words[0] not in ORDINARY and words[0] not in FOREIGN_PASSWORDS and not re.match(_LABEL, value)


def is_uncommon(value: str) -> bool:
    """Whether it could be a password without quotes, rather than code, a path or the next word of a sentence."""
    return is_chosen(value) and not re.match(_CODE_OR_PATH, value) and not re.fullmatch("[a-z]+(?:ed|ing|ly)", value)


def is_identifier(value: str) -> bool:
    """Whether it is written like a variable or a type of several words."""
    return bool(re.fullmatch(r"_*[A-Za-z][a-z]*(?:_[a-z]+|[A-Z][a-z]{2,})+|[A-Z]+(?:_[A-Z]+)+", value))


def is_opaque(value: str) -> bool:
    """Whether it mixes letters with digits or symbols, or is random, as no word, number or path does."""
    if len(value) < 6 or " " in value or not is_literal(value):
        return False
    if re.match(_CODE_OR_PATH, value) or re.match(TECHNICAL_TERM, value):
        return False
    return bool(re.search(r"\d|\w[!#$%@^]\w", value) and re.search("[A-Za-z]", value)) or is_random(value)


def is_generated(value: str) -> bool:
    """Whether it is opaque, and not a name made of words and numbers, such as `color-gray-500`."""
    if re.search(r"[{}\[\]\\]|^[(/&].*[/:]|\d{4}-\d\d-\d\dT", value):
        return False
    parts = re.split(r"[-_.:/=,]+", value)
    is_name = len(parts) > 1 and all(re.fullmatch(r"(?:[A-Z]?[a-z]*|[A-Z]*)\d{0,4}[a-z]{0,2}", part) for part in parts)
    return (
        len(value) >= 8
        and not is_name
        and not re.fullmatch(r"[a-z]+(?:[A-Z][a-z]+\d{0,3})+", value)
        and is_opaque(value)
    )


def is_random(run: str) -> bool:
    """Whether it mixes the cases as random base64 does. Names and paths consist of words, and hashes have one case."""
    length = len(run)
    if length < 10 or run.count("/") + run.count("_") + run.count("-") > 2 + length / 16 or run.islower():
        return False
    if min(len(re.findall("[A-Z]", run)), len(re.findall("[a-z]", run))) < length / 8:
        return False
    if re.fullmatch(r"(?:[A-Z][a-z]{2,}+|[A-Z]{2,5}(?![a-z])|[A-Z][a-z](?=[A-Z][a-z]{2})|^[a-z]++|[/_+-])++", run):
        return False
    words = [word for word in re.findall("[A-Z]?[a-z]{3,}|[A-Z]{5,}", run) if re.search("(?i)[aeiou]", word)]
    return sum(map(len, words)) < length / 2
