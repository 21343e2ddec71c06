"""Replaces secrets in text with a placeholder.

A rule is a literal cue, a pattern for what follows it, and a test of the value. Each pattern is bounded or consumes
what it scans, so the time is linear in the text. It is compiled only once its cue has been seen.
"""

import re

from miner.text.secrets import is_chosen, is_credential, is_literal, is_opaque, is_random, is_uncommon

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing it would slow every prompt
    from collections.abc import Callable, Iterator

    Test = Callable[[str], bool]

# Raise it whenever a rule changes: stores that an older version wrote are then redacted again.
VERSION = 1
PLACEHOLDER = "[REDACTED]"

VALUE = r"(?P<secret>\\?\"[^\"\n]{1,300}\"|'[^'\n]{1,300}'|`[^`\n]{1,300}`|[\"'`]?[^\s\"'`]+)"
ASSIGNED = r"\\?[\"'`*\]]{0,2}[ \t]{0,9}(?:=>|:=|[:=])(?![=:])\*{0,2}[ \t]{0,9}"
STATED = r"(?: (?:for|of|to|on|in)(?: \S{1,40}){1,4}?)?(?: (?:is|was|to)(?: now| still| set to)?:? |: )"
LOOSELY_STATED = r"(?:'s|:| ->|(?: \S{1,20}){0,3}? (?:(?:(?:is|was) )?(?:changed|set|reset) to|is|was|be):?)\s{1,9}"
WORD = r"(?:word|wd|phrase|code)"
NAMED_KEY = "(?:{})".format(
    "|".join(
        f"(?<={name}key)|(?<={name}[ _-]key)"
        for name in ("api", "access", "secret", "private", "signing", "license", "master", "encryption", "account")
    )
)
VARIABLE = rf"(?:S|WORD|WD|PHRASE|D)?(?:_(?!PATH|FILE|DIR|URL|NAME|ENV|STORE)[A-Z0-9_]{{1,20}})? ?=(?!=) ?{VALUE}"
FLAG = rf"(?:[a-z]{{1,12}}-){{0,3}}(?:pass{WORD}?|pwd?|secret|token|(?:api|access|secret|auth)-?key)(?:=|[ \t]+){VALUE}"
SAME_COMMAND = r"[^\n|;&]{0,200}?"
PEM_BODY = r"(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,48}-----|(?:(?:\s|\\[nr]){1,9}[A-Za-z0-9+/=]{16,}+)++"

# A cue in lower case matches any case, and its pattern sees the text in lower case.
_RULES: "tuple[tuple[str, str, Test], ...]" = (
    ("-----BEGIN", rf" [A-Z0-9 ]{{0,30}}PRIVATE KEY[A-Z ]{{0,6}}-----(?:{PEM_BODY})", bool),
    ("eyJ", r"(?<![\w-]eyJ)[\w-]{6,}+\.[\w-]{2,}+(?:\.[\w-]*+){1,3}", bool),
    ("://", r"[^\s:/]{0,100}:(?!\d{1,5}[/?,\s])(?P<secret>[^\s/]{1,200}|[^\s@]{1,100})@[\w\[]", is_literal),
    ("://", r"(?P<secret>[\w-]{20,200})@", bool),
    ("://", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})", bool),
    ("authorization", rf"[\"']?: ?[\"']?(?:\w{{3,10}} )?{VALUE}", is_credential),
    ("bearer cookie", rf":? {VALUE}", is_opaque),
    ("PASS _PW SECRET TOKEN KEY CREDENTIAL _AUTH _SALT _DSN _PAT", VARIABLE, is_chosen),
    ("_KEY _SALT _DSN", rf": {VALUE}", is_opaque),
    ("--", FLAG, is_uncommon),
    ("--", rf"(?:key|auth)[= ]{VALUE}", is_opaque),
    ("echo", rf" {VALUE} ?\| ?(?:sudo -s|[^\n|]{{0,100}}?--(?:password-stdin|with-token))", is_chosen),
    ("identified", rf" by (?=[\"']){VALUE}", is_chosen),
    ("sig= signature= auth=", r"(?P<secret>[\w%+/=.~-]+)", is_opaque),
    ("cred", rf"(?:s|entials)(?::| are| is) \S{{1,40}}?(?::| ?/ ?){VALUE}", is_opaque),
    ("mysql mariadb", rf"{SAME_COMMAND} -p{VALUE}", is_uncommon),
    ("sshpass login", rf"{SAME_COMMAND} -p ?{VALUE}", is_uncommon),
    ("redis-cli", rf"{SAME_COMMAND} -a {VALUE}", is_uncommon),
    ("curl", rf"{SAME_COMMAND} (?:-u ?|--user[ =])[\"']?[^\s:]{{1,100}}:{VALUE}", is_uncommon),
    ("pass", r"phrase is (?P<secret>[a-z]{3,12}(?: (?!and |the |for |so |but )[a-z]{3,12}){3,11})", is_uncommon),
    ("pass", rf"(?<!nopass){WORD}(?:{ASSIGNED}|{STATED}){VALUE}", is_uncommon),
    ("pass", rf"(?:{WORD} |(?<![a-z]pass)(?<!- pass){ASSIGNED}){VALUE}", is_opaque),
    ("pass", rf"{WORD}(?:\"?: ?\"|>)(?P<secret>[^\"<\n]{{1,300}})(?:\"|</)", is_chosen),
    ("pass", rf"{WORD}{LOOSELY_STATED}{VALUE}", is_opaque),
    ("pw", rf"(?<![a-z]pw)d?(?:{ASSIGNED}| is ){VALUE}", is_opaque),
    ("secret token credential", rf"(?:(?<!token)s)?{ASSIGNED}{VALUE}", is_credential),
    ("secret token credential", rf"(?:{STATED}| (?![(])){VALUE}", is_opaque),
    ("key", rf"{NAMED_KEY}{ASSIGNED}{VALUE}", is_credential),
    ("key", rf"(?:{NAMED_KEY}(?:{STATED}| )|(?<= key)(?: is|:) |(?<=[?&]key)=){VALUE}", is_opaque),
    (
        "密码 密钥 口令 令牌 비밀번호 パスワード senha contraseña passwort",
        r"(?:是|为|는|は| é| es| ist)?[:：= ]{0,3}(?P<secret>[!-~]{6,})",
        is_opaque,
    ),
)
RULES: "dict[str, list[tuple[str, Test]]]" = {}
for _cues, _pattern, _test in _RULES:
    for _cue in _cues.split():
        RULES.setdefault(_cue, []).append((re.escape(_cue) + _pattern, _test))
