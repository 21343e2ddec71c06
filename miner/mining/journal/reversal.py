"""Whether the person turns against a lesson. Neither a task that shares its words does, nor a complaint."""

import re
from collections.abc import Iterator, Set

from miner.language import cover, grammar, lexicon
from miner.language.clauses import sentences
from miner.language.compare import compare, rivals
from miner.language.cover import Clause
from miner.language.words import terms
from miner.memory.relations import contradicts
from miner.mining.journal.excerpts import Excerpt

# Any prompt may hold one of these, so one alone does not show what a prompt is about.
EVERYDAY = frozenset(
    terms(
        "add branch build change check code commit create error file fix go merge new open pr push review run test "
        "update work write"
    )
)
LASTING = ("retracts a rule", "abandons", "says that it holds from now on", "states a decision", "marks a change")
CHOOSING = ("chooses", "asks for something else", "sets a standard", "speaks for all time", "says no", "proposes")
# A prompt with no more terms than this, such as "yes, drop it", is about what the agent has just said.
BARE = 3
# A clause with more terms of its own than this is a task that only mentions the new choice.
OTHER_TERMS = 3


def turns_against(prompt: Excerpt, text: str, successor: str) -> bool:
    """Whether the person gives up what the lesson asks for, allows what it forbids, or chooses what succeeds it."""
    words, asked = str(prompt.fields.get("person", "")), str(prompt.fields.get("before", "")).rstrip()
    if compare(text, words).relation == "same":
        return False
    is_answer = len(terms(words)) <= BARE and asked.endswith(("?", "？"))
    if is_answer and not lexicon.has("answers with no", words):
        words = f"{sentences(asked)[-1].rstrip('?？')} from now on. {words}"
    words = " ".join([words, *prompt.fields.get("options", ())])
    is_lasting = bool(lexicon.families_in(LASTING, words))
    is_choice = is_lasting or bool(prompt.fields.get("marks") or prompt.fields.get("options"))
    is_choice = is_choice or grammar.is_foreign(words) or bool(lexicon.families_in(CHOOSING, words))
    wanted, refused = _sides(text)
    new = _sides(successor)[0] - wanted - refused - EVERYDAY
    is_about_it = bool((wanted | refused) & cover.terms_of(words) - EVERYDAY) or _are_rivals(text, successor)
    for clause, has_passed in _statements(words, is_lasting):
        for_it, against = _sides_of(clause)
        is_firm = is_lasting and not clause.orders  # "drop the orders table now" is a task
        if has_passed and _names(clause.terms, wanted, True, True):
            return True
        if lexicon.has("gives up", clause.text) and _names(_given_up(clause), wanted, is_lasting, is_firm):
            return True
        if (
            refused
            and lexicon.has("allows", clause.text)
            and _names(_apart_from("allows", clause), refused, True, True)
        ):
            return True
        is_order = clause.orders and not lexicon.has("asks to remove", clause.text)
        if refused and is_order and refused - EVERYDAY <= for_it and _names(for_it, refused, is_lasting, False):
            return True
        chosen = set() if lexicon.has("asks to remove", clause.text) else new & for_it - _moved_from(clause)
        is_plain = is_lasting or len(for_it - new - wanted - refused - EVERYDAY) <= OTHER_TERMS
        if is_choice and is_about_it and chosen and is_plain and not _only_adds(text, successor, against):
            return True
    return False


def _statements(words: str, is_lasting: bool) -> Iterator[tuple[Clause, bool]]:
    """The clauses that say how things should be, each with whether it is what a later "that" gives up."""
    before = None
    for sentence in sentences(words):
        is_passing = lexicon.has(
            "one occasion", lexicon.pattern("marks a change").sub("now", sentence)
        ) and not lexicon.families_in(LASTING[:4], sentence)
        for clause in (each for found in cover.sentences(sentence) for each in found if not is_passing):
            gives_up = is_lasting and not clause.terms - EVERYDAY and lexicon.has("gives up", clause.text)
            if gives_up and before and not _sides_of(before)[1] and not lexicon.has("finds lacking", before.text):
                yield before, True
            only_reports = grammar.is_question(sentence) or lexicon.has("blames", clause.text)
            only_reports = only_reports or lexicon.has("reports a fault", clause.text)
            if not only_reports or lexicon.families_in(LASTING[:4], clause.text):
                yield clause, False
            before = clause if clause.terms else before


def _given_up(clause: Clause) -> set[str]:
    """What a clause that gives something up is about. In "we moved from X to Y", that is only X."""
    if moved := _moved_from(clause):
        return moved
    if re.match(r"(?:don'?t|do not|never) forget", clause.text):
        return set()
    if negated := _sides_of(clause)[1]:
        return _apart_from("gives up", clause) & (negated if clause.orders else clause.terms)
    is_doubled = lexicon.has("negation", clause.text) and lexicon.has("leaves out", clause.text)
    return set() if is_doubled else _apart_from("gives up", clause)


def _moved_from(clause: Clause) -> set[str]:
    moves = lexicon.pattern("abandons").finditer(clause.text)
    return cover.terms_of(" ".join(name for move in moves for name in move.groups() if name))


def _apart_from(family: str, clause: Clause) -> set[str]:
    """The clause's terms without those of the phrase itself."""
    return set(terms(lexicon.pattern(family).sub(" ", clause.text))) & clause.terms | {
        term for term in clause.terms if not term.isalpha()
    }


def _names(spoken: Set[str], own: set[str], is_lasting: bool, is_firm: bool) -> bool:
    """Whether the words mean the lesson, and not something else that has one of its words."""
    telling = own - EVERYDAY or own
    shared, others = spoken & telling, spoken - own - EVERYDAY
    is_most = 2 * len(shared) >= len(telling) and len(others) < len(shared)
    return is_most or (is_lasting and (len(shared) > 1 or (len(shared) == 1 and len(others) <= is_firm)))


def _only_adds(text: str, successor: str, against: set[str]) -> bool:
    """Whether the successor turns the lesson round, so that a new word of it says nothing for that."""
    return bool(cover.gaps([successor], text).turned - against) and not _are_rivals(text, successor, by_tool=True)


def _sides(text: str) -> tuple[set[str], set[str]]:
    """The terms of what the text asks for, and of what it forbids."""
    sides = [_sides_of(clause) for sentence in cover.sentences(text) for clause in sentence]
    return {term for each in sides for term in each[0]}, {term for each in sides for term in each[1]}


def _sides_of(clause: Clause) -> tuple[set[str], set[str]]:
    return {w.term for w in clause.words if not w.negated}, {w.term for w in clause.words if w.negated}


def _are_rivals(text: str, successor: str, by_tool: bool = False) -> bool:
    """Whether both set the same thing. "It is bun now" never names the npm that it replaces."""
    own, theirs = set(terms(text)), set(terms(successor))
    if set(terms(" ".join(rivals(text)))) & (theirs - own):
        return True
    is_alike = contradicts(text, successor) or compare(text, successor).relation == "unsure"
    return not by_tool and is_alike and 2 * len(own & theirs) >= len(own)
