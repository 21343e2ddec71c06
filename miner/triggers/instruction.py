"""An instruction: a rule, a decision or a fact, stated outright."""

import re

from miner.language.cues import Cues
from miner.language.wording import PARTICULAR, imperative, is_foreign, is_question, stands_alone

OPENING = r"(?:^|[,;:.–—-] )(?:and |but |so |also |please |just )?"
# Forms that say by themselves that the statement is meant to last.
lasting = Cues(
    {
        "says that it holds from now on": r"\b(?:from now on|from here on|going forward|as a (?:general )?rule"
        r"|for future reference"
        r"|a partir de (?:agora|ahora)|daqui (?:em diante|para a frente))\b|^in (?:the )?future\b"
        r"|^next time(?! you will| i)"
        r"|以后|以後|从现在|從現在|今后|今後|앞으로|이제부터",
        "says always or never": rf"{OPENING}(?:(?:we|you)(?: should| must)? |make sure (?:to|you) )?(?:always|never"
        r"|don'?t ever"
        r"|do not ever|sempre|nunca) (?!mind|\w+ed\b|got\b|saw\b|had\b|seen\b)\w|\bmust (?:always|never)\b"
        r"|^(?:us[ae]|corre|rode|execut[ae]|respond[ae]|escrev[ae]|faz|faça) sempre\b"
        r"|永远不|永遠不|始终|始終|一律|一定要|务必|務必|禁止|항상|절대|반드시",
        "asks to remember it": r"^(?:please )?(?:remember(?: this)?(?: that\b| to\b|[:,])|keep in mind\b"
        r"|note for the future|for the record"
        r"|(?:rule|decision|convention|policy|important): |lembra-te|lembre-se)|^请?記住|^请?记住|기억해"
        r"|, remember that\W*$",
        "says who is in charge": r"^\w+(?: \w+)? (?:owns|maintains|approves|reviews all"
        r"|is (?:in charge of|responsible for)) ",
        "states a decision": r"\bwe(?:'ve| have)? (?:now )?(?:decided|agreed|standardi[sz]ed|no longer|stopped using"
        r"|(?:moved|switched|migrated) (?:[\w-]+ ){0,4}?(?:from|to|off)|don'?t use \S+ any ?more)\b"
        r"|\b(?:mud[aá]mos|migr[aá]mos|decidimos)\b|我[们們].{0,30}(?:迁移|遷移|改用|换成|換成|决定|決定)|기로 했",
        "states a convention": r"\b(?:we|this (?:repo|repository|project|codebase)) (?:only "
        r"|always )?uses? \S+(?: here\b| for |,? not )"
        r"|^(?:no\W+)?we use\b|\bour (?:convention|policy|rule|standard) is\b|\b(?:neste projeto|aqui) usamos\b"
        r"|^in (?:this|our) (?:repo|repository|project|codebase)\b|[这這][个個]?(?:项目|專案).{0,8}用"
        r"|이 프로젝트에서는",
    }
)
# Forms that are as often about the task at hand.
directive = Cues(
    {
        "chooses one thing over another": r"^(?:use|prefer|run|usa) .{2,60}(?:\bnot\b|\bnever\b|instead of|rather than"
        r"|\bover\b|em vez)"
        r"|^i prefer\b|不要用|말고|대신",
        "forbids something": r"^(?:don'?t|do not|stop|avoid|no more|não) |^no \w+(?: \w+)? (?:in|on) ",
        "states a standard": r"^(?:all|every|each) .{3,60} (?:must|should|needs?|ha(?:ve|s) to|goes|go|are|is)\b"
        r"|^(?:whenever|every time|before|after) (?:you|\w+ing)\b|\bmust\b|\b(?:should|is|are) (?:always|never)\b"
        r"|\bin this (?:repo|repository|project|codebase)\b",
        "states an obligation": r"[해어아]야 ?[하할해한합돼됩]|도록 해|必须|必須|\b(?:devem?|t[eê]m (?:que|de)) ser\b",
        "states a fact": r"^(?:the|our) .{3,50} (?:is|are|lives?|runs?) |^fyi\b|^note that\b",
    }
)
HEDGED = re.compile(
    r"\b(?:for now|this time|right now|yet|today|maybe|perhaps|i guess|i wonder|this (?:change|pr|task))\b", re.I
)
HEARSAY = re.compile(r"\b(?:says|(?:he|she|it|they) (?:said|wrote)|according to|tells (?:me|us|you))\b", re.I)
QUOTED = re.compile(r'["“][^"“”]*["”]')
# How sure the purpose model must be that the sentence is a rule, for each kind of form.
LASTING_SHARE = 0.3
DIRECTIVE_SHARE = 0.85
FOREIGN_SHARE = 0.55  # the model has seen less of other languages, and is never as sure
# A longer prompt is a brief for one task, and its directives are that task's.
BRIEF = 400


def reason(sentence: str, rule_share: float, prompt_length: int) -> str | None:
    """Why `sentence` counts as stated outright, or None. `rule_share` comes from the purpose model."""
    if rule_share < LASTING_SHARE or HEDGED.search(sentence):
        return None
    rule = imperative(sentence)
    if is_question(rule) or not stands_alone(rule) or PARTICULAR.search(rule) and len(rule) > 120:
        return None
    if HEARSAY.search(sentence):
        return None
    forms = lasting(QUOTED.sub("x", sentence)) or lasting(QUOTED.sub("x", rule))
    if prompt_length > BRIEF:
        forms = [form for form in forms if form != "says always or never" or "**" not in sentence]
    elif not forms and rule_share >= (FOREIGN_SHARE if is_foreign(rule) else DIRECTIVE_SHARE):
        forms = directive(rule)
    return forms[0] if forms else None
