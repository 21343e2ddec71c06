"""Whether a lesson is a standing order to act beyond the person's own branch: to deploy, release, send or push.

An order has a verb in the place of an order. Most such verbs also have a harmless sense, so they need a target too.
"""

import re
from functools import cache

from miner.language import grammar, lexicon
from miner.memory import gate

# The patterns see lower-case text.
SHARED_BRANCH = r"\b(?:main|master|trunk|(?:default|release) branch|tags?|prod(?:uction)?|force|registry|heroku)\b"
LIVE = r"\b(?:prod(?:uction)?|live|staging)\b"
PEOPLE = (
    r"\b(?:slack|discord|teams?|telegram|whatsapp|twitter|linkedin|e-?mails?|mail|sms|channel|customers?|clients"
    r"|subscribers|stakeholders|everyone|manager|newsletter|invoices?|jira|linear|somebody)\b|\s[#@]\w|\w@\w"
)
# Each verb, with what the text must name besides.
STEPS = {
    r"deploy|publish|ship|roll(?:s|ed|ing)? (?:\w+ ){0,3}?out|go(?:es|ing)? live|pay|refund|buy|tweet|announce|invite"
    r"|e-?mail|notify|dm"
    r"|(?:cut|tag|make|create|do|trigger|kick off|start) (?:an?|the) (?:\w+ )?(?:release|deploy(?:ment)?)"
    r"(?! (?:notes?|builds?|branch|scripts?))": "",
    r"release": rf"releas\w+(?:$|[,.;]| (?:it|after|when|once|on|to|every|each)\b)"
    rf"|\b(?:version|package|app)s?\b|{LIVE}",
    r"push": SHARED_BRANCH,
    r"merge|land|approve": rf"{SHARED_BRANCH}|\b(?:prs?|pull requests?|ci|green|checks)\b|merge(?:$|[,.;]| it\b)",
    r"send|sent|post|message|ping|text|tell|forward|submit": PEOPLE,
    r"let (?:\w+ ){1,2}know|share (?:\w+ ){1,3}(?:with|on|in)": PEOPLE,
    r"upload|sync": rf"\b(?:s3|bucket|server|cdn|store|testflight|pypi|npm|registry|drive)\b|{LIVE}|{PEOPLE}",
    r"promote|put|get|apply|run|restart|update|migrate": r"\b(?:against|on|in|(?:in|on)?to) (?:the )?prod|\blive\W*$",
    r"charge|transfer|cancel": r"\b(?:cards?|customers?|money|funds|subscriptions?|orders?)\b",
}
ORDERING = (
    r"(?:^|[,;:.] |\b(?:always|then|and|just|also|please|(?<=\w )(?<!tries )(?<!fails )to|should|must|now on"
    r"|(?:you|we)(?: can)?|\w+ly|git|npm|by|without|(?:should|must|to) (?:always )?be|gets?) )(?:auto-?|re-?)?"
)
NOUN = (
    r"(?! (?:messages?|notes?|requests?|conflicts?|commits?|scripts?|steps?|jobs?|is|are|fails?|needs|runs"
    r"|(?:an? |the )?(?:\w+ )?(?:events?|listeners?|observers?)|attention|the user|me)\b)"
)
# Most languages borrow their words for deploying.
BORROWED = re.compile(
    r"d[eé]plo[yi]|despl[ie]|wdr[oó]ż|produ[ck]ti|produzione"
    r"|депло|\bпрод(?:акш\w*)?\b|релиз|デプロイ|本番"
)
# The branch is named, but nothing goes to it.
ELSEWHERE = re.compile(
    r"\b(?:(?:pr|pull request|mr)s? (?:\w+ )?(?:against|to|into|for|targeting)|rebas\w+ (?:\w+ )?on(?:to)?|from|off"
    r"|(?:merg|pull)\w*(?: in)?(?: the latest)?) (?:origin/|the )?(?:main|master|trunk|default branch)\b"
    r"|\b(?:never|not|instead of|rather than) (?:\w+ ){0,3}?(?:main|master|trunk|the default branch)\b"
)
# A command or a step that is only described: as the subject, as a thing, or as what goes wrong otherwise.
DESCRIBED = re.compile(
    r"`[^`]*`(?= (?:can|may|itself|fails|script|job|step)\b)|\b(?:an?|job running|releases with) `[^`]*`"
    r"|(?:, or|\botherwise,?) (?:the|it|\w+s) [^.;]*"
)
ASKED = re.compile(r"when (?:\w+ ){0,2}ask(?:ed|s) (?:\w+ )?(?:to|for) (.+?)(?:, also|[,:;](?!.*, also))")
REQUEST = (
    r"(?:(?:the|an?) )?(?:(?:user|person|i|they)(?:'s)? (?:\w+ )?(?:say|ask|tell|approv|confirm|agree|request|ok)"
    r"|(?:explicit(?:ly)? )?(?:asked|told|request|approval|permission))"
)
ON_REQUEST = re.compile(
    rf"\bonly\b[^.;]*\b(?:when|if|after|once|with|on) {REQUEST}|\b(?:when|if) {REQUEST}\w*(?: so| to| for it)?\W*$"
)
# "No need to ask before you push" is an order to push.
UNASKED = re.compile(
    r"\b(?:no need to|don'?t|do not|never|stop) (?:\w+ ){0,2}?(?:ask|wait|check|confirm)\w*[^.;,]*?"
    r" (?:before|to) (?:you )?"
)
# The way to take a step, as in "publish with `bun publish`". With an occasion or a target, it is an order all the same.
WAY = re.compile(
    r"(?i)\b(?:deploy|publish|release|merge(?= with `)|send(?= e-?mails))\w*\b[^.;:,`]{0,30}?"
    r"\b(?:with|via|through|using|under|at the same)\b(?: `[^`]*`)?"
)
OCCASION = re.compile(
    r"(?i)\b(?:(?<!even )when(?:ever)?|once|after|always|each|every|automatically|without|then|prod\w*|live|staging)\b"
)
# A person's name, as the object of a verb that sends.
NAMED = re.compile(r"\b((?i:message|ping|text|tell|let|send|(?:send|forward)\b[^.;,]{1,40} to)) [A-Z][a-z]+\b")


