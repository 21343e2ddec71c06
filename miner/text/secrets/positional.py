"""Finds passwords that have no label, by their position in an address, a command or a call."""

import re
from collections.abc import Callable, Iterator

from miner.text.secrets.values import (
    QUOTED,
    VALUE,
    Span,
    is_chosen,
    is_key_argument,
    is_literal,
    is_opaque,
    is_uncommon,
    span_of,
)

_SAME_COMMAND = r"(?![\w-])[^\n|;&]{0,200}?"
_TAKES_A_SECRET = r"sudo -s|[^\n|]{0,100}?(?:passw|secret|token|[_-]key|login|cryptsetup)"
_USER = r"[^\s:\"']{1,100}:"
_ARGUMENT = rf"b?(?P<secret>{QUOTED})"
_Rule = tuple[str, str, Callable[[str], bool]]
# A rule has its keywords, the pattern that follows one, and a test of the value. Patterns see the text in lower case.
_ADDRESSES: list[_Rule] = [
    ("://", r"[^\s:/]{0,100}:(?!\d{1,5}[/?,\s])(?P<secret>[^\s/]{1,200}|[^\s@]{1,100})@[\w\[]", is_chosen),
    ("://", r"(?P<secret>[\w-]{20,200})@", bool),
    ("://", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})", bool),
]
_OPTIONS: list[_Rule] = [
    ("mysql mariadb 7z", rf"(?:dump|admin)?{_SAME_COMMAND} -p(?!\d{{1,5}}\b){VALUE}", is_uncommon),
    ("sshpass", rf" -p ?{VALUE}", is_chosen),
    ("mongo sqlcmd mosquitto_ zip", rf"[a-z]{{0,7}}{_SAME_COMMAND} -p {VALUE}", is_opaque),
    ("login", rf"(?= -| \S{{1,60}}\.\w){_SAME_COMMAND} -p ?{VALUE}", is_uncommon),
    ("redis-cli", rf"{_SAME_COMMAND} -a {VALUE}", is_uncommon),
    ("ldap -password", rf"[a-z]{{0,7}}{_SAME_COMMAND} -w {VALUE}", is_uncommon),
    ("curl", rf"{_SAME_COMMAND} (?:-u ?|--user[ =])[\"']?{_USER}{VALUE}", is_uncommon),
    ("smbclient rpcclient", rf"{_SAME_COMMAND} -u [\"']?[^\s%]{{1,100}}%{VALUE}", is_chosen),
    ("ssh-keygen", rf"{_SAME_COMMAND} -[np] (?P<secret>{QUOTED})", is_chosen),
    ("-pass", rf"(?:in|out) [\"']?pass:{VALUE}", is_chosen),
    ("htpasswd", rf" -[a-z]{{0,4}}b[a-z]{{0,4}}(?: \S{{1,100}}){{1,2}} {VALUE}", is_uncommon),
]
# A command that stores a secret under any name.
_STORING: list[_Rule] = [
    ("secret", rf"s? (?:set|put|generic){_SAME_COMMAND}(?: -b |(?: |literal=)\w{{1,60}}=){VALUE}", is_opaque),
    ("secret", rf"(?<=enable secret)(?: \d)? {VALUE}", is_opaque),
]
_PIPES: list[_Rule] = [
    ("echo", rf" [\"']?{_USER}(?P<secret>[^\s\"']{{1,200}})[\"']? ?\| ?(?:sudo )?(?:chpasswd|base64)", is_chosen),
    (
        "echo printf",
        rf"(?: -n| [\"']?%s(?:\\n)?[\"']?)? {VALUE} ?\| ?(?! |grep|rg|jq|sed|tee)(?:{_TAKES_A_SECRET})",
        is_chosen,
    ),
]
_STRINGS: list[_Rule] = [
    ("identified", rf"(?: with \w{{1,40}})? by (?P<secret>{QUOTED})", is_chosen),
    ("pragma", rf" (?:re)?key ?= ?(?P<secret>{QUOTED})", is_chosen),
    # A user and a password as a call's last two arguments.
    (
        "login auth credential connect signin .begin",
        rf"[a-z]{{0,10}}(?: ?= ?)?\((?:[^()\n]{{0,120}}, ?)?(?:\"[^\"\n]{{1,80}}\"|'[^'\n]{{1,80}}'), ?{_ARGUMENT}[).]",
        is_opaque,
    ),
    # The key of a signature or a cipher, as a call's second argument.
    (
        "jwt. hmac crypt(",
        rf"(?:(?<=\()|[a-z]{{0,6}}\()(?:\{{[^}}\n]{{0,120}}\}}|[^,()\n]{{1,80}}), ?{_ARGUMENT}",
        is_key_argument,
    ),
]


def _by_keyword(rules: list[_Rule]) -> dict[str, list[tuple[str, Callable[[str], bool]]]]:
    found: dict[str, list[tuple[str, Callable[[str], bool]]]] = {}
    for keywords, pattern, test in rules:
        for keyword in keywords.split():
            found.setdefault(keyword, []).append((pattern, test))
    return found


# A group's keywords are looked for only in text that holds the group's sign.
_GROUPS = {
    "://": _by_keyword(_ADDRESSES),
    "@tcp(": _by_keyword([(":", r"(?P<secret>[^\s:]{1,100})@tcp\(", is_literal)]),
    " -": _by_keyword(_OPTIONS),
    "identified by ": _by_keyword(
        [("identified", r" by (?P<secret>[\w#$]{1,99})(?=;| account| default| password)", is_opaque)]
    ),
    "machine ": _by_keyword(
        [("login", rf" \S{{1,100}}\s{{1,20}}password {VALUE}(?=[ \t]*(?:\r?\n|$))", is_chosen)]
    ),  # .netrc
    "secret": _by_keyword(_STORING),
    "|": _by_keyword(_PIPES),
    "'": _by_keyword(_STRINGS),
    '"': _by_keyword(_STRINGS),
}


def find(text: str, lowered: str) -> Iterator[Span]:
    """Where these passwords lie. `lowered` is the text in lower case."""
    for sign in filter(lowered.__contains__, _GROUPS):
        for keyword in filter(lowered.__contains__, _GROUPS[sign]):
            for pattern, test in _GROUPS[sign][keyword]:
                for match in re.finditer(re.escape(keyword) + pattern, lowered):
                    start, end = span_of(text, match)
                    if start < end and test(text[start : min(end, start + 300)]):
                        yield start, end
