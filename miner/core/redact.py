"""Replaces secrets in text with a placeholder.

Every pattern starts at a literal or at the edge of a word, and is bounded or consumes what it scans, so the time
is linear in the text. A pattern runs only if one of its cue strings occurs, and is compiled on first use.
"""

import re

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing it would slow every prompt
    from collections.abc import Callable

# Raise it whenever a rule changes: stores that an older version wrote are then redacted again.
VERSION = 1
PLACEHOLDER = "[REDACTED]"

PRIVATE_KEY = (
    r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,48}-----|(?:(?:\s|\\[nr]){1,9}[A-Za-z0-9+/=]{16,}+)++))"
)
PROVIDER_KEY = (
    r"(?<![A-Za-z0-9])(?P<secret>sk-(?:ant|proj|or|live|test)-[\w-]{8,}|sk-[A-Za-z0-9]{20}[\w-]*"
    r"|[sr]k_(?:live|test)_\w{8,}|(?:gh[pousr]|github_pat|whsec|lin_api|sb_secret|dop_v1|shp(?:at|ss))_\w{16,}"
    r"|(?:hf|npm|gsk|ntn|sbp|r8)_[A-Za-z0-9]{24,}|(?:glpat|xox[a-z]|xapp|pypi-AgE\w{0,9})-[\w-]{10,}"
    r"|(?:xai|pplx)-[A-Za-z0-9]{24,}|A[KS]IA[A-Z0-9]{16,}|AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{16,}"
    r"|SG\.[\w-]{16,64}\.[\w-]{16,}|AGE-SECRET-KEY-\w{20,}|pypi-AgE[\w-]{20,})"
)
PROVIDER_CUES = """
sk- k_live_ k_test_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ whsec_ lin_api_ sb_secret_ dop_v1_ shpat_ shpss_ hf_ npm_ gsk_
ntn_ sbp_ r8_ glpat- xox xapp- pypi- xai- pplx- akia asia aiza ya29. gocspx- sg. age-secret
"""
JWT = r"(?<![\w-])(?P<secret>eyJ[\w-]{6,}+\.[\w-]{2,}+(?:\.[\w-]*+){1,3})"
URL_PASSWORD = r"://[^\s:/]{0,100}:(?!\d{1,5}(?:[/?,]|\s))(?P<secret>[^\s/]{1,200}|[^\s@]{1,100})@[\w\[]"
URL_TOKEN = r"://(?P<secret>[\w-]{20,200})@"
WEBHOOK = r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})"
HEADER = r"(?i)(?:authorization[\"']?: ?[\"']?(?:\w{3,10} )?|bearer |cookie: ?)(?P<secret>[\w.~+/=%-]{8,})"

VALUE = r"(?P<secret>\"[^\"\n]{1,300}\"|'[^'\n]{1,300}'|`[^`\n]{1,300}`|\\\"[^\"\n]{1,300}\"|[\"'`]?[^\s\"'`]+)"
PASSWORD = r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pwd|pw)(?![a-z])"
CREDENTIAL = r"secret|token|credentials?|(?:api|access|private|signing|license|master|encryption|auth|account)[ _-]?key"
CUES = "pass pw secret token credential key"
ENVIRONMENT = (
    r"(?:PASS(?:WORD|WD|PHRASE)?|_PWD?|SECRETS?|TOKEN|KEY|CREDENTIALS?|_AUTH|_SALT|_DSN|_PAT)"
    rf"(?:_[A-Z0-9_]{{1,20}})?(?<!_PATH)(?<!_FILE)(?<!_DIR)(?<!_URL)(?<!_NAME)(?<!_ENV)=(?!=){VALUE}"
)
ASSIGNED = r"\\?[\"'`*]{0,2}[ \t]{0,9}(?:=>|:=|[:=])(?![=:])[ \t]{0,9}"
STATED = r"(?: (?:for|of|to|on|in)(?: [^\s]{1,40}){1,4}?)?(?: (?:is|was|to|é)(?: now| still| set to)?:? |: )"
OTHER_LANGUAGES = (
    r"(?:密码|密钥|口令|令牌|비밀번호|パスワード|senha|contraseña|passwort)(?:是|为|는|は| é| es| ist)?[:：= ]{0,3}"
)
SHORT_FLAG = (
    r"(?:(?:mysql|mariadb)\w{0,9}\b[^\n|;&]{0,200}? -p|(?:sshpass|login)\b[^\n|;&]{0,200}? -p ?"
    r"|redis-cli\b[^\n|;&]{0,200}? -a |curl\b[^\n|;&]{0,200}? (?:-u ?|--user[ =])[\"']?[^\s:]{1,100}:)"
)
LONG_RUN = r"(?<![A-Za-z0-9+/_-])(?P<secret>[A-Za-z0-9+/_-]{24,}+={0,2})"

