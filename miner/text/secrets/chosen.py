"""Finds the passwords that people choose, by a logistic regression over a word's looks and the text around it.

Such a password is mostly made of words that are rare in a developer's work, so the model also knows the common ones.
`python -m training.passwords` makes the file that holds both, as hashes.
"""

import os
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

from miner.text.secrets.labels import Label, labels_near
from miner.text.secrets.values import LETTERS, Span, Suspect, compiled

PARAMETERS = os.path.join(os.path.dirname(__file__), "chosen.bin")
# The file has a signed byte for each hashed feature, then a bit for each hashed word, set if it is common.
FEATURES, WORDS, STEPS_PER_LOGIT = 2**18, 2**21, 24
BEFORE, AFTER = 70, 35
# In a longer text, a word without digits or symbols is judged only beside a label.
SHORT_TEXT = 300
# Without a label, such a word needs these log-odds, since it is far more often the name of a product.
FOR_A_NAME = 1.0

_TOKEN = rf"(?:[{LETTERS}0-9_.!#$%^*@+~-]|[&?](?![\w.\[\]-]{{1,30}}=)){{6,}}+"
_IN_QUOTES = r"(?<=[\"'])[^\W\d][^\s\"'/]{0,20}[()\[\]{}<>:;,=|][^\s\"'/]{0,20}(?=[\"'])"
_NO_WORD = r"[\d\W_]+|[\da-f-]{7,}|#[\da-fA-F]{6}|[\w.*@+-]+\.(?:md|py|tsx?|jsx?|json|go|rs|ya?ml|sh|txt)(?:#.*)?"
_IN_A_PATH = r"(?:^|[\"'`=(>])[~.]{0,2}/(?!/)[^:=]*$"
_ENCODED = r"base64,|h1:|sha\d+[-:]"
_PART = r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*"
_NEIGHBOUR = r"[\u0e00-\u0e7f\u3040-\ud7af]{1,2}|(?<!\S)-\w(?!\w)|[^\W\d_]+"
_AS_LETTERS = str.maketrans("013457@$", "oieastas")


def find(text: str, suspects: Iterable[Suspect], labels: Sequence[Label], least: float) -> Iterator[Span]:
    """The values whose log-odds of being a password are above `least`."""
    for span, near in candidates(text, suspects, labels):
        sort, score = _by_looks(text[slice(*span)])
        is_a_name = sort[1:3] == "00" and not near
        if score + _score(setting(text, span, sort, near)) > (FOR_A_NAME if is_a_name else least):
            yield span


def candidates(text: str, suspects: Iterable[Suspect], labels: Sequence[Label]) -> Iterator[tuple[Span, list[Label]]]:
    """The suspects that the model judges, each with the labels near it."""
    for start, end, is_plain in suspects:
        near = labels_near(labels, (start, end), BEFORE, AFTER, most=2)
        if near or not is_plain or len(text) <= SHORT_TEXT:
            yield (start, end), near


def within(word: str) -> list[Suspect]:
    """The parts of a word between spaces that are more than common words."""
    if not compiled(r"[\d!#$%^&*@+~\"']").search(word) and (word.count("/") > 1 or all(map(_is_common, parts(word)))):
        return []
    if compiled(_ENCODED).search(word):
        return []
    values = [(*found.span(), False) for found in compiled(_IN_QUOTES).finditer(word)]
    for found in compiled(_TOKEN).finditer(word):
        core = found[0].strip("._-").rstrip("?")
        core = core.strip("*_.") if core.startswith("*") or core.endswith("**") else core
        is_plain = not compiled(r"[\d!#$%^&*@+~]").search(core)
        is_a_file = not compiled("[!#$%^&*@]").search(core) and compiled(_IN_A_PATH).search(
            word[max(found.start() - 200, 0) : found.start()]
        )
        is_ordinary = is_a_file or (is_plain and (word.count("/") > 1 or all(map(_is_common, parts(core)))))
        if 6 <= len(core) <= 60 and not is_ordinary and not compiled(_NO_WORD).fullmatch(core):
            values.append((start := found.start() + found[0].find(core), start + len(core), is_plain))
    return values


