"""How much of a lesson other wordings say: what they leave out, what they turn round, and how they limit it.

`compare` asks whether two lessons are alike. This asks whether one may stand in for the other.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from miner.language import grammar, lexicon
from miner.language.compare import INSIGNIFICANT, PUNCTUATION, TOKEN, compare
from miner.language.lexicon import english
from miner.text.terms import spaced, stem

# Verbs that a rule can gain or lose and still say the same.
LIGHT = frozenset(map(stem, ["run", "write", "written", "execute", "follow", "kept"]))
# What follows one of these says when or where a rule holds. Other phrases mostly add to it.
EXCEPTING = frozenset(["only", "unless", "except", "until"])
_LIMITING = "in on for at when whenever if while where during inside outside within under before after"
LIMITING = EXCEPTING | frozenset(_LIMITING.split())
ONLY = r"(?i)\bonly\b"
MEANS = frozenset(["with", "via", "using"])
DIRECTIONS = frozenset(["from", "to", "into"])
ADDING = MEANS | DIRECTIONS | {"as", "so", "even", "including", "like", "e.g"}
VERBS = frozenset(english.VERBS.split()) | {"install", "avoid", "prevent", "manage"}


class Word:
    """A term in its clause. `frame` is the word that opens its phrase, and `link` the word just before it."""

    def __init__(self, term: str, negated: bool, frame: str, link: str) -> None:
        self.term, self.negated, self.frame, self.link = term, negated, frame, link


class Clause:
    def __init__(self, text: str, negated: bool = False) -> None:
        self.text, self.words = text, list(_words(text, negated))
        self.terms = frozenset(word.term for word in self.words)
        self.orders = grammar.commands(text)


class Gaps:
    """The lesson's terms that are `lost` or `turned` round, and the wordings' own terms.

    Of those, `limits` narrow the lesson, `exceptions` do so outright, and `strays` have a part in it that is not known.
    """

    def __init__(self) -> None:
        self.lost, self.turned, self.new = set[str](), set[str](), set[str]()
        self.limits, self.exceptions, self.strays = set[str](), set[str](), set[str]()


def covers(wordings: Iterable[str], text: str) -> bool:
    """Whether the wordings, between them, certainly say all of the text. A paraphrase does not count."""
    is_soft = lexicon.has("softens", text)
    wordings = [each for each in wordings if is_soft or not lexicon.has("softens", each)]
    if re.search(ONLY, text) and not any(re.search(ONLY, each) for each in wordings):
        return False
    if any(compare(wording, text).relation == "same" for wording in wordings):
        return True
    found = gaps(wordings, text)
    return bool(demands(text)) and not (found.lost or found.turned or found.limits or found.strays)


def gaps(wordings: Iterable[str], text: str) -> Gaps:
    theirs, found, own = [each for wording in wordings for each in sentences(wording)], Gaps(), terms_of(text)
    found.new = {term for sentence in theirs for term in _terms(sentence)} - own
    for clause in demands(text):
        nearest = sorted(theirs, key=lambda each: -len(clause.terms & _terms(each)))
        for word in clause.words:
            holding = [each for each in nearest if word.term in _terms(each)]
            if agreeing := [each for each in holding if _agrees(each, word)]:
                _note_additions(agreeing[0], own, found)
            else:
                (found.turned if holding else found.lost).add(word.term)
    our_order, their_order = _sequence(sentences(text)), _sequence(theirs)
    found.turned |= {term for pair in our_order - their_order if pair[::-1] in their_order for term in pair}
    return found


def demands(text: str) -> list[Clause]:
    """The clauses of the sentences that order something or, if none does, all."""
    ordering = [each for each in sentences(text) if any(clause.orders for clause in each)]
    return [clause for sentence in ordering or sentences(text) for clause in sentence if clause.terms]


def under(heading: str, line: str) -> str:
    """The line as it reads under a heading that forbids or limits, such as "Don't" or "In tests"."""
    heading = lexicon.lowered(heading).strip("*_:： ")
    if lexicon.families_in(("negation", "waives", "disowns"), heading):
        return line if lexicon.has("negation", line) else f"never {line}"
    return f"{heading}, {line}" if LIMITING.intersection(heading.split()[:1]) or "only" in heading else line


def terms_of(text: str) -> set[str]:
    return {term for sentence in sentences(text) for term in _terms(sentence)}


@lru_cache(maxsize=2_000)
def sentences(text: str) -> list[list[Clause]]:
    """Each sentence's clauses, without its reason. A sentence that opens with a limit belongs to the one before."""
    found: list[list[Clause]] = []
    for sentence in re.split(r"(?<=[.!?])(?<!\be\.g\.)\s+|[。！？\n]", lexicon.lowered(text)):
        if not (found and re.match(r"(?:but|only|unless|except)\b", sentence)):
            found.append([])
        stated = lexicon.pattern("gives a reason").split(grammar.main_part(sentence))[0]
        stated = re.sub(r"(?<=\bprefer)(.{1,60}?) (?:over|to) ", r"\1, not ", stated)
        parts, is_negated = re.split(PUNCTUATION, stated), False
        for place, part in enumerate(parts):
            # "Never log emails, phones or names" forbids all three.
            is_listed = not grammar.commands(part) and re.search(r"\b(?:n?or|and)\b", " ".join(parts[place:]))
            is_negated = is_negated and bool(is_listed) and not lexicon.has("negation", part)
            for words in lexicon.pattern("clause break").split(grammar.main_part(part.strip())):
                found[-1].append(clause := Clause(words.strip(), is_negated))
                is_negated = bool(clause.words) and clause.words[-1].negated
    return found


