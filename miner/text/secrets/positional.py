"""Finds passwords that have no label, by their position in an address, a command or a call."""

import re
from collections.abc import Iterator

from miner.text.secrets.values import QUOTED, VALUE, Span, is_chosen, is_literal, is_opaque, is_uncommon, span_of

_LATER = r"[a-z]{0,7}(?![\w-])[^\n|;&]{0,200}?"
_USER = r"[^\s:\"']{1,100}:"
_TAKES_A_SECRET = r"(?! |grep|rg|jq|sed|tee)(?:sudo -s|[^\n|]{0,100}?(?:passw|secret|token|[_-]key|login|cryptsetup))"
# A rule has a sign that the text must hold, a pattern for the text in lower case, and a test of the value.
_RULES = (
    ("://", r"://[^\s:/]{0,100}:(?!\d{1,5}[/?,\s])(?P<secret>[^\s/]{1,200}|[^\s@]{1,100})@[\w\[]", is_chosen),
    ("://", r"://(?P<secret>[\w-]{20,200})@", bool),
    ("@tcp(", r":(?P<secret>[^\s:]{1,100})@tcp\(", is_literal),
    (" -p", rf"(?:mysql|mariadb|7z){_LATER} -p(?!\d{{1,5}}\b){VALUE}", is_uncommon),
    (" -p", rf"(?:sshpass|zip) -p ?(?![\w-]+\.\w){VALUE}", is_chosen),
    (" -p", rf"(?:mongo|sqlcmd|mosquitto_){_LATER} -p {VALUE}", is_opaque),
    ("login ", rf"login(?= -| \S{{1,60}}\.\w){_LATER} -p ?{VALUE}", is_uncommon),
    ("redis-cli", rf"redis-cli{_LATER} -a {VALUE}", is_uncommon),
    ("ldap", rf"ldap{_LATER} -w {VALUE}", is_uncommon),
    ("curl", rf"curl{_LATER} (?:-u ?|--user[ =])[\"']?{_USER}{VALUE}", is_uncommon),
    ("ssh-keygen", rf"ssh-keygen{_LATER} -[np] (?P<secret>{QUOTED})", is_chosen),
    ("pass:", rf"-pass(?:in|out) [\"']?pass:{VALUE}", is_chosen),
    ("htpasswd", rf"htpasswd -[a-z]{{0,4}}b[a-z]{{0,4}}(?: \S{{1,100}}){{1,2}} {VALUE}", is_uncommon),
    ("echo", rf"echo(?: -n)? {VALUE} ?\| ?{_TAKES_A_SECRET}", is_chosen),
    ("identified ", rf"identified(?: with \w{{1,40}})? by (?P<secret>{QUOTED}|[\w#$]{{1,99}}(?=;| acc))", is_chosen),
    ("jwt.", rf"jwt\.(?:sign|encode)\([^,()\n]{{1,80}}, ?(?P<secret>{QUOTED})", is_chosen),
    ("machine ", rf"login \S{{1,100}}\s{{1,20}}password {VALUE}(?=[ \t]*(?:\r?\n|$))", is_chosen),  # .netrc
)


def find(text: str, lowered: str) -> Iterator[Span]:
    """Where these passwords lie. `lowered` is the text in lower case."""
    for sign, pattern, test in _RULES:
        if sign in lowered:
            for start, end in (span_of(text, match) for match in re.finditer(pattern, lowered)):
                if start < end and test(text[start : min(end, start + 300)]):
                    yield start, end