def looks(value: str) -> tuple[str, list[str]]:
    """The value's rough sort, and its features."""
    words, shape, numbers = parts(value), _shape(value), compiled(r"\d+").findall(value)
    rare, symbols = [word for word in words if not _is_common(word)], compiled(r"[^\w.-]").findall(value)
    disguised = compiled(r"[^\W\d_][013457@$]{1,2}(?=[a-z])").findall(value)
    spelled = parts(value.rstrip("0123456789!#$").translate(_AS_LETTERS)) if disguised else []
    sort, outline = f"{min(len(rare), 2)}{'9' in shape:d}{bool(symbols):d}{'A' in shape:d}", _shape(shape.lower())
    features = [
        *("bias", f"sort {sort}", f"shape {shape}", f"outline {outline}", f"{sort} outline {outline}"),
        *(f"starts {shape[:3]}", f"ends {shape[-3:]}", f"{sort} ends {shape[-2:]}", f"length {len(value) // 3}"),
        f"longest {sort[1:]} {min(max(map(len, rare), default=0) // 2, 8)}",
        f"parts {min(len(words), 6)} {min(len(rare), 3)}",
        f"short {min(sum(len(word) < 3 for word in words), 4)}",
        f"disguised {min(len(disguised), 3)} {sort}",
        f"spelled {all(len(word) > 3 and _is_common(word) for word in spelled)} {min(len(spelled), 4)}",
        f"changes {min(len(shape) // 2, 6)} {4 * len(shape) // len(value)} {sort[1:]}",
        f"ascii {value.isascii()} {sort[1:]}",
        f"ending {value[-3:].lower()}",
        *(f"symbol {each}" for each in symbols),
        *(f"digits {min(len(each), 6)} {outline[:5]}" for each in numbers),
        *(f"word {each}" for each in [*words, *numbers] if each not in rare),
        *(f"run {shape[at : at + 3]}" for at in range(len(shape) - 2)),
    ]
    return sort, list(dict.fromkeys(features))


def setting(text: str, span: Span, sort: str, near: Iterable[Label]) -> list[str]:
    """The features of what stands around the value."""
    start, end = span
    before, after = text[max(start - BEFORE, 0) : start], text[end : end + AFTER]
    *earlier, second, last = ["^", "^", *compiled(_NEIGHBOUR).findall(before.lower())]
    later = [*compiled(_NEIGHBOUR).findall(after.lower()), "$"]
    left, right = _shape(before[-4:])[-3:], _shape(after[:3])[:2]
    features = [f"left {left}", f"right {right}", f"between {left[-1:]}{right[:1]}", f"{sort} {left[-2:]} {right[:1]}"]
    features += [f"after {last}", f"after {last} {left[-2:]}", f"after {second} {last}", f"second {second}"]
    features += [f"before {later[0]}", *{word[:6] for word in (*earlier, second, last, *later)}]
    for first, final, kind in near:
        place = "inside" if start <= first < end else "later" if first >= end else (start - final).bit_length()
        features += [f"{kind.name} {place}", f"{kind.name} {place == 'later'} {sort}"]
    return features


def parts(text: str) -> list[str]:
    """The runs of letters in lower case, split where a capital starts a word."""
    return [part.lower() for part in compiled(_PART).findall(text)]


def slot(name: str, slots: int = FEATURES) -> int:
    return zlib.crc32(name.encode("utf-8", "replace")) % slots


@cache
def parameters() -> tuple[Sequence[int], bytes]:
    with open(PARAMETERS, "rb") as file:
        content = zlib.decompress(file.read())
    return array("b", content[:FEATURES]), content[FEATURES:]


@lru_cache(maxsize=10_000)
def _by_looks(value: str) -> tuple[str, float]:
    sort, features = looks(value)
    return sort, _score(features)


def _score(features: Iterable[str]) -> float:
    weights = parameters()[0]
    return sum([weights[slot(feature)] for feature in features]) / STEPS_PER_LOGIT


@lru_cache(maxsize=10_000)
def _is_common(part: str) -> bool:
    bit = slot(part, WORDS)
    return len(part) < 3 or bool(parameters()[1][bit // 8] >> bit % 8 & 1)


@lru_cache(maxsize=5_000)
def _shape(text: str) -> str:
    """Such as "Aa-9" for "Maple-42"."""
    shape = "".join("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text)
    return "".join(c for c, earlier in zip(shape, "\0" + shape, strict=False) if c != earlier)
