"""The one comparison of two lessons: are they the same, opposite, different, or is it unsure?

Only "same" may merge two memories and only "opposite" may retire one, so both answers need the words to line up
exactly. Whatever is close but does not line up is "unsure". Unless that answer is also `vague`, the two differ in a
value or a negation, and the user decides between them.
tests/language/pairs.tsv holds the sentence pairs that it is measured on.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import zip_longest

from miner.language import lexicon
from miner.language.grammar import main_part
from miner.language.words import FUNCTION_WORDS, overlap
from miner.text.terms import spaced, stem

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing typing would slow the hook
    from collections.abc import Iterator
    from typing import Literal

    Relation = Literal["same", "opposite", "different", "unsure"]

# A version, a path or a hyphenated name is one token, so that "3.8" and "3.12" share nothing.
TOKEN = r"-{0,2}[^\W_](?:[\w.+#/@:-]*[\w+#])?(?:'[a-z]+)?"
NAME = r"(?<!\S)-[A-Za-z]\b|(?<=[Uu]se )(?:go|make|just|let|more|less|get)\b"
PUNCTUATION = r"[,;:.!?](?:\s|$)|\s[-–—]\s|[，；。！()]"
# What tells "enable" from "disable", and "include" from "exclude".
REVERSING = r"^(?:dis|en|un|in|ex|non-?)(?=\w{3})"
# Function words that change what a rule says.
SIGNIFICANT = frozenset(["before", "after", "only", "more", "up", "out", "other", "some", "one"])
INSIGNIFICANT = FUNCTION_WORDS | {"anymore", "time", "prefer", "repo", "project", "codebase", "reminder"}
LIMITS = {stem(word) for word in ("only", "unless", "except", "without", "off")}
ORDER = {stem("before"), stem("after")}
# What an earlier rule names beyond this many terms is a second rule, which a reversal of the first must not retire.
MOST_IN_AN_ALTERNATIVE = 2
RIVAL_TOOLS = ("npm pnpm yarn bun", "pip poetry uv pipenv conda", "jest vitest mocha", "maven gradle", "tabs spaces")
JOBS = {stem(tool): tools for tools in RIVAL_TOOLS for tool in tools.split()}
# From this share of common terms on, two rules are about the same thing.
CLOSE = 0.5


class Comparison:
    """How two lessons relate, and why. `vague` says that their words show neither agreement nor a contrast."""

    def __init__(self, relation: Relation, reason: str, vague: bool = False) -> None:
        self.relation: Relation = relation
        self.reason, self.vague = reason, vague


class _Clause:
    """A clause's terms in order. `qualifiers` are those from a word such as "in" or "before" onwards."""

    def __init__(self, text: str, negated: bool) -> None:
        self.terms, self.negated = _terms(text), negated
        mark = lexicon.pattern("qualifies").search(text)
        self.qualifiers = frozenset(_terms(text[mark.start() :]) if mark else ())
        self.values = _values(text)
        case = lexicon.pattern("names a case").search(text)
        self.cases = frozenset(_terms(text[case.start() :]) if case else ()) - self.values
        self.only_qualifies = not negated and self.qualifiers == set(self.terms)


class _Claim:
    """A lesson, reduced to the terms that it asks for and the terms that it rules out."""

    def __init__(self, text: str) -> None:
        self.text = lexicon.lowered(text)
        # Names that are also everyday words, such as go and make, and options, whose case matters.
        self.names = frozenset(re.findall(NAME, text))
        self.clauses = [clause for clause in _clauses(self.text) if clause.terms]
        self.order = [term for clause in self.clauses for term in clause.terms]
        self.terms = frozenset(self.order)
        self.wanted = frozenset(t for c in self.clauses if not (c.negated or c.only_qualifies) for t in c.terms)
        self.jobs = {term: job for term in self.wanted if (job := _job(term))}
        self.refused = frozenset(term for clause in self.clauses if clause.negated for term in clause.terms)
        self.qualifiers = frozenset(term for clause in self.clauses for term in clause.qualifiers)
        self.values = frozenset(term for clause in self.clauses for term in clause.values)
        self.cases = frozenset(term for clause in self.clauses for term in clause.cases)
        names = (name for found in lexicon.pattern("abandons").finditer(self.text) for name in found.groups() if name)
        self.retracts = lexicon.has("retracts a rule", self.text)
        self.is_for_once = lexicon.has("one occasion", self.text)
        self.abandons = frozenset(term for name in names for term in _terms(name))

    def bearing_on(self, other: _Claim) -> set[str]:
        """The terms of the clauses that share one with the other lesson, or that set a limit.

        The remaining clauses give a reason or an alternative.
        """
        bearing = (c for c in self.clauses if c.only_qualifies or other.terms.intersection(c.terms))
        return {term for clause in bearing for term in clause.terms}