# What follows "password is" or "--token" in a sentence or in code that holds no secret.
_ORDINARY = """
a also always an and any are argument as at because before blank bool boolean but by can correct does empty every false
field fine first flag for from good here if in incorrect input instead int into invalid is it its just keychain kept
long manager must my never new nil no none not null number of ok on only option optional or our parameter password
please prompt read reset right safe same secret sent set short should so still str string such that the their there
this to token too true undefined unknown unless unset user valid value vault via was weak what when where which will
with without wrong yes you your
"""
ORDINARY = frozenset(_ORDINARY.split())


def _is_literal(value: str) -> bool:
    """Whether this is a value at all, rather than a variable, a placeholder or a flag."""
    reference = r"\[REDACTED|\$[{(]|\$[A-Z_][A-Z0-9_]*(?![a-z])|\$[a-z_]+$|<.*>$|\{\{|\{\w+\}$|--|[\W_x]*$"
    return not re.match(reference, value) and not re.match(r"(?:os|process|self|settings|config)\.\w", value)


def _is_uncommon(value: str) -> bool:
    """Whether it could be a password that someone chose, rather than the next word of a sentence."""
    word = value.lower()
    is_prose = word in ORDINARY or re.fullmatch(r"[a-z]{2,12}(?:ed|ing|ly)|\d{1,3}|[\w.]+\((?:\w*\)?)", word)
    return len(value) > 2 and _is_literal(value) and not is_prose


def _is_opaque(value: str) -> bool:
    """Whether it reads as a generated value, rather than a word, a number, a path or code."""
    if (
        len(value) < 8
        or not _is_literal(value)
        or re.match(r"[~.]{0,2}/|https?:|[\w.]+[(\[]|[\w/-]+\.[a-z]{1,4}\b", value)
    ):
        return False
    return value.isascii() and (bool(re.search(r"\d", value) and re.search("[A-Za-z]", value)) or _is_mixed(value))


def _is_random(run: str) -> bool:
    return any(map(str.isdigit, run)) and _is_mixed(run)


def _is_mixed(run: str) -> bool:
    """Random base64 changes case all the time. Names and paths consist of words, and hashes have one case."""
    if min(sum(map(str.isupper, run)), sum(map(str.islower, run))) < len(run) / 6:
        return False
    return sum(map(len, re.findall("[a-z]{4,}|[A-Z]{5,}", run))) < len(run) / 2


def _is_credential(value: str) -> bool:
    return _is_opaque(value) or (len(value) >= 16 and _is_literal(value) and bool(re.fullmatch(r"[A-Za-z-]+", value)))


_RULES = (
    ("private", PRIVATE_KEY, bool),
    (PROVIDER_CUES, PROVIDER_KEY, bool),
    ("eyj", JWT, bool),
    ("://", URL_PASSWORD, _is_literal),
    ("://", URL_TOKEN, bool),
    ("hooks", WEBHOOK, bool),
    ("authorization bearer cookie", HEADER, _is_credential),
    ("=", ENVIRONMENT, _is_uncommon),
    (CUES, rf"(?i)--[a-z-]{{0,20}}(?:{PASSWORD}|{CREDENTIAL})(?:=| +){VALUE}", _is_uncommon),
    ("mysql mariadb sshpass login redis-cli curl", SHORT_FLAG + VALUE, _is_uncommon),
    ("pass", rf"(?i)pass(?:word|wd|phrase|code)(?:{ASSIGNED}|{STATED}){VALUE}", _is_uncommon),
    (CUES, rf"(?i)(?:{CREDENTIAL}|(?<![a-z])(?:pwd|pw)|_pass){ASSIGNED}{VALUE}", _is_credential),
    (CUES, rf"(?i)(?:password|passphrase|{CREDENTIAL})(?:{STATED}| ){VALUE}", _is_opaque),
    ("密 令 비밀 パス senha contraseña passwort", rf"(?i){OTHER_LANGUAGES}(?P<secret>[!-~]{{6,}})", _is_opaque),
)
RULES = [(cues.split(), pattern, is_secret) for cues, pattern, is_secret in _RULES] + [([""], LONG_RUN, _is_random)]


def redact(text: str) -> str:
    """The text with each key, token and password replaced. Commit hashes and UUIDs stay."""
    lowered = text.lower()
    for cues, pattern, is_secret in RULES:
        if any(map(lowered.__contains__, cues)):
            text = _replace(text, pattern, is_secret)
    return text


def _replace(text: str, pattern: str, is_secret: "Callable[[str], bool]") -> str:
    parts, done = [], 0
    for match in re.finditer(pattern, text):
        # Quotes and the punctuation of the sentence stay.
        value = match["secret"].lstrip("\\\"'`")
        start = match.end("secret") - len(value)
        value = value.rstrip("\\\"'`.,;:)}?")
        if is_secret(value[:300]):
            parts += [text[done:start], PLACEHOLDER]
            done = start + len(value)
    return "".join([*parts, text[done:]])
