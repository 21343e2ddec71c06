"""Turns a sentence from a chat into a statement that reads on its own, without adding to what it says."""

import re
from functools import lru_cache

from miner.language.words import terms

FILLER = re.compile(
    r"(?:(?:no+|nope|nah|yes|y|yeah|yep|ok|okay|right|well|great|good|nice|cool|perfect|thanks|sorry|wait|stop|again|wrong"
    r"|first|next|now|note|important|remember(?: this)?|rule|não|sim|不对|不對|不是|好的?|아니야?)\s*[,.:;!，。–—-]+"
    r"|(?:hm+|um+|uh+|oh|ah|hey|ugh+|a+r+g+h+|dude|ffs|wtf|yeah|yep|ok|okay|actually|also|and|but|so|then|now|just|btw|fyi"
    r"|please|pls|maybe|by the way|one (?:more|last) thing|for the (?:record|last time)|for future reference"
    r"|from now on|going forward|in (?:the )?future|as i (?:said|mentioned)(?: before| earlier)?|i (?:think|feel|guess|mean)"
    r"|i(?:'ve| have)? (?:already |just )?(?:said|told you)(?: before| already| this)?(?! not to| to)(?: that)?"
    r"|how many times do i have to (?:say|tell you)(?: it| this)?(?: to)?|remember(?= to| that)(?: to| that)"
    r"|keep in mind(?: that)?|note that|a partir de agora|por favor)\b(?!')[,.:;!?–—-]*)\s*",
    re.I,
)
REQUEST = re.compile(
    r"(?:(?:can|could|would|will) (?:you|we)|let'?s|lets|let(?= (?!me|us|it|the)\w)|i(?:'d| would)? (?:like|want|need) you to"
    r"|(?:you|we) (?:should|must|need to|have to)(?! not| have\b)|i(?:'ve| have)? (?:already )?(?:told|asked) you to|feel free to)"
    r"(?: (?:please|also|just|maybe|first|now|then|again|still))* ",
    re.I,
)
PROHIBITION = re.compile(
    r"(?:(?:you|we) (?:should|must)(?: not|n'?t)|i(?:'ve| have)? (?:already )?(?:told|asked) you not to) ", re.I
)
TAIL = re.compile(
    r"(?:[ ,]+(?:please|pls|thanks|thank you|as well|too|from now on|going forward|i said|ok|yeah))+(?=\W*$)", re.I
)
EMPHASIS = re.compile(r"\*\*|[\U0001f300-\U0001faff\u2600-\u27bf\ufe0f\u200d]|(?<![^\s(])@(?=[\w-]*[./])| :[)(D]$")
PRONOUN = re.compile(
    r"\b(?:it|them|they|these(?! \w)|those(?! \w)|(?:this|that|the other|the same|the first|the second) one|the same(?! \w)|isso|isto)\b"
    r"|^(?:this|that)\b(?! (?:repo|repository|project|codebase|machine|app|team)\b)"
    r"|\b(?:this|that)(?= *(?:$|[,.;:?!]| (?:is|was|to|in|for|as|and|again|too|with|on|from|first)\b))",
    re.I,
)
# A pronoun has its noun if the sentence names this many things before it: at least a verb and its object.
TERMS_BEFORE_A_PRONOUN = 2


@lru_cache(maxsize=20_000)
def imperative(sentence: str) -> str:
    """ "ok, can you please add a test?" becomes "Add a test."."""
    text = TAIL.sub("", " ".join(EMPHASIS.sub("", sentence.replace("’", "'")).split()))
    while filler := FILLER.match(text):
        text = text[filler.end() :]
    if forbidding := PROHIBITION.match(text):
        text = f"do not {text[forbidding.end() :]}"
    elif asking := REQUEST.match(text):
        text = text[asking.end() :].rstrip("?")
    text = text.rstrip(" ,;:.!。！-") or sentence
    if text.partition(" ")[0].rstrip(",").replace("'", "").isalpha() and not _names_a_program(text):
        text = text[0].upper() + text[1:]
    return text if text.endswith(("?", "？")) else text + ("。" if "\u3040" <= text[-1] <= "\u9fff" else ".")


def stands_alone(statement: str) -> bool:
    """Whether the statement says something, and has a noun for each "it" and "that"."""
    pronoun = PRONOUN.search(statement)
    return len(terms(statement[: pronoun.start() if pronoun else None])) >= (TERMS_BEFORE_A_PRONOUN if pronoun else 1)


def _names_a_program(text: str) -> bool:
    return bool(re.match(r"\w+ (?:-|is\b|run\b|install\b)", text)) and not text.startswith(("always", "never"))
