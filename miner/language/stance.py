"""What a statement is for and against, so that opposite rules are told apart however alike they read."""

import re
from dataclasses import dataclass
from functools import lru_cache

from miner.language.entities import TOOLS
from miner.language.words import FUNCTION_WORDS, overlap, terms

NAME = r"(?:(?:using|the|a|an|our|with|to|on|in|for|o|os) )*[`'\"]?([\w@][\w.+#/@-]{0,40})[`'\"]?"
MOVED = r"(?:mov|switch|migrat|chang|upgrad|transition|port|mud|troc)(?:ed|ing|amos|ámos|ei)|went"


def _forms(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns).replace("NAME", NAME).replace("MOVED", f"(?:{MOVED})"))


ABANDONS = _forms(
    r"\bMOVED (?:[\w-]+ ){0,4}?(?:from|off of|off|d[eoa]) NAME(?=(?: [\w.-]+){0,2} (?:to|para)\b)",
    r"\bMOVED (?:away from|off of|off) NAME",
    r"\bMOVED (?:back )?to [\w.-]+ from NAME",
    r"\bwe(?:'ve| have)? (?:replaced|dropped|ditched|abandoned|retired|stopped using) NAME",
    r"\bno longer (?:use|using|need|on|support|run) NAME",
    r"\b(?:don't|do not|not) (?:use|using|need) NAME[^.;]{0,40} any ?more",
    r"NAME (?:is|was|has been) (?:replaced|retired|no longer used)",
    r"(?:从|從) ?([a-z][\w.-]{0,40}?) ?(?:迁移|遷移|换|換|改|切)|不再使?用 ?([a-z][a-z0-9.-]*)",
)
REJECTS = _forms(
    r"(?:,|\band|\bbut) (?:not|never|não|nunca) (?:use )?NAME",
    r"\b(?:use|using|prefer) \S+ (?:here )?(?:not|over) NAME",
    r"\b(?:instead of|rather than|em vez d[eoa]) NAME",
    r"\b(?:never|don't|dont|do not|stop|avoid|não|nunca) (?:ever )?(?:use|using|usar|uses) NAME",
    r"(?:不要|别|別|禁止)再?使?用 ?([a-z][a-z0-9.-]*)|([a-z][a-z0-9.-]*) ?(?:대신|말고)",
)
FAVOURS = _forms(r"\b(?:use|uses|using|prefer|usa|usar|usamos) NAME", r"用 ?([a-z][a-z0-9.-]*)")
# "use tabs for indentation" and "the port is 3000" each fill a slot that holds one value.
USED_FOR = _forms(r"\b(?:use|using) NAME(?: [\w-]+)? (?:for|as) ([^.,;]{3,60})")
SET_TO = re.compile(r"^([^.,;]{3,60}?) (?:is|are|runs on|lives in) (?:now )?`?(\S*[\d/]\S*?)`?(?: now)?\.?$")
NEGATION = re.compile(
    r"\b(?:never|not|don'?t|doesn't|shouldn't|mustn't|avoid|stop|no (?:more|longer|need)|nunca|não)\b"
    r"|不要|不用|不再|禁止|别|別|勿|지 ?마|말 ?것|금지"
)
ASIDE = re.compile(r"[,;:]\s|\s[-–—]\s|\b(?:and|but|because|so that|so|since|unless)\b|[，；]")
TOKEN = r"[a-z0-9](?:[a-z0-9.+#-]*[a-z0-9+#])?"
CODE = re.compile(r"`([^`]+)`")
ORDER = re.compile(r"\b(?:before|after)\b")
# Two rules that share this much of their subject and differ in "not" are each other's reverse.
SAME_SUBJECT = 0.6


@dataclass(frozen=True, slots=True)
class Stance:
    favours: frozenset[str]
    rejects: frozenset[str]
    abandons: frozenset[str]
    mentions: frozenset[str]
    asserted: tuple[frozenset[str], ...]
    denied: tuple[frozenset[str], ...]
    slot: frozenset[str]
    value: str
    order: str
    names: frozenset[str]


@lru_cache(maxsize=2_000)
def stance(text: str) -> Stance:
    text = text.lower().replace("’", "'")
    abandons = _names(ABANDONS, text)
    rejects = _names(REJECTS, text) | abandons
    plain = re.sub(r"\b(?:instead of|rather than)\b", ", not", re.sub(r"^no (?=\w)", "never ", text))
    parts = [(bool(NEGATION.search(part)), frozenset(terms(NEGATION.sub(" ", part)))) for part in ASIDE.split(plain)]
    tokens = frozenset(re.findall(TOKEN, text))
    slot, value = "", ""
    if not any(denied for denied, _ in parts):
        if used := USED_FOR.search(text):
            value, slot = used.groups()
        elif fact := SET_TO.search(text):
            slot, value = fact.groups()
    return Stance(
        favours=_names(FAVOURS, text) - rejects,
        rejects=rejects,
        abandons=abandons,
        mentions=tokens - rejects,
        asserted=tuple(subject for denied, subject in parts if subject and not denied),
        denied=tuple(subject for denied, subject in parts if subject and denied),
        slot=frozenset(terms(slot)),
        value=value,
        order=" ".join(ORDER.findall(text)),
        names=frozenset(re.findall(TOKEN, " ".join(CODE.findall(text)))) | TOOLS.intersection(tokens),
    )


def opposed(first: str, second: str) -> bool:
    """Whether following one statement means breaking the other."""
    a, b = stance(first), stance(second)
    if a.slot and a.slot == b.slot and a.value != b.value:
        return True
    if a.order and b.order and a.order != b.order and _without_order(a) == _without_order(b):
        return [*terms(ORDER.sub("", first))] == [*terms(ORDER.sub("", second))]
    return _denies(a, b) or _denies(b, a)


def retires(later: str, earlier: str) -> bool:
    """Whether `later` leaves `earlier` out of date: it opposes it, or gives up something that it relies on."""
    return opposed(later, earlier) or bool(stance(later).abandons & stance(earlier).mentions)


def differ(first: str, second: str) -> bool:
    """Whether two statements cannot be one lesson: one outdates the other, or they are about different things."""
    a, b = stance(first), stance(second)
    if (a.names - b.mentions - b.rejects) and (b.names - a.mentions - a.rejects):
        return True
    return retires(first, second) or retires(second, first)


def _denies(a: Stance, b: Stance) -> bool:
    if a.rejects & b.favours:
        return not (a.slot and b.slot) or bool(a.slot & b.slot)
    return any(
        overlap(denied, asserted) >= SAME_SUBJECT
        and not any(overlap(denied, also) >= SAME_SUBJECT for also in b.denied)
        for denied in a.denied
        for asserted in b.asserted
    )


def _without_order(view: Stance) -> frozenset[str]:
    return view.mentions - {"before", "after"}


def _names(forms: re.Pattern[str], text: str) -> frozenset[str]:
    found = (name.strip(".") for match in forms.finditer(text) for name in match.groups() if name)
    return frozenset(found) - FUNCTION_WORDS
