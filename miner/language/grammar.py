"""Reads the form of one sentence: whether it asks, commands, or leans on its conversation. It changes no words."""

import re
from functools import lru_cache

from miner.language import lexicon
from miner.language.words import terms
from miner.text.terms import in_another_script

# A pronoun has its noun if the sentence names this many things before it: at least a verb and its object.
TERMS_BEFORE_A_PRONOUN = 2
# Marks of one occasion: a ticket, a line, a version, or a long path or address.
PARTICULAR = (
    r"(?i)#\d|\b[a-z]+-\d+\b|\b(?:lines?|step|phase|pr|issue|option|point|scenario|item|fix(?: for)?) \d"
    r"|\b(?:approach|option|plan|version) (?-i:[A-D])\b|\d\.\d+\.\d|[!-~]{40}|://|(?<!\S)/\w+/|\d{3}"
    r"|\bthis (?:part|section|file)\b"
)
ENGLISH = r"(?i)\b(?:the|a|an|is|are|to|of|in|and|for|with|we|i|you|it|this|that|on|not|has|was)\b"
OTHER_LATIN = r"(?i)[à-ÿ]|\b(?:que|para|uma?|una|dos|das|com|con|os|los|el|sempre|siempre|nunca|und|nicht|immer|nie)\b"


def without_interjections(sentence: str) -> str:
    """The sentence without a leading "ok," or "no,"."""
    return _after(sentence, ("interjection",))


@lru_cache(maxsize=2_000)
def main_part(sentence: str) -> str:
    """The part that says what is wanted: "add a test" in "ok, can you please add a test?". It is only for analysis."""
    text = _after(sentence.replace("**", ""), ("interjection", "preamble"))
    if request := lexicon.pattern("request").match(lexicon.lowered(text)):
        return text[request.end() :].rstrip("?")
    return text


def is_question(sentence: str) -> bool:
    """Whether the sentence asks for an answer. "Can you add a test?" does not."""
    return main_part(sentence).endswith(("?", "？", "嗎", "吗", "呢"))


@lru_cache(maxsize=64)  # the quotation and the features both ask
def stands_alone(sentence: str) -> bool:
    """Whether the sentence is finished, says something, and has a noun for each "it" and "that"."""
    text = lexicon.lowered(main_part(sentence))
    if lexicon.has("unfinished", text) or text.count('"') % 2 or text.endswith((":", "：")):
        return False
    if pronoun := lexicon.pattern("pronoun").search(text):
        return len(terms(text[: pronoun.start()])) >= TERMS_BEFORE_A_PRONOUN
    return bool(terms(text))


def commands(sentence: str) -> bool:
    """Whether the sentence tells somebody what to do, or how things are done."""
    return not is_question(sentence) and lexicon.has("commands", main_part(sentence))


def is_particular(text: str) -> bool:
    return re.search(PARTICULAR, text) is not None


def is_foreign(text: str) -> bool:
    """Whether the text is in another language than English."""
    others = len(re.findall(OTHER_LATIN, text))
    return in_another_script(text) or (others > 0 and others > len(re.findall(ENGLISH, text)))


def _after(text: str, families: tuple[str, ...]) -> str:
    """What follows the phrases of these families at the start of the text."""
    lowered = lexicon.lowered(text)
    while found := next(filter(None, (lexicon.pattern(family).match(lowered) for family in families)), None):
        lowered = lowered[found.end() :].lstrip()
    return text[len(text) - len(lowered) :]