_LOWER_CUES = [cue for cue in RULES if cue == cue.lower()]
_EXACT_CUES = [cue for cue in RULES if cue != cue.lower()]

# These have no one cue. They are tried on the text's long words first, which are a small part of it.
PROVIDER_KEY = (
    r"(?<![A-Za-z0-9])(?:sk-(?:ant|proj|or|live|test)-[\w-]{8,}|sk-[A-Za-z0-9]{20}[\w-]*|[sr]k_(?:live|test)_\w{8,}"
    r"|(?:gh[pousr]|github_pat|whsec|lin_api|sb_secret|dop_v1|shp(?:at|ss))_\w{16,}|A[KS]IA[A-Z0-9]{16,}"
    r"|(?:hf|npm|gsk|ntn|sbp|r8)_[A-Za-z0-9]{24,}|(?:glpat-|xox[a-z]-|xapp-|pypi-AgE|GOCSPX-)[\w-]{10,}"
    r"|(?:xai|pplx)-[A-Za-z0-9]{24,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{16,64}\.[\w-]{16,}"
    r"|AGE-SECRET-KEY-\w{20,})"
)
RANDOM_RUNS = (r"[A-Za-z0-9+/_-]{24,}+={0,2}", r"[A-Za-z0-9]{24,}+")
_WORD_BYTES = bytes(byte if chr(byte).isalnum() and byte < 128 or byte in b"+/_-." else 32 for byte in range(256))


def redact(text: str) -> str:
    """The text with each key, token and password replaced. Commit hashes and UUIDs stay."""
    parts, done = [], 0
    for start, end in sorted(_secrets(text)):
        if start >= done:
            parts += [text[done:start], PLACEHOLDER]
        done = max(done, end)
    return "".join([*parts, text[done:]]) if parts else text


def _secrets(text: str) -> "Iterator[tuple[int, int]]":
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    for cue in filter(lowered.__contains__, _LOWER_CUES):
        for pattern, test in RULES[cue]:
            yield from _spans(text, re.finditer(pattern, lowered), test)
    for cue in filter(text.__contains__, _EXACT_CUES):
        for pattern, test in RULES[cue]:
            yield from _spans(text, re.finditer(pattern, text), test)
    words = text.encode(errors="replace").translate(_WORD_BYTES).split()
    if long_words := b" ".join([word for word in words if len(word) >= 16]).decode():
        if re.search(PROVIDER_KEY, long_words):
            yield from _spans(text, re.finditer(PROVIDER_KEY, text), bool)
        for run in RANDOM_RUNS if not long_words.islower() else ():
            if any(map(is_random, re.findall(run, long_words))):
                yield from _spans(text, re.finditer(run, text), is_random)


def _spans(text: str, matches: "Iterator[re.Match[str]]", test: "Test") -> "Iterator[tuple[int, int]]":
    """Where the values lie that pass the test, without their quotes and the punctuation of the sentence."""
    for match in matches:
        start, end = match.span(match.lastgroup or 0)
        value = text[start:end].lstrip("\\\"'`")
        start = end - len(value)
        value = value.rstrip("\\\"'`.,;:)?")
        if test(value[:300]):
            yield start, start + len(value)
