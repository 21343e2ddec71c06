"""Finds the value that belongs to a label, by the syntax that links the two."""

import re
from collections.abc import Iterable, Iterator

from miner.text.secrets import values
from miner.text.secrets.labels import Kind, Label
from miner.text.secrets.values import QUOTED, VALUE, Span

# How surely a form gives the value to the label.
LITERAL = "the value is literal text, as in NAME=value"
FIELD = "a value without quotes may be code, or the start of a sentence"
NEARBY = "only its looks make it the label's value"

_CLOSE = r"\\?[\"'`*\[\]]{0,3}"
_TYPE = r"(?:\??: ?| As | )[&\w\[][\w.<>\[\]|?&' ]{0,30}?"
_OPERATOR = r"[ \t]{0,20}(?:=>|<-|[:?]?=(?!=)|:(?!:)|：)\*{0,2}[ \t]{0,20}"
# What may follow any label. A form is compiled only if its sign stands soon after the label, to spare the hook.
_FORMS = (
    (">", LITERAL, r"\"?>(?:<!\[CDATA\[)?(?P<secret>[^\n]{1,300}?)(?:\]\]>)?</"),
    ("=", LITERAL, rf"=(?![=>]){VALUE}"),
    ("", LITERAL, rf"(?:{_TYPE} ?=|{_CLOSE}\)? (?:\|\||\?\?|or|===?)| =\n *) ?(?P<secret>{QUOTED})"),
    ("", FIELD, rf"{_CLOSE}{_OPERATOR}{VALUE}"),
    (":", NEARBY, rf"{_CLOSE}: ?[\"']?(?:[A-Z][A-Za-z]{{2,9}}|token) {VALUE}"),  # a header with its scheme
    ("value", LITERAL, rf"(?:</name>|[\s\"',]){{1,40}}<?value\"? ?[:=>] ?(?:(?P<text>\w+)</|{VALUE})"),  # two fields
    (" -", LITERAL, rf"(?:[^\n|;&]{{0,100}}? --(?:body|value|secret-string)|(?: set \w+)? -b)[ =]{VALUE}"),
    (
        ")",
        FIELD,
        rf"(?:(?<=[A-Z]{{3}})[\"'], ?|(?:(?<=Password|PASSWORD)|(?<=_password))\( ?)(?P<secret>{QUOTED}) ?\)",
    ),  # a setter
    ("", NEARBY, rf"{_CLOSE}[ \t]{{1,20}}(?:is )?{VALUE}"),
)
_OF_AN_OPTION = (FIELD, rf"[ \t]+(?:pass:)?(?!\w+=\w){VALUE}")
_OF_A_PASSWORD = (
    (FIELD, rf"(?:(?: [^\s.]{{1,30}}){{0,4}}? is|(?<=phrase)) (?=[\"'])(?P<secret>{QUOTED})"),
    (LITERAL, r"(?<=phrase) is (?P<secret>[a-z]{3,12}(?: (?!and |the |for |so |but )[a-z]{3,12}){3,11})"),
    (FIELD, rf"(?: (?:for|of|to|on|in)(?: \S{{1,40}}){{1,4}}?)?(?: (?:is|was)(?: now| still| set to)?:?|:) {VALUE}"),
)
_END_OF_PHRASE = r"[\"'`]|[.,;)}]*[ \t]*(?:\r?\n|\\n|$|#)|[.,;] | (?:and|but|so|for|on|if|--?\w+)\b"


def find(text: str, labels: Iterable[Label]) -> Iterator[Span]:
    """Where the labelled secrets lie."""
    found = range(0)
    for start, end, kind in labels:
        if (end + 20 in found and start in found) or text[start : end + 1] in ("pin ", "Pin "):
            continue  # this label is itself deep inside a secret, or is a verb
        is_option, after = text[start] == "-", text[end : end + 140]
        forms = [_OF_AN_OPTION] * is_option + [(link, form) for sign, link, form in _FORMS if sign in after]
        for link, form in [*forms, *_OF_A_PASSWORD] if kind in (Kind.PASSWORD, Kind.PIN) else forms:
            if match := values.compiled(form).match(text, end):
                first, last = values.span_of(text, match)
                if text.startswith("[REDACTED]", first):
                    break
                if text[first:last].lower() in text[start:end].lower() and "_" in text[first:last]:
                    continue  # a constant that spells its own name
                if first < last and _is_secret(text, first, last, kind, link, is_option):
                    found = range(first, last)
                    yield first, last
                    break


def _is_secret(text: str, start: int, end: int, kind: Kind, link: str, is_option: bool) -> bool:
    """The weaker the label and its link, the more the value must look like a secret."""
    value, is_password = text[start : min(end, start + 300)], kind is Kind.PASSWORD
    if kind is Kind.PIN or (is_password and value.isdigit()):
        return value.isdigit() and len(value) >= (4 if link is not NEARBY else 6)
    if values.is_opaque(value) if is_password else values.is_generated(value):
        return True
    if kind is Kind.TOKEN or link is NEARBY or not value.isascii():
        return False
    if not is_password and (len(value) < 8 or " " in value or value == "same-origin"):
        return False
    if text[start - 1] in "\"'":
        is_phrase = (
            (is_option or "phrase" in text[max(start - 40, 0) : start]) and " " in value and values.is_literal(value)
        )
        return (is_phrase or values.is_chosen(value)) and not re.fullmatch(r"[A-Z]+_[A-Z_]+|/[a-z/-]+", value)
    if link is LITERAL:
        # After PASSWORD= in a shell or an env file, a name in camel case is no variable.
        is_shell = is_password and text[start - 3 : start].isupper() and "_" not in value
        return (is_shell or not values.is_identifier(value)) and values.is_uncommon(value.removesuffix("ing"))
    if not values.is_uncommon(value) or values.is_identifier(value):
        return False
    if text[start - 4 : start] in (" is ", "was ") and re.search("-|(?:ive|[ai]ble|al|ent|ous|ful|less)$", value):
        return False  # an adjective
    return is_option or bool((is_password or len(value) >= 12) and values.compiled(_END_OF_PHRASE).match(text, end))
