"""Finds the secrets that are several words or only digits: passphrases, seed phrases, PINs and one-time codes."""

from collections.abc import Iterator, Sequence

from miner.text.secrets.labels import Kind, Label
from miner.text.secrets.values import Span, compiled
from miner.text.secrets.words import LINKING_WORDS, ORDINARY

_WORDS = r"(?P<secret>[^\W\d_]{1,15}+(?:[ -][^\W\d_]{1,15}+){2,11})"
_END = r"(?= ?[,.;!)\"'`»”」]|$|\n)"
_LINK = rf"(?: (?:{LINKING_WORDS})|[\"']? ?[:=]|[^ -~]{{0,3}}? ?(?=[\"'«“「]))[:\s]*(?P<quote>[\"'`«“「] ?)?"
_PHRASE = rf"(?: \S{{1,30}}){{0,6}}?{_LINK}{_WORDS}{_END}"
# An app password is four groups of four letters.
_GROUPS = r" [a-z]{4} [a-z]{4} [a-z]{4}(?![\w-])(?<=\W[a-z]{4}.{15})"
_SEED = r"(?<![\w-])[a-z]{3,8}(?: [a-z]{3,8}){11,23}(?![\w-])"
_PIN = r"(?<![\w.-])\d{4,8}(?![\w-])"
# A code that stands in for a password.
_CODE = (
    r"(?i)\b(?:recovery|backup|verification|security|access|unlock|reset|one-time|2fa|mfa|t?otp) codes?\b[^\n\d]{0,30}?"
    r"(?<![\w-])(?P<secret>(?=[a-z-]{0,30}\d)[a-z\d][a-z\d-]{5,60}+|\d{3,4}(?: \d{3,4}){1,3})(?![\w/]|\.\w)"
)


def find(text: str, lowered: str, labels: Sequence[Label]) -> Iterator[Span]:
    """`lowered` is the text in lower case."""
    for word in compiled(" code").finditer(lowered) if " code" in lowered else ():
        if code := compiled(_CODE).search(text, max(word.start() - 12, 0), word.end() + 110):
            yield code.span("secret")
    for groups in compiled(_GROUPS).finditer(text) if labels or "login" in lowered else ():
        if len(compiled("[aeiouy]").findall(text, groups.start() - 4, groups.end())) < 5 and not _ordinary_share(
            groups[0]
        ):
            yield groups.start() - 4, groups.end()
    if "seed" in lowered or "mnemonic" in lowered or "phrase" in lowered or "wallet" in lowered:
        yield from (run.span() for run in compiled(_SEED).finditer(text) if _ordinary_share(run[0]) < 0.1)
    for start, end, kind in labels:
        if text[start:end] == "PIN":
            yield from (digits.span() for digits in compiled(_PIN).finditer(text, max(start - 20, 0), end + 40))
        phrase = kind is Kind.PASSWORD and compiled(_PHRASE).match(text, end)
        if phrase and _is_a_passphrase(phrase["secret"], lowered[start:end], bool(phrase["quote"])):
            yield phrase.span("secret")


def _is_a_passphrase(words: str, label: str, is_quoted: bool) -> bool:
    """Whether the words are the value, rather than a message or the rest of a sentence about a password."""
    if is_quoted:
        return words.islower() and not compiled("passw|required|must|enter|invalid|wrong").search(words)
    first = words.replace("-", " ").split()[0]
    if first.lower() in ORDINARY or compiled("(?:ed|ing|ly)$").search(first):
        return False
    return "phrase" in label or (words.count(" ") > 2 and not _ordinary_share(words)) or " " not in words


def _ordinary_share(words: str) -> float:
    each = words.lower().split()
    return sum(word in ORDINARY for word in each) / len(each)
