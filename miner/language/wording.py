"""Turns a sentence from a chat into a statement that reads on its own, without adding to what it says."""

import re
from functools import lru_cache

from miner.language.entities import TOOLS
from miner.language.words import terms

FILLER = re.compile(
    r"(?:(?:no+|nope|nah|yes|right|well|great|good|nice|cool|perfect|thanks|sorry|wait|stop|again|wrong|first|next|note"
    r"|important|remember(?: this)?|rule|decision|question|add to (?:your )?memory|that's (?:wrong|not right)|não|sim"
    r"|不对|不對|不是|好的?|請?記住|请?记住|아니야?)\s*[,.:;!，。：–—-]+"
    r"|(?:hm+|um+|uh+|oh|ah|hey|ugh+|a+r+g+h+|dude|ffs|wtf|y|yeah|yep|ok|okay|actually|also|and|but|so|then|now|just"
    r"|btw"
    r"|fyi|please|pls|maybe|ideally|by the way|one (?:more|last) thing|for the (?:record|last time)"
    r"|for future reference"
    r"|from (?:now|here) on|going forward|in (?:the )?future|next time|as i (?:said|mentioned)(?: before| earlier)?"
    r"|i (?:think|feel|guess|mean)|i(?:'ve| have)? (?:already |just )?(?:said|told you)(?: before| already| this)?"
    r"(?! not to| to)(?: that)?|how many times do i have to (?:say|tell you)(?: it| this)?(?: to)?|remember (?:to|that)"
    r"|keep in mind(?: that)?|note that|a partir de agora|por favor)\b(?!')[,.:;!?–—-]*|[-–—+>] |그리고 |어 |然後|然后"
    r"|另外)\s*",
    re.I,
)
# What leads up to the point: a verdict on the last answer, a word of encouragement, or a slash command's name.
PREAMBLE = re.compile(
    r"(?:that|this|it|the \w+ \w+)(?: is|'s) (?:not (?:correct|right|true)|wrong|incorrect|fine|good)[,.:] "
    r"|(?:honestly|anyway|go|continue|accept|go on|keep going|fix|q|stop for a \w+|to be (?:clear|precise)"
    r"|try (?:again|something else)|go ahead|go for it|(?:looks|sounds) good|lgtm)[,:] "
    r"|/[\w:-]+ (?=(?:let'?s|please|can|make|create|do|run|use|fix|always|never|from now on|we|i) )",
    re.I,
)
REQUEST = re.compile(
    r"(?:(?:can|could|would|will) (?:you|we)|let'?s|let(?= (?!me|us|it|the)\w)|i(?:'d| would)? (?:like|want"
    r"|need) you to"
    r"|(?:you|we) (?:should|must|need to|have to|may)(?! not| have\b)|i(?:'ve| have)? (?:already )?(?:told"
    r"|asked) you to"
    r"|feel free to|why (?:don't|not|aren't) (?:you|we)|don'?t forget to)(?: (?:please|also|just|maybe|now|then|again"
    r"|still))* ",
    re.I,
)
PROHIBITION = re.compile(
    r"(?:(?:you|we) (?:should|must)(?: not|n'?t)|i(?:'ve| have)? (?:already )?(?:told|asked) you not to"
    r"|(?:let'?s|can (?:we|you)(?: please)?) not|i (?:don'?t|do not) want (?:you )?to) ",
    re.I,
)
OMISSION = re.compile(r"you (?:forgot to|keep forgetting to|did ?n[o']t) (?!\w+ed\b)", re.I)
TAIL = re.compile(
    r"(?:[ ,]+(?:please|pls|thanks|thank you|as well|too|from now on|going forward|i said|remember that|now|again)"
    r"|, (?:ok|yeah|right))+(?=\W*$)",
    re.I,
)
# One occasion's timing, and a space before punctuation.
IDLE = re.compile(r" (?:right )?now(?= (?:first|once more|again)\b)| once more\b| (?=[,?!](?: |$))", re.I)
EMPHASIS = re.compile(r"\*\*|[\U0001f300-\U0001faff\u2600-\u27bf\ufe0f\u200d]|(?<![^\s(])@(?=[\w-]*[./])| :[)(D|]$")
PRONOUN = re.compile(
    r"\b(?:it|them|they|these(?! \w)|those(?! \w)|(?:this|that|the|the other|the same|the first|the second) one"
    r"|the (?:first|last|other) (?:two|three)(?! \w)|the same(?! \w)|isso|isto)\b"
    r"|^(?:this|that)\b(?! (?:repo|repository|project|codebase|machine|app|team)\b)"
    r"|\b(?:this|that)(?= *(?:$|[,.;:?!]| (?:is|was|to|in|for|as|and|again|too|with|on|from|first|should)\b))",
    re.I,
)
UNFINISHED = re.compile(
    r"\b(?:must|should|the|and|following|were|(?<!look )(?<!ask )for|(?<!i )(?<!you )like|such as)\.$|^\["
    r"|^(?:which|or|use case|be \w+ing)\b|^(?:is|should (?:i|we))\b.*\.$|^[^\"]*\"[^\"]*$|<-",
    re.I,
)
# A pronoun has its noun if the sentence names this many things before it: at least a verb and its object.
TERMS_BEFORE_A_PRONOUN = 2
VERBS = """
activate add address adhere aim always answer apply ask assume avoid back base be branch break bring build bump call
capture change check choose cite clean close comment commit compare compile confirm consolidate continue copy cover
create cut deduplicate default define delegate delete deploy describe discuss do document don't dont double drop edit
ensure explain export extend extract favor favour fetch file find finish fix focus follow format generate give group
handle ignore implement import include indent inspect install investigate invoke keep label launch leave limit link
lint load log look maintain make mark match measure mention merge minimise minimize mirror mock move name never note
only open organise organize pass perform pick pin place plan point post prefer prefix preserve print proceed provide
publish pull push put quote raise read rebase rebuild recompile record reduce refactor refer reference regenerate
release remember remove rename replace reply report rerun resolve respect respond restart return reuse review rewrite
run save scan search send separate set share ship show simplify skip sort spawn specify spell split squash stage start
stay stick stop store summarise summarize sweep switch sync tag take tell test think throw track translate treat trust
try update upgrade use validate verify wait watch work wrap write
"""
COMMAND = re.compile(
    rf"(?:^|[,;:] )(?:/[\w:-]+ )?(?:then |and |please |just )?(?:{'|'.join(VERBS.split())})\b(?! (?:is|are|fail))", re.I
)
STANDARD = re.compile(
    r"^no \w+(?: \w+)? (?:in|on) |\b(?:should|must|shouldn't|mustn't|needs? to|ha(?:ve|s) to|belongs?|lives? in|owns"
    r"|no longer|off limits"
    r"|we (?:only |always |never |don't |do not )?(?:use|keep|call|deploy|support|prefer)|i (?:prefer|want|hate|like"
    r"|use)"
    r"|we(?:'ve| have)? (?:moved|switched|migrated|decided|agreed)|(?:is|are) (?:always|never|deprecated|read-only))\b",
    re.I,
)
# Marks of one occasion: a ticket, a line, a version, a long path or address, an unfinished quotation.
PARTICULAR = re.compile(
    r"#\d|\b[a-z]+-\d+\b|\b(?:lines?|step|phase|pr|issue|option|point|scenario|item|fix(?: for)?) \d"
    r"|\b(?:approach|option|plan|version) (?-i:[A-D])\b|\d\.\d+\.\d|[!-~]{40}|://|(?<!\S)/\w+/|\d{3}"
    r"|[:\"]\W*$"
    r"|\b(?:for now|above|this (?:part|section|file))\b",
    re.I,
)
ENGLISH = re.compile(r"\b(?:the|a|an|is|are|to|of|in|and|for|with|we|i|you|it|this|that|on|not|has|was)\b", re.I)
PORTUGUESE = re.compile(r"[ãõçêáéíóú]|\b(?:que|para|uma|dos|das|com|os|sempre|nunca)\b", re.I)


