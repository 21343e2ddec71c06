"""Removes whatever may be a secret. It errs on the side of removing, so it never rewrites what is stored, and never
sees the user's own rules or guards: those get only the sure rules of `redact`."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from functools import lru_cache
from operator import itemgetter

from miner.text import redact
from miner.text.secrets import labels, looks, values
from miner.text.secrets.labels import Kind
from miner.text.secrets.looks import Look
from miner.text.secrets.values import VALUE, Span
from miner.text.secrets.words import LINKING_WORDS

_REACH = 60
_LOGGING_IN = (
    r"(?i)log(?:ging)? ?[io]n|sign[ -]?in|auth|cred|unlock|wi-?fi|\b(?:admin|root|user(?:name)?"
    r"|account|ssh|sudo|vpn|sql\w*)\b"
)
# A user and a password, whatever the password looks like.
_PAIR = (
    r"(?i:log ?in|sign[ -]?in|cred(?:ential)?s|account)\b(?:[^\n.]{0,40}?(?:with|as|are|is|using|use|:)"
    r" [a-z][\w.@-]{1,60} / |\([\"'][\w.@-]{1,60}[\"'], ?(?=[\"']))" + VALUE
)
# The word that ends a statement about a password, or a run of short groups or of words after a colon.
_STATED = (
    rf"(?:(?: \S{{1,30}}){{0,4}}?(?: (?:{LINKING_WORDS}):? |: |'s )|(?<=pw) |[^ -~]{{1,3}}?[「“：])"
    rf"(?P<secret>[{values.LETTERS}]{{7,60}}+|[a-z]{{4}}(?: [a-z]{{4}}){{3}})(?=[,.;!)」”]|$|\n)"
)
# The word right after the label, as in "user admin and password sunflower".
_BESIDE = rf" (?P<secret>[{values.LETTERS}]{{6,60}}+)(?=[,.;!]|$|\n)"
_QUOTED_NEXT = r" (['\"])(?P<secret>[^\s'\"]{6,100})\1"
_CHANGING, _CHANGED_TO = r"(?i)\b(?:changed?|(?:re)?set|updated?) ", rf" to (?P<secret>[{values.LETTERS}]{{7,60}}+) "
_ADJECTIVE = (
    r"[a-z]+(?:-\w+)*(?:ed|ing|ive|ble|al|ent|ous|ful|less|ic|ory|lich|ig|fen|oire|ect[aoe]?|[aiá][dt][ao]|[oó]ri[ao]|ide)$"
    r"|[а-я]+(?:ый|ен|ан)$|.*passw"
)
_SEED_PHRASE = r"(?i:seed)[^\n]{0,20}?[:=\"'] ?(?P<secret>[a-z]{3,8}(?: [a-z]{3,8}){11,23})"
_SPOKEN_PHRASE = (
    rf"(?: \S{{1,30}}){{0,5}}? (?:{LINKING_WORDS}):? (?P<secret>[^\W\d_]+(?: [^\W\d_]+){{3,11}})(?=[,.;!]|$|\n)"
)
# A code that stands in for a password.
_CODE = (
    r"(?i)\b(?:recovery|backup|verification|security|access|unlock|reset|one-time|2fa|mfa|t?otp) codes?\b[^\n\d]{0,30}?"
    r"(?<![\w-])(?P<secret>(?=[a-z-]{0,30}\d)[a-z\d][a-z\d-]{5,60}+|\d{3,4}(?: \d{3,4}){1,3})(?![\w/]|\.\w)"
)
# A word with a digit in the place of a vowel.
_DISGUISED = r"(?=[\w-]{9})[A-Za-z]+[0134](?!j)[a-z][A-Za-z]{2,}(?:[-_]\w{1,4})?"
_PASSPHRASE = r"(?<![\w/.-])[^\W\d_]{3,12}(?:-[^\W\d_]{3,12}){2,}(?![\w/(-])"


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
    guessed = [(start, end) for start, end in _by_looks(text, found, strict) if text[start : start + 7] not in commits]
    return redact.replaced(text, [*guessed, *_codes(text, lowered), *_in_words(text, lowered, found, strict)])


def _by_looks(text: str, found: list[labels.Label], strict: bool) -> Iterator[Span]:
    for start, end, look in looks.find(text):
        at = bisect_left(found, start, key=itemgetter(0))
        near = [each for each in found[max(at - 2, 0) : at + 1] if start - _REACH < each[1] and each[0] < end + _REACH]
        near = [label for label in near if not start <= label[0] < end or label[2] is Kind.PASSWORD]
        if text[start:end].isalnum() and look is Look.PASSWORD and looks.is_in_a_path(text, start):
            continue
        if look is Look.PASSWORD and not re.match(r"[\w.-]+\.[a-z]{2,4}$|\w+\(", text[start : end + 1].rstrip()):
            yield start, end
        elif look is Look.GENERATED:
            # A word that makes it public counts only if no label stands between that word and the value.
            since = max((last for _, last, _ in near if last <= start), default=0)
            since = max(since, start - 200)
            if not looks.is_public(text[since:end], (start - since, end - since)):
                yield start, end
        elif _is_spoken_of(text, start, end, [kind for _, _, kind in near], strict):
            yield start, end


def _is_spoken_of(text: str, start: int, end: int, kinds: list[Kind], strict: bool) -> bool:
    """Whether the text around an odd value makes it a secret."""
    value, before = text[start:end], text[max(start - _REACH, 0) : start]
    if re.fullmatch(r"(?i)[\da-f-]{36}", value):
        is_suspect = kinds or re.search(r"[A-Z]=$", before) or (strict and before.endswith(("'", '"')))
        return bool(is_suspect) and not looks.is_public(text, (start, end))
    is_name = re.fullmatch(
        r"[A-Z_-]+\d*|[A-Z\d]*[_-][A-Z\d_-]+|[\da-f]{7,12}|.*[._-]v?\d|\w+_\w+_\w+|.*\d\.\d.*", value
    )
    is_part = text.startswith(("(", "/", "="), end) or re.search(r"\.$|/\S*/$", before)
    if is_name or is_part or not values.is_opaque(value.partition("@")[0] if "/" in before[-1:] else value):
        return False
    if Kind.PASSWORD in kinds or Kind.CREDENTIAL in kinds or (strict and re.fullmatch(_DISGUISED, value)):
        return True
    if not re.search(_LOGGING_IN, before + text[end : end + _REACH // 2]) and Kind.TOKEN not in kinds:
        return False
    is_set_apart = re.search(r"(?:\w ?/ ?|\w:|\[\[|[\"'], ?[\"'])$", before) and "-" not in value
    is_given = strict and re.search(r"(?i)(?:log|sign)[ -]?in\b.* (?:with|and) $", before)
    return bool(is_set_apart or is_given or re.fullmatch(r"[^\W\d_]{5,}_?\d{2,}!?", value))


def _codes(text: str, lowered: str) -> Iterator[Span]:
    for word in values.compiled(" code").finditer(lowered):
        if code := values.compiled(_CODE).search(text, max(word.start() - 12, 0), word.end() + 110):
            yield code.span("secret")


def _in_words(text: str, lowered: str, found: list[labels.Label], strict: bool) -> Iterator[Span]:
    """Passwords that read like words."""
    if (" / " in text or "ogin(" in text) and any(each in lowered for each in ("log", "sign", "cred", "account")):
        pairs = (values.span_of(text, match) for match in re.finditer(_PAIR, text))
        yield from (span for span in pairs if values.is_uncommon(text[slice(*span)]))
    for start, end, kind in found:
        words = text[start:end].lower().endswith("phrase") and values.compiled(_SPOKEN_PHRASE).match(text, end)
        if words and values.is_uncommon(first := words["secret"].split()[0]) and not re.match(_ADJECTIVE, first):
            yield words.span("secret")
        if text[start:end].lower().endswith("seed") and (words := values.compiled(_SEED_PHRASE).match(text, end - 4)):
            yield words.span("secret")
        if kind is Kind.PIN and text[start:end] == "PIN":
            digits = values.compiled(r"(?<![\w.-])\d{4,8}(?![\w-])").finditer(text, max(start - 20, 0), end + 40)
            yield from (match.span() for match in digits)
        if kind is not Kind.PASSWORD and not re.search(r"(?i)user\S* \S+ pass$", text[max(start - 60, 0) : end]):
            continue
        phrase = values.compiled(_PASSPHRASE).search(text, end, end + _REACH + 40)
        if phrase and phrase.start() < end + _REACH and not re.search("\n|(?i:passw)", text[end : phrase.end()]):
            yield phrase.span()
        if (quoted := values.compiled(_QUOTED_NEXT).match(text, end)) and values.is_chosen(quoted["secret"]):
            yield quoted.span("secret")
        stated = values.compiled(_STATED).match(text, end)
        if not stated and re.search(_CHANGING, text[max(start - 30, 0) : start]):
            stated = values.compiled(_CHANGED_TO).match(text, end)
        if strict and not stated and re.search(_LOGGING_IN, text[max(start - _REACH, 0) : start]):
            stated = values.compiled(_BESIDE).match(text, end)
        if stated and values.is_uncommon(stated["secret"]) and not re.match(_ADJECTIVE, stated["secret"]):
            yield stated.span("secret")
