"""Tells the words that a person wrote from those that they pasted, and cuts them into statements."""

import re
from collections.abc import Iterator

from miner.model import PASTE_FENCE

LONGEST_CLAUSE = 400
AT_EACH_END = 6
BORROWED = (
    r"(?:error|log|output|trace|feedback|comment|review|e-?mail|message|ticket|article|page|post|thread|readme|doc"
    r"|document"
    r"|snippet|excerpt|text|response|transcript|guide)s?"
)
# "Here is the review:" announces somebody else's words. They run to the end of the prompt.
ANNOUNCEMENT = re.compile(
    rf"\b(?:{BORROWED}|pasted?|copied|(?:got|found|getting) this|summari[sz]e|translate)\b[^.:\n]{{0,60}}:(?=\s*\n"
    r"|\s+[\"“])"
    rf"|\b(?:this|following|here(?:'s| is| are)(?: \w+)?) (?:\w+ )?{BORROWED}\b[^:\n]{{0,60}}(?::|\n\n)"
    r"|\b(?:says?|said|wrote|writes|replied|reads|sent(?: me)?(?: this)?):|\n-{3,}\n",
    re.I,
)
OWN_VOICE = re.compile(
    r"\b(?:i|we)(?: have|'ve)? (?:said|wrote|say)\b|\bmy (?:feedback|comments?|review)\b"
    r"|\b(?:rules|remember|from now on)\b",
    re.I,
)
QUOTATION = re.compile(r'"""[^"]*(?:"""|$)|["“][^"“”]*["”]|<([a-z][\w-]{0,30})>[^<]*</\1>')
LONGEST_OWN_QUOTATION = 100
HEADING = re.compile(r"^(?:#{1,4} \S|<[a-z][\w-]{1,30}>$)", re.M)
MARKER = re.compile(r"\[(?:Image|Pasted text)[^\]\n]{0,80}\]")
MACHINE_LINE = re.compile(
    r"\s{0,80}(?:[>$➜❯⏺⎿│|#{}<✓✗✘×+]|//|===|--|(?:High|Medium|Low): |at \S+ \(|\S{1,200}:\d+[: ]"
    r"|\[?\d{2,4}[-:/]\d\d[-:/]|\[[\w: -]{1,30}\] "
    r"|(?:[\w.]{0,40}(?:Error|Exception)|error|warning|fatal|ERROR|WARN|INFO|FAIL|Traceback)\b[:\[ ]\s*[^a-z]"
    r"|(?: {4}|\t)\s*[^-*\d\s])"
)
BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)/:]|\[[ x]\])\s*")
SENTENCE_END = re.compile(
    r"(?<=[.?!])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\bvs\.)(?<!\.\.)(?<![\s\"]\d\.)"
    r"(?<!^\d\.)\s+|(?<=[。？！])"
)
NEW_REQUEST = re.compile(
    r"(?:, | - |; )(?=(?:and |but |so |then )?(?:(?:can|could) (?:we|you)|let'?s|also|make sure)\b)", re.I
)
CONDITION = re.compile(r"\b(?:if|when|whenever|before|after|once|from now on|going forward|future|every time)\b", re.I)
LASTING = re.compile(r"\b(?:always|never|from now on|going forward|remember)\b", re.I)


def own_words(prompt: str) -> str:
    """The prompt without fenced, quoted, announced and machine-written text."""
    text = "\n".join(prompt.split(PASTE_FENCE)[::2])
    if len(headings := list(HEADING.finditer(text))) > 1:  # people paste documents, and seldom type one
        text = text[: headings[0].start()]
    for found in ANNOUNCEMENT.finditer(text):
        if not OWN_VOICE.search(text[max(0, found.start() - 20) : found.end()]):
            text = text[: found.end()]
            break
    lines = MARKER.sub(" ", QUOTATION.sub(_if_short, text)).replace("\\\n", "\n").split("\n")
    return "\n".join(line.strip() for line in lines if line.strip() and _is_prose(line))


def sentences(own: str) -> list[str]:
    """Each sentence and list item, with its bullet."""
    return [sentence for line in own.split("\n") for sentence in SENTENCE_END.split(" ".join(line.split())) if sentence]


def clauses(own: str) -> list[str]:
    """Each separate request. Of a long prompt, only those at its ends and those that sound like rules."""
    found = list(dict.fromkeys(_clauses(own)))
    middle = found[AT_EACH_END:-AT_EACH_END]
    return [sentence for sentence in found if sentence not in middle or LASTING.search(sentence)]


def _if_short(quotation: re.Match[str]) -> str:
    """A few quoted words belong to the person's sentence."""
    is_short = len(quotation[0]) <= LONGEST_OWN_QUOTATION and not quotation[1] and not quotation[0].startswith('"""')
    return quotation[0] if is_short and "\n" not in quotation[0] else " "


def _clauses(own: str) -> Iterator[str]:
    for sentence in sentences(own):
        sentence = BULLET.sub("", sentence)
        parts = [sentence] if CONDITION.search(sentence) else NEW_REQUEST.split(sentence)
        yield from (part[:LONGEST_CLAUSE] for part in parts if sum(map(str.isalpha, part)) >= 4)


def _is_prose(line: str) -> bool:
    sample = line[:300]
    return not MACHINE_LINE.match(sample) and sum(map(sample.count, "{}[]()=;<>|_")) <= 3 + len(sample) // 10
