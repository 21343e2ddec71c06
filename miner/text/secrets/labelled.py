"""Finds the value that belongs to a label, by the syntax that links the two."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache

from miner.text.secrets import labels, values
from miner.text.secrets.labels import Kind
from miner.text.secrets.values import QUOTED, VALUE, Span
from miner.text.secrets.words import CONTINUING_WORDS, LINKING_WORDS


class Link(Enum):
    """How surely the syntax gives the value to the label."""

    ARGUMENT = "the syntax marks where the value ends, so it may be a phrase or look like code"
    SETTING = "the value is literal text, as in NAME=value"
    FIELD = "a value without quotes may be code, or the start of a sentence"
    NEARBY = "only its looks make it the label's value"


_CLOSE = r"\\?[\"'`*\[\]]{0,3}"
_STRING = rf"(?:[bru@LN]|<<|\[ ?|[A-Za-z_.:]{{1,30}}\()?(?P<secret>{QUOTED})"
_TYPE = r"(?:\??: ?| As | )[&\w\[][\w.<>\[\]|?&' ]{0,30}?"
_OPERATOR = r"(?:=>|<-(?= )|(?:[:?]|\|\||\{[a-z; ]{1,30}\} )?=(?!=)|:(?!:)|：|->(?= ))"
_LINKS_IN_TEXT = "|".join(sorted(word if word >= "\u3000" else f"(?<= ){word}(?=[:\\s])" for word in LINKING_WORDS))
_STRING_OR_VALUE = rf"(?:(?:(?<==)\r?\n *)?{_STRING.replace('secret', 'string')}|{VALUE})"
_NEXT_FIELD = (
    r"(?:</\w+>|type +=[ \w]{1,20}\n|[\s\"',{\\]){1,40}<?(?i:\w{0,12}value|default)\\?\"?(?: ?[:=] ?|>)"
    r"|</key>\s{0,40}<string>"
)
# What may follow a label. The first form that gives a secret counts. A form is tried only if one of its signs stands
# soon after the label, because compiling every pattern would cost the hook 10 ms.
_FORMS = (
    # <name>value</name>
    (">", Link.SETTING, r"\"?(?: [\w:]{1,30}=\"[^\"\n]{0,200}\"){0,4}>(?P<secret>[^<\n]{1,300})</"),
    # a literal in long brackets: XML's CDATA, or Lua's string
    ("]]", Link.ARGUMENT, r"(?:><!\[CDATA| ?= ?\[)\[(?P<secret>[^\n]{1,300}?)\]\]"),
    # NAME=value
    ("=", Link.SETTING, rf"=(?![=>]){VALUE}"),
    # name: Type = "value", and a default as in `env.NAME || "value"`
    ("= || ?? ] )", Link.SETTING, rf"(?:{_TYPE} ?=|{_CLOSE}\)? (?:\|\||\?\?|or|===?(?= ))) ?{_STRING}"),
    # name = value, "name": value
    ("= : ： <- ->", Link.FIELD, rf"{_CLOSE}[ \t]{{0,20}}{_OPERATOR}\*{{0,2}}[ \t]{{0,20}}{_STRING_OR_VALUE}"),
    # Header: Scheme value, Cookie: name=value
    (
        ": = ,",
        Link.NEARBY,
        rf"{_CLOSE} ?[:=,] ?[\"']?(?:[A-Z][A-Za-z]{{2,9}}|token|basic|[\w.-]{{1,30}}(?==))[ =]{VALUE}",
    ),
    # a name and its value as two fields, in YAML, JSON, XML or HCL
    ("value default <string>", Link.SETTING, rf"(?:{_NEXT_FIELD})(?:(?P<text>[^<\s]+)</|{VALUE})"),
    # a call's next argument, or that of a chained call
    ("( ,", Link.NEARBY, rf"(?:[\"']?, ?|[\"']\)\.\w{{1,12}}\(|\(){_STRING}"),
    # a command that names the secret, and then gives its value
    ("-- <<<", Link.SETTING, rf"[^\n|;&]{{0,100}}? (?:--(?:body|value|secret-string|plaintext)[ =]|<<< ?){VALUE}"),
    # a declaration that ends in a string, as in `name{"value"}` or `name PIC X(8) VALUE 'value'`
    ("{ value", Link.SETTING, rf"(?:[\w :()]{{0,30}}(?:\{{ ?| VALUE ))(?P<secret>{QUOTED})(?!\s?:)"),
    # a script's answer to a prompt
    (
        "send",
        Link.SETTING,
        r"[^\n]{0,20}\s{1,20}(?:\w{1,20}\.)?send\w{0,4}[ (](?:-- )?[\"'](?P<secret>[^\"'\\\n]{1,99})",
    ),
    # NAME value, a table's cell, or a value on the next line
    ("", Link.NEARBY, rf"{_CLOSE}(?:[ \t]{{1,20}}(?:[|–—-] +)?|'s |:? ?(?:[|>]-?)?\r?\n\s{{0,20}}|(?<=[^ -~])){VALUE}"),
)
# define("NAME", "value") and setName("value"), where even a plain word is the secret.
_SETTER = rf"(?:[\"'], ?|\()(?P<secret>{QUOTED})\)"
_SETS = r"(?:set|define|put|env|with)\w{0,20}(?:\([\"'][\w.]{0,30})?$"
_VALUE_FIELD_FIRST = rf"- value: {VALUE}\s{{1,40}}(?:name|key): [\"']?$"
_STATEMENT = rf"(?:{_LINKS_IN_TEXT}|[:：]):?\s{{0,9}}(?={VALUE})"
_PLAIN_STATEMENT = (
    rf"(?: (?:for|of|to|on|in)(?: \S{{1,40}}){{1,4}}?)?(?: (?:is|was)(?: now| still| set to)?:?|:) {VALUE}"
)
_PASSPHRASE = r" is (?P<secret>[a-z]{3,12}(?: (?!and |the |for |so |but )[a-z]{3,12}){3,11})"
_QUOTED_PASSPHRASE = rf"(?: [^\s.]{{1,30}}){{0,4}}? is (?=[\"'])(?P<secret>{QUOTED})"
_FOR_AN_ACCOUNT = rf" \w+ \S{{1,100}} ?= ?{_STRING}"
_AS_THE = r"s (?:the|my|our|your|its)(?: \w+){0,2} $"
_VALUE_FIRST = rf"(?<!\S){VALUE},?(?: [-–—])? (?:a|i|(?:that|it)(?:'| i)){_AS_THE}"
_LOGIN = rf"(?: [^\s.]{{1,30}}){{0,4}}?(?::| are| is| =| -+>| [-–—]) \S{{1,40}}?(?::| ?/ ?){VALUE}"
# user, password = "name", "value"
_FIRST_OF_A_PAIR = r"(?m)^[ \t]*(?:\w+ )?[\w.]+, ?\Z"
_SECOND_OF_A_PAIR = rf" :?= [(\[]?(?:{QUOTED}|[\w.]{{1,40}}), ?(?P<secret>{QUOTED})(?![ \t]*[:=,])"
_IN_A_CONNECTION_STRING = r"=(?P<secret>[^\s;\"']{1,200});"
# change_password USER value
_AFTER_A_USER = rf" [\w.@-]{{1,40}} {VALUE}"
# A word of letters, digits and a symbol is a password by its looks, if it stands soon after the label.
_STRONG_PASSWORD = rf"(?: [^\s.]{{1,30}}){{1,5}}? (?=\S{{0,30}}\d)(?=\S{{0,30}}[A-Za-z\d][!#$%^*]){VALUE}"
_END_OF_PHRASE = r"[\"'`]|[.,;)}]*[ \t]*(?:\r?\n|\\n|$|#)|[.,;] | (?:and|but|so|for|on|if|--?\w+)\b"
_ENGLISH_LABELS = ("password", "secret", "token", "key", "auth", "credentials")
_REACH = 60  # how far a sentence may go on between a label and its value

_compiled = cache(re.compile)


def find(text: str, lowered: str) -> Iterator[Span]:
    """Where the labelled secrets lie."""
    found = range(0)
    for start, end, kind in labels.find(text, lowered):
        if end + 20 in found and start in found:
            continue  # this label is itself deep inside a secret
        for match, link in _candidates(text, start, end, kind):
            first, last = values.span_of(text, match)
            if link is Link.SETTING and text.startswith("[REDACTED]", first):
                break  # an earlier pass found this label's value
            if "_" in text[first:last] and lowered[first:last] in lowered[start:end]:
                continue  # a constant that spells its own name
            if first < last and _is_secret(text, first, last, kind, link):
                found = range(first, last)
                yield first, last
                break


def _candidates(text: str, start: int, end: int, kind: Kind) -> Iterator[tuple["re.Match[str]", Link]]:
    """Each value that may belong to the label between `start` and `end`."""
    name, before = text[start:end].lower(), max(start - 100, 0)
    if text[start:end] in ("pin", "Pin") and not _compiled("[\"']? ?[:=]| (?:is|for|code) ").match(text, end):
        return  # the verb
    follows_a_name = "," in text[max(start - 2, 0) : start] and _compiled(_FIRST_OF_A_PAIR).search(text, before, start)
    if follows_a_name and (pair := _compiled(_SECOND_OF_A_PAIR).match(text, end)):
        yield pair, Link.FIELD
        return
    after = text[end : end + 140].lower()
    forms = [(link, form) for signs, link, form in _FORMS if not signs or any(map(after.__contains__, signs.split()))]
    # Only a word with a digit, a symbol or capitals inside can be a secret by its looks.
    has_odd_word = bool(_compiled(r"\d|[!#$%@^]|[a-z][A-Z][a-z]{0,3}[A-Z]").search(text, before, end + 200))
    if name.startswith("-"):
        forms.insert(0, (Link.FIELD, rf"[ \t]+(?:pass:)?(?!\w+=\w){VALUE}"))
        if kind is Kind.PASSWORD:
            forms.insert(0, (Link.ARGUMENT, rf"[ =](?=[\"'])(?P<secret>{QUOTED})"))
    if kind is Kind.PASSWORD and name.startswith(("change", "set", "reset")):
        forms.append((Link.NEARBY, _AFTER_A_USER))
    if kind is Kind.PASSWORD and text.endswith(";", 0, start):
        forms.insert(0, (Link.ARGUMENT, _IN_A_CONNECTION_STRING))
    if kind is Kind.PASSWORD and (form := _column_form(text[before:start], after)):
        forms.append((Link.NEARBY, form))
    if name.startswith("cred"):
        forms.insert(0, (Link.NEARBY, _LOGIN))
    if name.startswith(("set", "with")) or (")" in after and _compiled(_SETS).search(text, max(start - 24, 0), start)):
        forms.append((Link.FIELD, _SETTER))
    if name == "password" and after.startswith(" for '"):
        forms.append((Link.SETTING, _FOR_AN_ACCOUNT))
    if name == "passphrase":
        forms.append((Link.ARGUMENT, _QUOTED_PASSPHRASE))
        forms.append((Link.SETTING, _PASSPHRASE))
    if name in ("password", "passphrase", "passcode", "pin", "pw") and any(
        map(after.__contains__, (" is", " was", ":"))
    ):
        forms.append((Link.FIELD, _PLAIN_STATEMENT))
    if kind is Kind.PASSWORD:
        forms.append((Link.NEARBY, _STRONG_PASSWORD))
    for link, form in forms:
        if (has_odd_word or link is not Link.NEARBY) and (match := _compiled(form).match(text, end)):
            yield match, link
    if "- value" in text[before:start] and (match := _compiled(_VALUE_FIELD_FIRST).search(text, before, start)):
        yield match, Link.SETTING
    if not has_odd_word:
        return
    yield from ((match, Link.NEARBY) for match in _later_in_the_sentence(text, name, end, kind))
    if _compiled(_AS_THE).search(text, before, start) and (
        match := _compiled(_VALUE_FIRST).search(text, before, start)
    ):
        yield match, Link.NEARBY


def _column_form(before: str, after: str) -> str | None:
    """The pattern for the first row's cell, if the label heads a column of an INSERT or a Markdown table."""
    if "values" in after and "(" in before:
        skipped = before.rpartition("(")[2].count(",")
        return rf"[\w ,\"`]{{0,100}}\)\s{{0,9}}(?i:values) ?\((?:[^,\n]{{1,100}}, ?){{{skipped}}}(?P<secret>{QUOTED})"
    if "---" in after and (skipped := before.rpartition("\n")[2].count("|")):
        return rf"[^\n]{{0,100}}\n[ |:\r-]{{3,200}}\n(?:[^|\n]{{0,100}}\|){{{skipped}}} {{0,40}}{VALUE}"
    return None


