"""Each language's words, as data: a module for each language, with a regular expression for each family of phrases.

The patterns see lower-case text. A language may leave out any family. The hook imports this package, so a pattern is
compiled only when it is first used.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from miner.language.lexicon import chinese, english, german, korean, portuguese, spanish

IN_LATIN_LETTERS = (english, portuguese, spanish, german)
LANGUAGES = (*IN_LATIN_LETTERS, chinese, korean)
FUNCTION_WORDS = frozenset(word for language in LANGUAGES for word in language.FUNCTION_WORDS.split())


@cache
def pattern(family: str, for_ascii: bool = False) -> re.Pattern[str]:
    """The phrases of one family, in every language that has it. The pattern for ASCII text is twice as fast."""
    languages = IN_LATIN_LETTERS if for_ascii else LANGUAGES
    alternatives = [language.PHRASES[family] for language in languages if family in language.PHRASES]
    if not alternatives:
        raise KeyError(family)
    return re.compile("|".join(alternatives), re.ASCII if for_ascii else 0)


def lowered(text: str) -> str:
    """The text as the patterns expect it."""
    return text.replace("İ", "I").lower().replace("’", "'")


@lru_cache(maxsize=2_000)  # the triggers and the scribe ask the same of each sentence
def has(family: str, text: str) -> bool:
    text = lowered(text)
    return pattern(family, text.isascii()).search(text) is not None


def families_in(families: tuple[str, ...], text: str) -> list[str]:
    """Those of the families that occur in the text."""
    text = lowered(text)
    return [family for family, search in _searches(families, text.isascii()) if search(text)]


@cache
def _searches(families: tuple[str, ...], for_ascii: bool) -> list[tuple[str, Callable[[str], object]]]:
    return [(family, pattern(family, for_ascii).search) for family in families]