_claim = lru_cache(maxsize=4_000)(_Claim)


@lru_cache(maxsize=1_000)  # deriving a memory asks about each neighbour several times
def compare(earlier: str, later: str) -> Comparison:
    """How the later lesson relates to the earlier one. "opposite" means that it plainly retires the earlier one."""
    old, new = _claim(earlier), _claim(later)
    if old.terms == new.terms and old.names - new.names and new.names - old.names:
        return Comparison("unsure", "they name different tools or options")
    if old.text == new.text:
        return Comparison("same", "they have the same words")
    if _choose_rivals(old, new):
        return Comparison("unsure", "they choose different tools or versions for the same job")
    if not old.terms & new.terms:
        return Comparison("different", "they are about different things", vague=True)
    if given_up := (new.abandons - old.abandons) & (old.terms - old.refused):
        return _after_a_move(old, new, min(given_up))
    if new.retracts != old.retracts:
        return _with_reversed_terms(old, new)
    flipped = (old.wanted - old.refused) & (new.refused - new.wanted)
    flipped |= (old.refused - old.wanted) & (new.wanted - new.refused)
    return _with_reversed_terms(old, new) if flipped else _with_agreeing_terms(old, new)


def rivals(text: str) -> list[str]:
    """The tools that do the same job as one that the text names. A conflicting lesson may share no other word."""
    return sorted({tool for term in _claim(text).terms for tool in JOBS.get(term, "").split()})


def ruled_out(text: str) -> frozenset[str]:
    """The terms of what the text forbids."""
    return _claim(text).refused


def _choose_rivals(old: _Claim, new: _Claim) -> bool:
    """Whether each lesson asks for a tool or version of its own, where a project has room for only one."""
    if old.abandons or new.abandons or (old.qualifiers and new.qualifiers and not old.qualifiers & new.qualifiers):
        return False
    old_jobs, new_jobs = ({a.jobs[term] for term in a.jobs.keys() - b.terms} for a, b in ((old, new), (new, old)))
    if not (jobs := old_jobs & new_jobs):
        return False
    # "Publish with npm" and "Run the linter with pnpm" name rivals, but for different work.
    ours, theirs = ({term for term in claim.terms if _job(term) not in jobs} for claim in (old, new))
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs)) and not _name_other_cases(old, new)


def _name_other_cases(old: _Claim, new: _Claim) -> bool:
    return bool(old.cases - new.terms and new.cases - old.terms)


def _values(clause: str) -> frozenset[str]:
    """The terms that stand where a setting would: a number, the object of "use", or what follows "in" or "with"."""
    family = "names a value"
    if lexicon.has("chooses", clause):
        family = "chooses"
    elif lexicon.has("adds a step", clause):
        family = "names a means"
    slots = (clause[mark.end() :] for mark in lexicon.pattern(family).finditer(clause))
    named = [term for slot in slots for term in _terms(lexicon.pattern("qualifies").split(slot)[0])]
    return frozenset([*named, *(term for term in _terms(clause) if re.search(r"\d", term))])


def _job(term: str) -> str:
    """What rivals have in common: a place in the table of tools, or the name before a version number."""
    return JOBS.get(term) or (name[1] if (name := re.fullmatch(r"([a-z+]{2,})[\d.]+", term)) else "")


def _after_a_move(old: _Claim, new: _Claim, name: str) -> Comparison:
    """The later lesson says something like "we moved from X to Y", and the earlier one names X."""
    relies = lexicon.pattern("relies on").search(old.text[: max(old.text.find(name), 0)])
    # "We moved the sessions from Redis" says nothing about a cache that stays there.
    subject = re.search(r"(?:ed|ing) ((?:[\w-]+ ){1,4}?)(?:from|off)\b", new.text)
    scope = set(_terms(subject[1])) - {"away"} if subject else set()
    is_aside = not relies or bool(scope and not scope & old.terms)
    if is_aside or new.is_for_once:
        return Comparison("unsure", f"the newer one gives up {name}, which the older one names", vague=is_aside)
    return Comparison("opposite", f"the newer one gives up {name}")


def _with_reversed_terms(old: _Claim, new: _Claim) -> Comparison:
    """One lesson rules out something that the other asks for."""
    only_old, only_new = old.bearing_on(new) - new.terms, new.bearing_on(old) - old.terms
    is_limited = new.is_for_once
    loses_a_rule = len(old.terms - new.terms) > MOST_IN_AN_ALTERNATIVE
    if not (only_old or only_new or is_limited or loses_a_rule):
        return Comparison("opposite", "the newer one reverses the older one")
    if only_old and only_new and not is_limited and not new.retracts:
        return Comparison("different", "they are about different cases")
    if _only_mentions(old, new, only_old | only_new) and not new.retracts:
        return Comparison("different", "one only mentions what the other rules out")
    return Comparison("unsure", "the newer one reverses the older one, but perhaps only in part")


