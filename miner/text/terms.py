"""Splits text into search terms, for the full-text index and for queries."""

import re
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from miner.text.normalize import printable

# Kana, Han and Hangul. Compiled on first use, which costs milliseconds that ASCII text never pays.
CJK = "[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff]+"
WORD = r"[^\W_]+"

MAX_QUERY_CHARACTERS = 4000
MAX_QUERY_TERMS = 64

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being but by can could did do does doing
don for from get got had has have here how i if in instead into is it its just let like ll m make me more my need no
not now of ok okay on one only or other our out please re s should so some t than that the their them then there these
they this those to too up us use using ve very want was we were what when where which while who why will with would yes
you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
_stemmer = Stemmer("english")


def index_text(text: str) -> str:
    """The text as an FTS5 table stores it: CJK, which has no spaces between words, becomes overlapping pairs."""
    if text.isascii():
        return text.replace("\x00", " ")
    return re.sub(CJK, _pairs, unicodedata.normalize("NFKC", printable(text)))


def _pairs(run: re.Match[str]) -> str:
    """The last character also stands alone, so that every character starts a token and a prefix query finds it."""
    return " " + " ".join(run[0][start : start + 2] for start in range(len(run[0]))) + " "


def words(text: str) -> list[str]:
    """The lower-case words and CJK pairs of the text that carry meaning, in order."""
    return [word for word in re.findall(WORD, index_text(text).lower()) if word not in STOP_WORDS]


def stem(word: str) -> str:
    """The lower-case word without its English ending, so that "commits", "committed" and "committing" meet."""
    return str(_stemmer.stemWord(word))


@lru_cache(maxsize=64)
def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))


def match_query(text: str, *, every: bool = False) -> str:
    """An FTS5 query for any of the text's terms, or for `every` one. Without a term, it matches nothing."""
    return (" AND " if every else " OR ").join(match_terms(text)) or '""'


def match_terms(text: str) -> list[str]:
    """Each word, compound such as src/app.py, or phrase in double quotes, quoted so that none of it is syntax."""
    terms: list[list[str]] = []
    for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', text[:MAX_QUERY_CHARACTERS]):
        tokens = re.findall(WORD, index_text(phrase or word).lower())
        if any(map(_is_cjk, tokens)):
            terms += [[token] for token in tokens if len(token) > 1] or [[token] for token in tokens]
        elif tokens:
            terms.append(tokens)
    telling = [term for term in terms if not STOP_WORDS.issuperset(term)] or terms
    return list(dict.fromkeys(map(_quoted, telling)))[:MAX_QUERY_TERMS]


def _quoted(term: list[str]) -> str:
    """The term in full-text syntax. A lone CJK character is a prefix, since the index holds pairs."""
    phrase = f'"{" ".join(term)}"'
    return f"{phrase}*" if len(term[0]) == 1 and _is_cjk(term[0]) else phrase


def in_another_script(text: str) -> bool:
    """Whether more than a fifth of the text is letters outside the Latin alphabet."""
    return not text.isascii() and 5 * sum(letter >= "\u0370" and letter.isalpha() for letter in text) > len(text)


def _is_cjk(token: str) -> bool:
    return not token.isascii() and re.match(CJK, token) is not None