@lru_cache(maxsize=2_000)
def imperative(sentence: str) -> str:
    """Turns "ok, can you please add a test?" into "Add a test."."""
    text = IDLE.sub("", " ".join(EMPHASIS.sub("", sentence.replace("’", "'")).split()))
    text = TAIL.sub("", re.sub(r"^\(([^()]+)\)\.?$", r"\1", text))
    while filler := FILLER.match(text) or PREAMBLE.match(text):
        text = text[filler.end() :]
    if forbidding := PROHIBITION.match(text):
        text = f"do not {text[forbidding.end() :].rstrip('?')}"
    elif asking := REQUEST.match(text) or OMISSION.match(text):
        text = text[asking.end() :].rstrip("?")
    text = text.rstrip(" ,;:.!。！-") or sentence
    first = text.partition(" ")[0].rstrip(",").replace("'", "")
    if first.isalpha() and first not in TOOLS and not re.match(r"\w+ (?:-|is\b)", text):
        text = text[0].upper() + text[1:]
    return text if is_question(text) else text + ("。" if re.search("[\u3040-\u9fff]", text[-30:]) else ".")


def is_question(statement: str) -> bool:
    return statement.endswith(("?", "？", "嗎", "吗", "呢"))


def stands_alone(statement: str) -> bool:
    """Whether the statement says something, and has a noun for each "it" and "that"."""
    if UNFINISHED.search(statement):
        return False
    pronoun = PRONOUN.search(statement)
    return len(terms(statement[: pronoun.start() if pronoun else None])) >= (TERMS_BEFORE_A_PRONOUN if pronoun else 1)


def directs(statement: str) -> bool:
    """Whether the statement tells somebody what to do. Only English is parsed, so other languages pass."""
    return not is_question(statement) and bool(
        COMMAND.search(statement) or STANDARD.search(statement) or is_foreign(statement)
    )


def is_foreign(text: str) -> bool:
    """Whether the text is in another language than English."""
    return in_another_script(text) or len(PORTUGUESE.findall(text)) > len(ENGLISH.findall(text))


def in_another_script(text: str) -> bool:
    return not text.isascii() and 5 * sum(letter >= "\u0370" and letter.isalpha() for letter in text) > len(text)
