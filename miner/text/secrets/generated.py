"""Guesses from a value's looks that a program generated it, and from the text before it that it is public anyway."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from miner.text.secrets.labels import Label, labels_near
from miner.text.secrets.values import TECHNICAL_TERM, Span, Suspect, compiled, is_random

_REACH = 60
_WORD = r"[A-Za-z0-9](?:[A-Za-z0-9_.!#$%^*@+~-]|[&?](?![\w.\[\]-]{1,30}=)){8,}(?<![._?*-])"
# Most long words of a text are prose, paths and names, with neither digits nor capitals in a row.
_MADE_OF_WORDS = r"(?:[A-Z][a-z]{3,14}+(?![a-z])|(?<![A-Za-z])[a-z]{1,15}+(?![A-Za-z])|[^\w!#$%^&*@?+~=]|_)++"
_BASE64 = r"(?<![\w+/.:-])[A-Za-z0-9+/_-]{16,}+={0,2}"
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
# What shows a generated value to be public: the word before it, its own form, or its place in a file's path.
_NAMED = (
    r"(?i)(?<![a-z])(?:commit|rev|revision|ref|tag|branch|sha\d*|md5|hash|digest|checksum|integrity|etag|fingerprint|h1"
    r"|(?<!app.)(?<!session.)(?:uu|gu|ul|object)?ids?|trace(?:parent)?|span|request|container|pod|image|build|version"
    r"|migration|order|transaction|tx|job|runs?|ssh-\w+|nonce|pub(?:lic|lishable)?.?key)(?: (?:is|was))?[\W_]{1,6}$"
    r"|[?&]v=$|boundary=-*$|(?:number|invoice|customer) $"
)
_PUBLIC = (
    r"sha\d+-|GHSA-|Z[NT]K?\d|0x[\da-fA-F]{1,40}$|(?:toolu|msg|req|call|pk|cus|pi|ch|sub|price|prod|evt|acct|org|dpl)_"
    r"|(?:i|vpc|sg|subnet|ami|vol|snap|agent)-[\da-f]+$|.*\.[a-z]{2,6}$|.*-[\da-f]{8,10}-[a-z\d]{5}$"
)
_INSIDE = r"(?:base64,|(?i:sha\d+[-:]|md5:)|h1:|ssh-\w+ )\S*$"
_INSIDE += r"|(?:^|[\s\"'`=(>])(?:[~.]{0,2}/(?!/|v\d|api|bot|hook|webhook)|\.\w+/|[A-Z]:\\)[^\s:?=]*$"
# A hash is known by its length, and by a word anywhere in its line.
_HASH = r"(?:[\w-]+@)?(?:[\da-f]{32}|[\da-f]{40}|[\da-f]{64})(?:[.~^].*)?"
_OF_HASHES = (
    r"(?i)(?<![a-z])(?:git\b|gh\b|gpg\b|refs/|branch|pick|deployed|commit|revert|cherry|rebas|merge|bisect|checkout|head\b|blob|tree\b|uses:|sha(?![a-z])"
    r"|sha\w*sum|md5|hash|digest|checksum)"
)


def judge(text: str, suspects: Iterable[Suspect], labels: Sequence[Label], strict: bool) -> Iterator[tuple[Span, bool]]:
    """Each generated value, and whether it is known to be public. A UUID is, unless it is given as a secret."""
    for start, end, is_uuid in suspects:
        near = labels_near(labels, (start, end), _REACH, _REACH, most=1)
        lead = text[max(start - 2, 0) : start]
        is_an_id = is_uuid and not (near or compiled("[A-Z]=").match(lead) or (strict and lead.endswith(("'", '"'))))
        # A word that makes it public counts only if no label stands between that word and the value.
        since = max(0, start - 200, *(last for _, last, _ in near if last <= start))
        yield (start, end), is_an_id or _is_public(text[since : end + 40], (start - since, end - since))


def within(word: str) -> list[Suspect]:
    spans: list[Suspect] = []
    if len(word) < 10 or compiled(_MADE_OF_WORDS).fullmatch(word):
        return spans
    for found in compiled(_WORD).finditer(word):
        if uuid := compiled(_UUID).search(found[0]):
            spans += [(*found.span(), True)] * (uuid[0] == found[0])
        elif _looks_generated(found[0][:200]):
            spans.append((*found.span(), False))
    for found in compiled(_BASE64).finditer(word):
        run = found[0][:200]
        if (("/" in run and len(run) >= 24) or run.endswith("=")) and compiled(r"[\d=]").search(run) and is_random(run):
            spans.append((*found.span(), False))
    return spans


@lru_cache(maxsize=10_000)
def _looks_generated(word: str) -> bool:
    if compiled(r"(?:[A-Za-z][a-z]{0,14}(?:[-_.]|$))+|[\d\W_]+").fullmatch(word):
        return False
    parts = [part for part in compiled(r"[\W_]+").split(word) if not compiled(TECHNICAL_TERM).match(part)]
    is_mixed = len(word) >= 16 and compiled(r"\d[a-z]").search(word) is not None and is_random(word)
    return is_mixed or any(map(_is_generated, parts)) or _is_in_groups(word)


def _is_public(text: str, span: Span) -> bool:
    """Whether a generated value is known to be harmless, such as a commit, a checksum, an id or a file's name."""
    value, line = text[slice(*span)][:200], text[max(span[0] - 200, 0) : span[0]].rpartition("\n")[2]
    if compiled("[!$%&*]").search(value):
        return False
    if compiled(_HASH).fullmatch(value):
        rest = text[span[1] : span[1] + 40].partition("\n")[0]
        is_claimed = line.endswith("=") or compiled(r"(?i)\b(?:key|token|secret)\b").search(rest)
        if (
            (compiled(_OF_HASHES).search(f"{line} {rest}") and not is_claimed)
            or "@" in value
            or compiled(r" [ *][\w./]").match(rest)
        ):
            return True
    before = compiled("(?<=[a-z])(?=[A-Z][a-zD])").sub(" ", line[-30:])
    return bool(compiled(_PUBLIC).match(value) or compiled(_NAMED).search(before) or compiled(_INSIDE).search(line))


def _is_generated(part: str) -> bool:
    if compiled(r"(?:0x|g)?[\da-f]+|(?:0x)?[\dA-F]+").fullmatch(part):  # shorter ones are commits and containers
        return len(part) >= 16 and not part.isdigit() and len(set(part)) > 4
    if (
        part.isalpha()
        and part.isascii()
        and len(part) >= 16
        and len(compiled("(?i)[aeiouy]").findall(part)) < len(part) / 5
    ):
        return len(set(part)) > 8
    changes = len(compiled(r"\d(?=\D)|\D(?=\d)").findall(part))
    in_words = sum(map(len, compiled("[A-Z][a-z]{3,}|^[a-z]{4,}(?=[A-Z])").findall(part)))
    is_mixed = changes >= (4 if len(part) < 16 else 3) and in_words < len(part) / 2
    return len(part) >= 10 and (is_mixed or (is_random(part) and (len(part) >= 16 or in_words < 5)))


def _is_in_groups(word: str) -> bool:
    """Whether it is written like a licence key or a recovery code."""
    if not compiled(r"(?:[^\W_]{3,6}-){2,}[^\W_]{4,6}").fullmatch(word):
        return False
    mixed = compiled(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d").findall(word)
    return len(mixed) >= 2 or len(compiled(r"\d[A-Za-z]").findall(word)) >= (2 if word.isupper() else 3)
