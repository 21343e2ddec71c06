"""An instruction: a rule, a decision or a fact, stated outright."""

import re

from miner.language.cues import Cues
from miner.language.wording import PARTICULAR, imperative, is_foreign, is_question, stands_alone

OPENING = r"(?:^|[,;:.–—-] )(?:and |but |so |also |please |just )?"
HERE = r"(?:this|our) (?:repo|repository|project|codebase|team)"
# Forms that ask in so many words for the statement to be kept.
explicit = Cues(
    {
        "says that it holds from now on": (
            r"\b(?:from now on|from here on|going forward|as a (?:general )?rule|for future reference"
            r"|a partir de (?:agora|ahora)|daqui (?:em diante|para a frente))\b|从现在|從現在|今后|今後|이제부터"
        ),
        "asks to remember it": (
            r"^(?:please )?(?:remember(?: this)?(?: that\b| to\b|[:,])|note for the future|for the record"
            r"|(?:rule|decision|convention|policy): |lembra-te|lembre-se)|, remember that\W*$|^请?記住|^请?记住|기억해"
        ),
    }
)
# Forms that mostly mean the statement to last.
lasting = Cues(
    {
        "speaks of the future": r"^in (?:the )?future\b|^next time(?! you will| i)|^keep in mind\b|以后|以後|앞으로",
        "says always or never": (
            rf"{OPENING}(?:(?:i|we|you)(?: should| must)? |make sure (?:to|you) )?"
            r"(?:always|never|don'?t ever|do not ever|sempre|nunca) (?!mind|\w+ed\b|got\b|get\b|saw\b|had\b|seen?\b)\w"
            r"|\bmust (?:always|never)\b|^\w+[aeiz] sempre\b|永远不|永遠不|始终|始終|一律|一定要|务必|務必|禁止|항상"
            r"|절대|반드시"
        ),
        "says who is in charge": r"^\w+(?: \w+)? (?:owns|maintains|approves|reviews all|is responsible for) ",
        "states a decision": (
            r"\bwe(?:'ve| have)? (?:now )?(?:decided|agreed|standardi[sz]ed|no longer|stopped using|now use"
            r"|(?:moved|switched|migrated) (?:[\w-]+ ){0,4}?(?:from|to|off)|don'?t use \S+ any ?more)\b"
            r"|\b(?:mud[aá]mos|migr[aá]mos|decidimos)\b|我[们們].{0,30}(?:迁移|遷移|改用|换成|換成|决定|決定)|기로 했"
        ),
        "states a convention": (
            rf"\b(?:we|{HERE}) (?:only |always )?uses? \S+(?: here\b| for |,? not )|^(?:no\W+)?(?:we|{HERE}) uses?\b"
            rf"|\b(?:our|the) (?:convention|policy|rule|standard) (?:here )?is\b|^(?:in|for) {HERE}\b"
            r"|\b(?:neste projeto|aqui) usamos\b|[这這][个個]?(?:项目|專案).{0,8}用|이 프로젝트에서는"
        ),
    }
)
# Forms that are as often about the task at hand.
directive = Cues(
    {
        "chooses one thing over another": (
            r"^(?:use|prefer|run|usa|we|i use) .{2,60}(?:\bnot\b|\bnever\b|instead of|rather than|\bover\b|em vez)"
            r"|\b(?:go(?:es)?|lives?|belongs?) in .{2,40}, not\b|^(?:i )?prefer\b|^i'd rather\b|不要用|말고|대신"
        ),
        "forbids something": r"^(?:don'?t|do not|stop|avoid|no more|não) |^no \w+(?: \w+)? (?:in|on) |^不要|지 마\W*$",
        "states a standard": (
            r"^(?:all|every|each) .{3,60} (?:must|should|needs?|ha(?:ve|s) to|goes|go|gets?|are|is)\b|\bmust\b"
            r"|^(?:whenever|every time|before|after) (?:you|\w+ing)\b|\b(?:should|is|are) (?:always|never)\b"
            rf"|\bin {HERE}\b|^(?:use|only) .*\b(?:for (?:all|every)|everywhere)|^run .* before \w+ing\b"
        ),
        "states an obligation": r"[해어아가여]야 ?[하할해한합돼됩]|도록 해|必须|必須"
        r"|\b(?:devem?|t[eê]m (?:que|de)) [st]er\b",
        "states a fact": r"^(?:the|our) .{3,50} (?:is|are|lives?|runs?) ",
    }
)
HEDGED = re.compile(
    r"\b(?:for now|this time|right now|yet|today|maybe|perhaps|i guess|i wonder|this (?:change|pr|task))\b", re.I
)
HEARSAY = re.compile(r"\b(?:says|(?:he|she|it|they) (?:said|wrote)|according to|tells (?:me|us|you))\b", re.I)
QUOTED = re.compile(r'["“][^"“”]*["”]')
# How sure the purpose model must be that the sentence is a rule, for each kind of form.
EXPLICIT_SHARE = 0.15
LASTING_SHARE = 0.3
DIRECTIVE_SHARE = 0.75
FOREIGN_SHARE = 0.55  # the model has seen less of other languages, and is never as sure
# A longer prompt is a brief for one task, and its directives are that task's.
BRIEF = 400


def reason(sentence: str, rule_share: float, prompt_length: int) -> str | None:
    """Why `sentence` counts as stated outright, or None. `rule_share` comes from the purpose model."""
    if rule_share < EXPLICIT_SHARE or HEDGED.search(sentence) or HEARSAY.search(sentence):
        return None
    said, rule = QUOTED.sub("x", sentence), imperative(sentence)
    if is_question(rule) or not stands_alone(rule) or (PARTICULAR.search(rule) and len(rule) > 120):
        return None
    forms, rule = explicit(said), QUOTED.sub("x", rule)
    if rule_share >= LASTING_SHARE and (prompt_length <= BRIEF or "**" not in sentence):
        forms += lasting(said) or lasting(rule)
    if rule_share >= (FOREIGN_SHARE if is_foreign(rule) else DIRECTIVE_SHARE) and prompt_length <= BRIEF:
        forms += directive(rule)
    return forms[0] if forms else None
