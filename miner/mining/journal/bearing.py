"""Whether the events that a model cites bear on an entry, and how much a change takes from it."""

from collections.abc import Iterable, Sequence

from miner.language import cover, lexicon
from miner.language.words import terms
from miner.memory.relations import contradicts
from miner.mining.journal.excerpts import Excerpt
from miner.mining.journal.reversal import EVERYDAY, turns_against

# A new wording keeps a lesson if it holds this share of the lesson's terms, and one of its orders from the second.
KEEPS, KEEPS_AN_ORDER = 0.4, 0.34
# An order with this share of a lesson's terms is a main one. From this many terms on, a lesson has lesser ones too.
MAIN_ORDER, LONG = 0.3, 8
# These show no subject, however many of them a prompt has.
ROUTINE = EVERYDAY - frozenset(terms("build test"))
# "Too long" names no subject, since it is about what the agent has just written.
REPLY = frozenset(terms("reply answer response summary explanation"))


def supports(cited: Sequence[Excerpt], text: str) -> bool:
    """Whether the text shares a term with the person's words in one of these events, or two with the agent's."""
    own = set(terms(text))
    for each in cited:
        spoken = _terms(each, "person", "failed", "next")
        if lexicon.has("dislikes it", str(each.fields.get("person", ""))):
            spoken |= REPLY
        if own & spoken or _spellings(own) & _spellings(spoken) or len(own & _context(each)) > 1:
            return True
    return False


def overturns(cited: Sequence[Excerpt], text: str, successor: str = "") -> bool:
    """Whether an event may remove or reverse the lesson: the person turns against it, or a failure is about it."""
    for each in cited:
        if each.event.kind == "prompt":
            if turns_against(each, text, successor):
                return True
            continue
        spoken = _terms(each, "failed", "next")
        shared, is_new = set(terms(text)) & spoken, (set(terms(successor)) - set(terms(text))) & spoken - EVERYDAY
        if len(shared) + len(shared - EVERYDAY) > 2 or (is_new and (shared - EVERYDAY or len(shared) > 1)):
            return True
    return False


def keeps(wordings: Iterable[str], text: str) -> bool:
    """Whether the wordings, between them, are still about the lesson and do not plainly reverse it."""
    wordings, own = list(wordings), set(terms(text))
    held = {term for wording in wordings for term in terms(wording)}
    if any(contradicts(text, wording) for wording in wordings) or len(own & held) < KEEPS * len(own):
        return False
    return not _forbids(text) or any(map(_forbids, wordings)) or len(own & held) < len(held) / 2


def taken(wordings: Sequence[str], text: str, cited: Sequence[Excerpt], share: float = KEEPS_AN_ORDER) -> list[str]:
    """What the wordings take from a rule: all of it, or each order of which they hold less than `share`.

    A limit takes from it too, unless the events give that limit or it comes as part of a wider rewording.
    """
    found, clauses = cover.gaps(wordings, text), cover.demands(text)
    heard = {term for each in cited for term in _context(each) | _terms(each, "person")}
    limits = found.exceptions or (found.limits if found.new <= found.limits else set())
    is_limited = limits and heard.isdisjoint(terms(" ".join(limits))) and heard.isdisjoint(limits)
    if found.exceptions and not (is_limited or found.lost or found.turned):
        return []
    if _elaborates(found, text, cited) and not (is_limited and found.exceptions):
        orders = ((each.text, _own_terms(each, clauses)) for each in clauses if each.orders)
        least = MAIN_ORDER * len(cover.terms_of(text))
        return [order for order, own in orders if len(own) >= least and own <= found.turned | found.lost]
    if is_limited or not keeps(wordings, text):
        return [text]
    lost = []
    for clause in clauses:
        own = _own_terms(clause, clauses)
        # "Never install with npm; use pnpm" turns some words of "Use pnpm to install", and still says it.
        turned = clause.terms & found.turned
        is_turned = turned and (not found.new or clause.words[0].term in turned or turned == clause.terms - found.lost)
        is_cut = len(own - found.lost) < (share if found.new else 1) * len(own)
        if is_turned or (is_cut and (clause.orders or len(clauses) == 1)):
            lost.append(clause.text if len(clauses) > 1 else text)
    return lost


def _own_terms(clause: cover.Clause, clauses: Sequence[cover.Clause]) -> frozenset[str]:
    return clause.terms.difference(*(other.terms for other in clauses if other is not clause)) or clause.terms


def _elaborates(found: cover.Gaps, text: str, cited: Sequence[Excerpt]) -> bool:
    """Whether the wording holds most of the lesson, and adds what the person has just said about it.

    A model that does so also rephrases freely, so only a main order that is wholly lost or turned counts.
    """
    own, spoken = cover.terms_of(text), cover.terms_of("\n".join(str(e.fields.get("person", "")) for e in cited))
    kept, old, new = own - found.lost - found.turned, spoken & own, spoken & found.new - ROUTINE
    if len(found.turned) >= MAIN_ORDER * len(own):
        return False
    if len(own) < LONG:
        return len(kept) >= KEEPS * len(own) and len(found.new) > 3 and bool(old) and len(old - ROUTINE | new) > 1
    is_retold = len(old - ROUTINE) > 2 and len(new) > 2  # the person has gone over it again, in other words
    bears = len(new) > 2 or (bool(old) and bool(old - ROUTINE | new))
    return len(kept) >= KEEPS / (1 + is_retold) * len(own) and len(found.new) > 1 and bears


def dropped(steps: Sequence[str], earlier: Sequence[str]) -> list[str]:
    """The earlier steps of a routine that none of these steps holds any more, or that one reverses."""
    new, lost = [step for step in steps if step not in earlier], []
    for step in (each for each in earlier if each not in steps):
        found, own = cover.gaps(new, step), cover.terms_of(step)
        if found.turned or len(own - found.lost) < KEEPS_AN_ORDER * len(own):
            lost.append(step)
    return lost


def _spellings(found: set[str]) -> set[str]:
    """Long terms by their start, so that "apologise" and "apologize" meet."""
    return {term[:6] for term in found if len(term) >= 6}


def _forbids(text: str) -> bool:
    return lexicon.has("negation", text)


def _context(excerpt: Excerpt) -> set[str]:
    return _terms(excerpt, "before", "agent", "options", "answers", "rejects", "files", "likely fix", "error")


def _terms(excerpt: Excerpt, *fields: str) -> set[str]:
    return set(terms(" ".join(str(excerpt.fields.get(name) or "") for name in fields)))
