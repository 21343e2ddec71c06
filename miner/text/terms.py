"""Splits text into search terms, for the full-text index and for queries."""

import re
import unicodedata
from functools import lru_cache

from miner.text.normalize import printable

try:
    from Stemmer import Stemmer
except ImportError:  # it has no build for the newest Python, where the same stemmers run without C
    from snowballstemmer import stemmer as Stemmer

# Kana, Han and Hangul. Compiled on first use, which costs milliseconds that ASCII text never pays.
CJK = "[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff]+"
WORD = r"[^\W_]+"
# Anything but ASCII, dashes, quotation marks, arrows, lines and ticks.
_BEYOND_PUNCTUATION = "[^\t\n -~\u00d7\u2010-\u2027\u2190-\u21ff\u2500-\u2775]"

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
_ENGLISH = frozenset(word for word in STOP_WORDS if len(word) > 2)
# Frequent words of other languages that are written in Latin letters. Words with accents need no entry.
_FOREIGN_WORDS = """
aber auf bei bitte das dass dem den der ein eine einen ich immer ist mit nicht nie noch oder sind und von warum weil wir
wird wurde zu waren haben kann keine sich como con del el en es esta las los nunca para pero por porque que se siempre
una ao da dos em foi mais na nas nos pois sempre uma avec ce dans de des du est et il jamais la le les nous pas pour
pourquoi sur toujours un une che della di gli mai non per sono dat een het niet omdat van voor zijn att det inte och
ikke og jest sie bir bu ve dan tidak untuk yang
"""
FOREIGN_WORDS = frozenset(_FOREIGN_WORDS.split()) - STOP_WORDS
# Most forms of a word share this many first letters, in most languages. The mark keeps roots and stems apart.
ROOT_LENGTH, ROOT_MARK = 5, "0r"
# Each stemmer is used from this letter of Unicode on.
STEMMERS = {"\u0b80": "tamil", "\u0600": "arabic", "\u0530": "armenian", "\u0400": "russian", "\u0370": "greek"}
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}


def index_text(text: str) -> str:
    """The text as an FTS5 table stores it: the stem of each word and, if it is not English, each word's root."""
    tokens = _tokens(text)
    return " ".join([*map(stem, tokens), *(filter(None, map(root, tokens)) if _is_foreign(tokens) else ())])


def spaced(text: str) -> str:
    """The text with spaces between its words. CJK, which has none, becomes overlapping pairs."""
    if text.isascii():
        return text.replace("\x00", " ")
    return re.sub(CJK, _pairs, unicodedata.normalize("NFKC", printable(text)))


def _tokens(text: str) -> list[str]:
    if not text.isascii() and not re.search(_BEYOND_PUNCTUATION, text):  # as in most replies, and five times as fast
        text = text.encode("ascii", "replace").decode()
    if text.isascii():
        return text.translate(_ASCII_WORDS).split()
    return re.findall(WORD, spaced(text).replace("İ", "i").lower())


def _is_foreign(tokens: list[str]) -> bool:
    foreign = 0 if FOREIGN_WORDS.isdisjoint(tokens) else sum(map(FOREIGN_WORDS.__contains__, tokens))
    foreign += 0 if "".join(tokens).isascii() else len(tokens) - sum(map(str.isascii, tokens))
    return foreign > 0 and foreign > sum(map(_ENGLISH.__contains__, tokens))


def _pairs(run: re.Match[str]) -> str:
    """The last character also stands alone, so that every character starts a token and a prefix query finds it."""
    return " " + " ".join(run[0][start : start + 2] for start in range(len(run[0]))) + " "


def words(text: str) -> list[str]:
    """The lower-case words and CJK pairs of the text that carry meaning, in order."""
    return [word for word in _tokens(text) if word not in STOP_WORDS]


@lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    """The lower-case word without its ending, so that "commits" and "committed" meet. Its script picks the language."""
    language = "english" if word.isascii() else next((STEMMERS[c] for c in STEMMERS if word >= c), "english")
    return str(Stemmer(language).stemWord(word))  # a new one each time, since threads cannot share one


def root(word: str) -> str:
    """The term that joins a word's forms in a language that `stem` does not know. A short word has none."""
    if len(word) < ROOT_LENGTH or not word.isalpha() or word in STOP_WORDS or word in FOREIGN_WORDS:
        return ""
    return ROOT_MARK + "".join(unicodedata.normalize("NFD", letter)[0] for letter in word[:ROOT_LENGTH])


@lru_cache(maxsize=64)
def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))


def match_query(text: str, *, every: bool = False) -> str:
    """An FTS5 query for any of the text's terms, or for `every` one. Without a term, it matches nothing."""
    return (" AND " if every else " OR ").join(match_terms(text)) or '""'


def search_query(text: str) -> str:
    """Like `match_query`, and a word outside double quotes also finds its other forms in text that is not English."""
    roots = dict.fromkeys(filter(None, map(root, words(re.sub(r'"[^"]+"', " ", text[:MAX_QUERY_CHARACTERS])))))
    return " OR ".join([match_query(text), *(f'"{each}"' for each in list(roots)[:MAX_QUERY_TERMS])])


def match_terms(text: str) -> list[str]:
    """Each word, compound such as src/app.py, or phrase in double quotes, quoted so that none of it is syntax."""
    terms: list[list[str]] = []
    for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', text[:MAX_QUERY_CHARACTERS]):
        tokens = _tokens(phrase or word)
        if any(map(_is_cjk, tokens)):
            terms += [[token] for token in tokens if len(token) > 1] or [[token] for token in tokens]
        elif tokens:
            terms.append(tokens)
    telling = [term for term in terms if not STOP_WORDS.issuperset(term)] or terms
    return list(dict.fromkeys(map(_quoted, telling)))[:MAX_QUERY_TERMS]


def _quoted(term: list[str]) -> str:
    """The term in full-text syntax. A lone CJK character is a prefix, since the index holds pairs."""
    phrase = f'"{" ".join(map(stem, term))}"'
    return f"{phrase}*" if len(term[0]) == 1 and _is_cjk(term[0]) else phrase


def in_another_script(text: str) -> bool:
    """Whether more than a fifth of the text is letters outside the Latin alphabet."""
    return not text.isascii() and 5 * sum(letter >= "\u0370" and letter.isalpha() for letter in text) > len(text)


def _is_cjk(token: str) -> bool:
    return not token.isascii() and re.match(CJK, token) is not None
