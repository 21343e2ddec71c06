"""A strong reaction: praise or frustration. The labels are too few to train on, so these are patterns."""

import re

from miner.language.cues import Cues
from miner.mining.triggers.turns import Turn
from miner.model import Trigger

signs = Cues(
    {
        "praise: a superlative": r"\b(?:(?:it|this|that)(?:'?s| is| was| looks| works)|absolutely) (?:\w+ly )?"
        r"(?:perfect|amazing|brilliant|fantastic|incredible|beautiful|awesome|excellent)(?:ly)?\b|\bspot on\b"
        r"|\bnailed it\b"
        r"|\b(?:perfect|amazing|brilliant|fantastic|wonderful|awesome|excellent)[,! ]+(?:!|exactly|work\b|job\b)"
        r"|\bexactly what i (?:wanted|needed)|\b(?:ficou|está) (?:perfeito|excelente|incrível)|太棒了|太好了"
        r"|完美[!！了]|완벽|최고",
        "praise: delight": r"(?:^|\bi (?:\w+ly )?|[.!,] )(?:love|adore) (?:it|this|that|the|your?|how)\b|^lovely"
        r"|\badorei\b",
        "praise: a compliment": r"\b(?:good|great|nice|amazing|excellent) (?:job|work)\b|\bwell done\b"
        r"|\byou(?:'re| are) (?:a genius"
        r"|the best|amazing)|\byou rock\b|\b(?:bom|ótimo|excelente) trabalho|做得好|干得好|잘했",
        "frustration: swearing": r"\b(?:f+u+c+k\w*|wtf|ffs|shit\w*|damn\w*|goddamn\w*|what the hell"
        r"|for (?:god|christ)'?s sake"
        r"|porra|caralho|merda)\b|他妈|他媽|卧槽|씨발|젠장",
        "frustration: a groan": r"\b(?:a+r+g+h+|u+g+h+|grr+|dude+|come on[,!]|seriously[?!])|🤦|😡|🤬|😤|😠",
        "frustration: has said it before": r"\bhow many times\b|(?:^|[.!,] ?)i (?:already |just )?(?:said|told you)\b"
        r"|\bi said\W*$"
        r"|\b(?:third|fourth|fifth|3rd|[4-9]th|last) time (?:i|you|now)|\bnow the (?:third|fourth|3rd|4th)\b"
        r"|^again[,:!]"
        r"|\bwhy do you keep\b|já te disse|[说說]了?(?:多少|几|幾)[遍次]|몇 ?번을?이?나? 말",
        "frustration: says so": r"\b(?:so|really|very|getting|is|i'?m) (?:frustrat|annoy|infuriat|ridiculous|sick of"
        r"|fed up|unacceptable)"
        r"|\byou(?:'re| are) (?:useless|not listening)|\bdon'?t be lazy\b|\bwhat are you doing\b|烦死|煩死|气死|짜증",
    }
)
HEAT = re.compile(r"[!！]{3}|[?？]{3}|\?!\?|\w\?\? ")
SHOUTED = re.compile(r"\b(?:STOP|WHY|WRONG|AGAIN|STILL|EXACT|DID|TOLD)\b|^(?:[A-Z']{2,20}[ ,.!]{1,3}){3}")
# Beyond this, a prompt is a brief or a paste, and its capitals and exclamations are formatting.
READ_CHARACTERS = 300


def detect(turn: Turn) -> Trigger | None:
    said = turn.own[:READ_CHARACTERS]
    found = signs(said)
    if not found and turn.previous and len(turn.own) <= READ_CHARACTERS and (HEAT.search(said) or SHOUTED.search(said)):
        found = ["frustration: shouting"]
    return Trigger(turn.prompt.id, "reaction", 1 - 0.5 ** len(found), ", ".join(found)) if found else None
