"""Each language's words, as data: a module for each language, with a regular expression for each family of phrases.

The patterns see lower-case text. A language may leave out any family. The hook imports this package, so a pattern is
compiled only when it is first used.
"""

import re
from functools import cache, lru_cache

from miner.language.lexicon import chinese, english, german, korean, portuguese, spanish

LANGUAGES = (english, portuguese, spanish, german, chinese, korean)
FUNCTION_WORDS = frozenset(word for language in LANGUAGES for word in language.FUNCTION_WORDS.split())


@cache
def pattern(family: str) -> re.Pattern[str]:
    """The phrases of one family, in every language that has it."""
    alternatives = [language.PHRASES[family] for language in LANGUAGES if family in language.PHRASES]
    if not alternatives:
        raise KeyError(family)
    return re.compile("|".join(alternatives))


def lowered(text: str) -> str:
    """The text as the patterns expect it."""
    return text.replace("İ", "I").lower().replace("’", "'")


@lru_cache(maxsize=2_000)  # the triggers and the scribe ask the same of each sentence
def has(family: str, text: str) -> bool:
    return pattern(family).search(lowered(text)) is not None


def families_in(families: tuple[str, ...], text: str) -> list[str]:
    """Those of the families that occur in the text."""
    text = lowered(text)
    return [family for family in families if pattern(family).search(text)]
