"""Named families of phrases. Each is one feature of a trained model, and the reason that a trigger shows."""

import re
from collections.abc import Mapping
from functools import lru_cache

# Patterns see lower-case text. Each family joins English, Portuguese, Chinese and Korean.
PERSON = {
    "says no": r"^\W*(?:no+|nope|nah|wrong|não|nao)\b|^\W*(?:不是|不对|不對|不行|错|錯|아니)",
    "hesitates": r"^\W*(?:wait|hold on|hang on|hm+|huh|um+|uh+|actually|but|sorry|espera|mas)\b"
    r"|^\W*(?:等等|等一下|可是|但是|잠깐|근데)",
    "forbids": r"\b(?:do not|don'?t|never|stop|avoid|shouldn'?t|should not|mustn'?t|must not|no need|nunca"
    r"|não (?:us|fa[çz]))"
    r"|不要|不用|别|別|禁止|지 ?마|말고|금지",
    "asks for something else": r"\binstead\b|\brather\b|, not \w|\bi(?:'d| would)? prefer\b|\bem vez\b|而不是|改用"
    r"|改成|대신",
    "asks to undo": r"\b(?:revert|undo|roll ?back|restore|put (?:it|that|them) back|go back|reverte|desfaz)|还原|還原"
    r"|撤销|되돌",
    "asks to remove": r"\b(?:remove|delete|drop|get rid of|take out)\b",
    "asks why": r"\bwhy\b|\bhow come\b|\bpor ?qu[eê]\b|为什么|為什麼|왜",
    "faults the agent": r"\byou (?:\w+ )?(?:forgot|missed|didn'?t|did not|broke|ignored|removed|deleted|changed|added"
    r"|keep|should"
    r"|shouldn'?t|haven'?t|were supposed|are wrong|misunderstood)|\bwhy (?:did|are|do|would|were)(?:n'?t)? you"
    r"|esqueceste|你(?:忘|没|沒|又)",
    "repeats an earlier instruction": r"\bi(?:'ve| have)? (?:already |just )?(?:said|told|asked|meant|mean"
    r"|mentioned)\b|\bdidn'?t (?:say|ask|mean)"
    r"|\bhow many times\b|\b(?:second|third|fourth|\d(?:nd|rd|th)) time\b|já (?:te )?disse|我[说說][过過了的]|我的意思"
    r"|말했",
    "calls it wrong": r"\b(?:wrong|incorrect|inaccurate|not (?:right|correct|accurate|true|what|good|quite|needed"
    r"|necessary)|mistake"
    r"|(?:doesn'?t|does not|makes no) (?:make )?sense|errad[oa])\b|不对|不對|错了|錯了|틀렸|잘못",
    "dislikes it": r"\b(?:don'?t|do not) (?:like|want|think|agree|need)|\bnot (?:happy|a fan|sure|convinced)"
    r"|\btoo (?:\w+)"
    r"|\b(?:ugly|weird|awkward|confusing|unclear|unnecessar\w+|overkill|over-?\w+ed|hacky|verbose|redundant|useless)\b"
    r"|太|너무",
    "doubts it": r"\b(?:isn'?t|aren'?t|shouldn'?t|couldn'?t|wouldn'?t|can'?t|don'?t|doesn'?t|didn'?t) (?:we|you|it"
    r"|this|that|there)\b"
    r"|\bare you sure\b|\bi thought\b|\b(?:do we|really) (?:really )?need\b|應該|应该",
    "says it persists": r"\b(?:still|again|ainda|outra vez|de novo)\b|还是|還是|아직|여전히",
    "reports a fault": r"\b(?:error|fail\w*|broken|crash\w*|bug|not work\w*|doesn'?t work)\b",
    "agrees": r"^\W*(?:yes|yeah|yep|ok|okay|sure|great|good|nice|perfect|thanks|sim|go ahead|lgtm)\b"
    r"|^\W*(?:好|可以|네|응)",
    "sets a standard": r"\b(?:should|must|ha(?:ve|s) to|needs? to|make sure|ensure|supposed to|deve[ms]?)\b|必须|必須"
    r"|一定要|해야",
    "speaks for all time": r"\b(?:always|never|from now on|going forward|in (?:the )?future|every time|each time"
    r"|whenever|by default"
    r"|as a rule|next time|sempre|nunca)\b|以后|以後|总是|總是|每次|永远|永遠|一律|항상|앞으로|절대|매번",
    "asks to remember": r"\b(?:remember|keep in mind|don'?t forget|do not forget|note that|claude\.md|agents\.md"
    r"|memory|lembra)|记住|記住|記得|记得|기억",
    "names a moment": r"\b(?:before|after|first|when you|once|antes|depois)\b|之前|之后|之後|先|전에|후에",
    "points at something": r"\b(?:this|that|these|those|it|them|here|isso|isto)\b|这个|這個|이거",
}
AGENT = {
    "the agent concedes": r"\byou(?:'re| are|r [\w ]{1,20} is)(?: \w+)? (?:right|correct)\b|^\W*(?:right|correct|true"
    r"|agreed|fair)\b"
    r"|\b(?:good|great|fair|valid|excellent|nice) (?:catch|point|call|eye|challenge|pushback)|tens razão|tem razão"
    r"|[说說]得[对對]|你[说說]的|맞습니다|맞아",
    "the agent apologises": r"\b(?:sorry|apolog\w+|my (?:mistake|bad|error|fault|oversight)"
    r"|i (?:was wrong|misunderstood|misread|missed|forgot"
    r"|overlooked|should have|shouldn'?t have|incorrectly|mistakenly|assumed)|desculp\w+)|抱歉|对不起|對不起|죄송",
    "the agent takes note": r"^\W*(?:understood|got it|noted|ah|oh|i see|makes sense|entendido)\b|明白|了解|알겠",
    "the agent changes course": r"\b(?:revert\w*|undo\w*|restor\w+|instead|remov\w+|simplif\w+|rewrit\w+|rework\w*)\b",
    "the agent promises": r"\b(?:from now on|going forward|in (?:the )?future|i(?:'ll| will) (?:remember|always|never"
    r"|not|keep)|i won'?t|to memory)\b",
    "the agent investigates": r"\blet me (?:check|look|investigate|see|read|find|debug)\b",
}


class Cues:
    def __init__(self, families: Mapping[str, str]) -> None:
        self._patterns = {name: re.compile(pattern) for name, pattern in families.items()}

    def __call__(self, text: str) -> list[str]:
        """The names of the families that occur in `text`."""
        text = text.lower().replace("’", "'")
        return [name for name, pattern in self._patterns.items() if pattern.search(text)]


person_cues = lru_cache(maxsize=64)(Cues(PERSON))  # several stages read each sentence in turn
agent_cues = Cues(AGENT)
