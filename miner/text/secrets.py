"""Whether a value that stands where a secret could is one."""

import re

# What follows "password is" or "--token" in a sentence, or in code that holds no secret.
_ORDINARY = """
a also always an and any are argument as at because before blank bool boolean but by can correct does empty every false
field fine first flag for from good here if in incorrect input instead int into invalid is it its itself just kept
keychain long manager must my never new nil no none not null number of ok on only option optional or our parameter pass
password please prompt read reset right safe same secret sent set short should so still str string such that the their
there this to token too true undefined unknown unless unset user valid value vault via was weak what when where which
will with without wrong yes you your
"""
ORDINARY = frozenset(_ORDINARY.split())
REFERENCE = (
    r"\[REDACTED|\$[{(]|\$[A-Z_][A-Z0-9_]*(?![\w$!#])|\$[a-z_]+$|<[\w -]+(?:>$|>\W|$)|\{\{|\{\w+\}|--[a-z-]*$|[\W_x]*$"
    r"|(?:os|process|self|settings|config|import)\.\w"
)
NOT_A_VALUE = r"[~.]{0,2}/(?:[\w.-]+/)*[a-z.][\w.-]*$|https?:|[a-zA-Z_.]+[(\[]|[\w/-]+\.[a-z]{1,4}(?::\d+)*$"


def is_literal(value: str) -> bool:
    """A value at all, rather than a variable, a placeholder or a flag."""
    return not re.match(REFERENCE, value)


def is_chosen(value: str) -> bool:
    """In a setting, anything but a switch, a type's name or a small number could be a password."""
    is_plain = value.lower().rstrip("}") in ORDINARY or len(value) < (4 if value.isdigit() else 3)
    return is_literal(value) and not is_plain


def is_uncommon(value: str) -> bool:
    """It could be a password, rather than the next word of a sentence or a call in code."""
    return is_chosen(value) and not re.fullmatch(r"[a-z]{2,12}(?:ed|ing|ly)|[A-Za-z_.]+\([A-Za-z_]*", value)


def is_opaque(value: str) -> bool:
    """It reads as a made-up value, rather than a word, a number, a path or code."""
    if len(value) < 7 or not value.isascii() or not is_literal(value) or re.match(NOT_A_VALUE, value):
        return False
    return bool(re.search(r"\d", value) and re.search("[A-Za-z]", value)) or is_random(value)


def is_credential(value: str) -> bool:
    """For a name that is assigned to, a long string of words counts too."""
    return is_opaque(value) or (is_literal(value) and bool(re.fullmatch(r"[a-z-]{12,}|\d{8,}", value)))


def is_random(run: str) -> bool:
    """Random base64 mixes the cases evenly. Names and paths consist of words, and hashes have one case."""
    length = len(run)
    if min(len(re.findall("[A-Z]", run)), len(re.findall("[a-z]", run))) < length / 8:
        return False
    words = [word for word in re.findall("[A-Z]?[a-z]{3,}|[A-Z]{5,}", run) if re.search("(?i)[aeiou]", word)]
    return sum(map(run.count, "/_-")) <= 2 + length / 16 and sum(map(len, words)) < length / 2