def _only_mentions(old: _Claim, new: _Claim, others: set[str]) -> bool:
    """Whether too little is reversed for one lesson to be the negation of the other."""
    shared = old.terms & new.terms
    is_one_word = len(shared) == 1 and shared not in (old.terms, new.terms)
    # "Don't edit generated files" and "Generated files must not be changed" only put the negation elsewhere.
    both_forbid = bool(old.refused and new.refused) and not (old.refused & new.wanted and new.refused & old.wanted)
    both_forbid = both_forbid and not (old.wanted and new.wanted)
    return is_one_word or both_forbid or len(others) > 2 * len(shared) or shared <= old.cases or shared <= new.cases


def _with_agreeing_terms(old: _Claim, new: _Claim) -> Comparison:
    only_old, only_new = old.terms - new.terms, new.terms - old.terms
    if only_old | only_new == ORDER and all(a == b or {a, b} == ORDER for a, b in zip_longest(old.order, new.order)):
        return Comparison("opposite", "the newer one reverses the order")
    if not only_old and not only_new:
        if lexicon.has("negation", old.text) != lexicon.has("negation", new.text):
            return Comparison("unsure", "only one of them rules something out")
        # A phrase may move from the end to the front. Any other change of order may swap two values.
        is_rotated = f" {' '.join(new.order)} " in f" {' '.join(old.order * 2)} "
        if is_rotated and _directions(old) == _directions(new):
            return Comparison("same", "they differ only in phrasing")
        return Comparison("unsure", "they have the same words in another order", vague=True)
    if only_old and only_new:
        return _with_substitutes(old, new, only_old, only_new)
    extra, longer = (only_new, new) if only_new else (only_old, old)
    alternatives = (c for c in longer.clauses if c.negated and not c.qualifiers and longer.wanted)
    if len(extra) == 1 and any(set(clause.terms) == extra for clause in alternatives):
        return Comparison("same", "one also names the alternative that it rules out")
    if overlap(old.terms, new.terms) >= CLOSE:
        return Comparison("unsure", "one says more than the other", vague=not extra & LIMITS)
    return Comparison("different", "one is about much more than the other", vague=True)


def _with_substitutes(old: _Claim, new: _Claim, only_old: frozenset[str], only_new: frozenset[str]) -> Comparison:
    """Each lesson has words of its own. If those fill the same slot, the two may be rivals."""
    if len(old.terms & new.terms) < max(len(only_old), len(only_new)):
        return Comparison("different", "they are about different things", vague=True)
    if only_old <= old.refused and only_new <= new.refused:
        return Comparison("different", "they forbid different things")
    if len(only_old) == len(only_new) == len({re.sub(REVERSING, "", term) for term in only_old | only_new}) == 1:
        return Comparison("unsure", "one has the opposite of a word in the other")
    if _name_other_cases(old, new):
        return Comparison("different", "they are about different cases")
    if only_old & old.values and only_new & new.values and (only_old <= old.values or only_new <= new.values):
        return Comparison("unsure", "they may set the same thing to different values")
    if all(lexicon.has("adds a step", claim.text) for claim in (old, new)):
        return Comparison("different", "they ask for different steps")
    return Comparison("different", "they ask for different things")


def _directions(claim: _Claim) -> set[str]:
    """What follows "from" and "into", which the terms alone do not tell apart."""
    return set(re.findall(r"\b(?:from|into) (?:the )?\w+", claim.text)) - {"from now", "from here"}


def _clauses(text: str) -> Iterator[_Clause]:
    """A negation covers the rest of its clause. At a clause's end it covers the clause, and before a colon the list."""
    text = lexicon.pattern("retracts a rule").sub(" never ", text)
    text = re.sub(r"(?<=\bprefer)(.{1,60}?) (?:over|to) ", r"\1, not ", text)
    in_a_negated_list = False
    for sentence in re.split(r"(?<=[.!?])\s+", text):
        stated = lexicon.pattern("gives a reason").split(main_part(sentence))[0]
        for part in re.split(PUNCTUATION, stated):
            for clause in lexicon.pattern("clause break").split(main_part(part.strip())):
                head, *tails = lexicon.pattern("negation").split(clause)
                if _terms(tail := " ".join(tails)):
                    yield from (_Clause(head, False), _Clause(tail, True))
                else:
                    yield _Clause(head, bool(tails) or in_a_negated_list)
                    in_a_negated_list |= bool(tails) and f"{part}:" in stated


def _terms(text: str) -> list[str]:
    tokens = [token for token in re.findall(TOKEN, spaced(text)) if len(token) > 1 or token < "\u3040"]
    stemmed = ((token, stem(token) if token.isalpha() else token) for token in tokens)
    return [term for token, term in stemmed if token in SIGNIFICANT or not {token, term} & INSIGNIFICANT]