def _later_in_the_sentence(text: str, name: str, end: int, kind: Kind) -> Iterator["re.Match[str]"]:
    """The values that follow a linking word or a colon, as in "the password for staging is X"."""
    if text[end : end + 1] not in " ," and text[end : end + 1].isascii():
        return
    rest = _compiled(r"[.!?;] |[\n。]").split(text[end : end + _REACH], 1)[0]
    next_word = rest[1:].partition(" ")[0].lower()
    if name in _ENGLISH_LABELS and next_word.isascii() and next_word.isalpha() and next_word not in CONTINUING_WORDS:
        return
    reach = end + (min(len(rest), _REACH // 2) if kind in (Kind.TOKEN, Kind.KEY) else len(rest))
    for link in _compiled(rf"{_LINKS_IN_TEXT}|[:：](?=\s)|：").finditer(text, end, reach + 1):
        if match := _compiled(_STATEMENT).match(text, link.start()):
            yield match


def _is_secret(text: str, start: int, end: int, kind: Kind, link: Link) -> bool:
    """The weaker the label and its link, the more the value must look like a secret."""
    value = text[start : min(end, start + 300)]
    if kind is Kind.PIN:
        return value.isdigit() and 4 <= len(value) <= 8
    if link is Link.ARGUMENT:
        return values.is_chosen(value) or (" " in value.strip() and values.is_literal(value))
    if kind is Kind.KEY:
        return len(value) >= 13 and values.is_generated(value)
    if kind is Kind.TOKEN:
        return values.is_generated(value)
    if values.is_opaque(value) if kind is Kind.PASSWORD else values.is_generated(value):
        return True
    if kind is Kind.PASSWORD and value.isdigit() and len(value) >= 6:
        return True
    if link is Link.SETTING and values.is_opaque(value):
        return True
    if link is Link.NEARBY or (kind is Kind.CREDENTIAL and (len(value) < 8 or " " in value or value == "same-origin")):
        return False
    if text[start - 1] in "\"'":
        return values.is_chosen(value) and value.isascii() and not re.fullmatch(r"[A-Z]+_[A-Z_]+|/[a-z/-]+", value)
    if link is Link.SETTING:
        # After PASSWORD= in a shell or an env file, a name in camel case is no variable.
        is_shell = kind is Kind.PASSWORD and text[start - 3 : start].isupper() and "_" not in value
        return (is_shell or not values.is_identifier(value)) and values.is_uncommon(value.removesuffix("ing"))
    if not values.is_uncommon(value) or values.is_identifier(value) or not value.isascii():
        return False
    if text[start - 4 : start] in (" is ", "was ") and re.search("-|(?:ive|[ai]ble|al|ent|ous|ful|less)$", value):
        return False  # an adjective
    is_option = text[max(start - 40, 0) : start].rstrip().rpartition(" ")[2].startswith("--")
    return is_option or bool((kind is Kind.PASSWORD or len(value) >= 12) and _compiled(_END_OF_PHRASE).match(text, end))