def _words(clause: str, negated: bool) -> Iterator[Word]:
    """Each negation turns the rest of the clause round, so "never skip" asks. "Is optional" turns all of it."""
    clause, waivers = lexicon.pattern("waives").subn(" ", re.sub(r"\b(?:don'?t|do not|never) forget\b", " ", clause))
    negated ^= bool(waivers)
    head, *tails = re.split(f"{lexicon.pattern('negation').pattern}|{lexicon.pattern('leaves out').pattern}", clause)
    if len(tails) == 1 and not tails[0].strip() and not head.isascii():  # the negation comes last, as in Korean
        negated = not negated
    frame = link = ""
    for part in (head, *tails):
        for token in re.findall(TOKEN, spaced(part)):
            term = stem(token) if token.isalpha() else token
            if token in LIMITING or (token in ADDING and frame not in EXCEPTING):
                frame = frame if frame in ("even", *EXCEPTING) and token not in ("before", "after") else token
            elif not {token, term} & INSIGNIFICANT and term not in LIGHT and (len(token) > 1 or token < "\u3040"):
                # "To install packages" gives a purpose, and "to public functions" a place.
                frame = "so" if link == "to" and frame == "to" and token in VERBS else frame
                yield Word(term, negated, frame, link)
            link = link if token in ("the", "a", "an") and link in ("and", "or") else term
        negated, frame = not negated, ""


def _terms(sentence: list[Clause]) -> set[str]:
    return {term for clause in sentence for term in clause.terms}


def _agrees(sentence: list[Clause], ours: Word) -> bool:
    """A negation leaves the occasion as it is: "before you commit" is the same in "never" and "always"."""
    theirs = (word for clause in sentence for word in clause.words if word.term == ours.term)
    theirs = (word for word in theirs if {word.frame, ours.frame} not in ({"from", "to"}, {"from", "into"}))
    return any(word.negated == ours.negated or {word.frame, ours.frame} & {"before", "after"} for word in theirs)


def _note_additions(sentence: list[Clause], own: set[str], found: Gaps) -> None:
    for clause in sentence:
        is_beside = is_shared = False  # "or phones" stands beside a term of the lesson, and only widens it
        is_aside = clause.text.startswith("not ")  # it may name an alternative, or an exception
        has_means = any(word.frame in MEANS and word.term in own for word in clause.words)
        for word, following in zip(clause.words, [*clause.words[1:], None], strict=False):
            is_beside = word.term not in own and (is_beside or (is_shared and word.link in ("and", "or")))
            is_shared |= word.term in own
            leads = following and following.term in own and following.link in ("and", "or")
            if word.term in own or leads or (is_beside and word.frame not in EXCEPTING):
                continue
            modifies = following and following.term in own and following.link == word.term and word.link
            is_a_case = word.frame in DIRECTIONS or (word.negated and word.frame in MEANS)
            if word.frame in LIMITING or is_a_case or (modifies and word.frame != "even"):
                found.limits.add(word.term)
                found.exceptions |= {word.term} if word.frame in EXCEPTING else set()
            elif is_aside or (not word.frame and clause.terms & own and (is_shared or not has_means)):
                found.strays.add(word.term)
        if softener := lexicon.pattern("softens").search(clause.text):
            softening = {stem(each) for each in softener[0].split()} - own
            found.limits |= softening
            found.exceptions |= softening


def _sequence(said: Iterable[list[Clause]]) -> set[tuple[str, str]]:
    """Each pair of terms of which the first is to come before the second."""
    pairs = set()
    for sentence in said:
        words = [word for clause in sentence for word in clause.words]
        for timed in (word for word in words if word.frame in ("before", "after")):
            for main in (word for word in words if word.frame not in ("before", "after")):
                is_first = (timed.frame == "before") != main.negated
                pairs.add((main.term, timed.term) if is_first else (timed.term, main.term))
    return pairs