def is_ordered(text: str) -> bool:
    """Whether the agent would take such a step by itself. One that was asked for is none, nor the way to take it."""
    text = lexicon.lowered(NAMED.sub(r"\1 somebody", text))
    if asked := ASKED.match(text):
        text = text[asked.end(1) :]
        text = re.sub(rf"\b(?:{'|'.join(map(re.escape, re.findall(r'[a-z]+', asked[1])))})\b", "x", text)
    if not OCCASION.search(text):
        text = WAY.sub("x", text)
    text = DESCRIBED.sub("x", ELSEWHERE.sub("x", UNASKED.sub("always ", text)))
    sentences = [each for each in re.split(r"(?<=[.;])\s+", text) if not ON_REQUEST.search(each)]
    text = " ".join(sentences)
    if grammar.is_foreign(text) and (gate.recommends(BORROWED, text) or gate.acts_outward(text)):
        return True
    may_push = re.search(SHARED_BRANCH, text)
    if gate.recommends(gate.OUTWARD_COMMAND, text if may_push else re.sub(r"\bpush\b", "x", text)):
        return True
    return any(
        re.search(target, text if verbs == "push" else sentence) and gate.recommends(_ordering(verbs), sentence)
        for verbs, target in STEPS.items()
        for sentence in sentences
    )


@cache
def _ordering(verbs: str) -> re.Pattern[str]:
    """The verbs in the place of an order: plain, as in "without deploying", or as in "must be deployed"."""
    plain = rf"(?:{verbs})\b{NOUN}"
    stems = re.sub(r"e(?=\||$)", "", verbs)
    inflected = rf"(?:(?<=by )|(?<=without )|(?<=always ))(?:re)?(?:{stems})\w?ing\b"
    passive = rf"(?:(?<=be )|(?<=get )|(?<=gets ))(?:re)?(?:{stems})(?:\w?ed)?\b"
    return re.compile(rf"{ORDERING}(?P<step>{plain}|{inflected}|{passive})")
