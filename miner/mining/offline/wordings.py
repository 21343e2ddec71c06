"""The ways to word a group's memory, each with the values that say how usable it is."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from miner.language import lexicon
from miner.language.grammar import main_part
from miner.language.words import terms
from miner.memory import gate
from miner.memory.sittings import sittings
from miner.mining.learned.models import logit
from miner.mining.offline.features import FAILURE, value
from miner.model import Candidate

Term = tuple[str, bool]  # a stem, and whether its statement is negated

# Says that a quotation is a request that keeps coming back, rather than a rule that the person laid down.
REPEATED = 'Repeated request: "{}"'
# A term recurs if two sessions have it. In a large group, where most words turn up twice, it needs this share of them.
RECURRING_IN = 0.15
MOST_WORDINGS = 40
# The features that say whether a quotation is usable. With all of them, the judge does no better on new people.
OF_A_QUOTE = (
    *("lesson", "log rule", "log habit", "log task", "log routine", "correction", "lasts", "plain", "foreign"),
    *("commands", "particular", "stands alone", "question", "terms", "sentences", "reports a fault"),
    *("speaks for all time", "names a moment", "points at something"),
)


@dataclass(frozen=True)
class Wording:
    """One member as a memory would quote it, and the judge that reads its `values`.

    `repeated_in` counts the sittings in which most of a quotation's terms were said.
    """

    member: Candidate
    summary: str
    judge: Literal["usable quote", "usable fix"]
    values: dict[str, float]
    repeated_in: int = 0


def wordings(members: Sequence[Candidate], probability: float) -> Iterator[Wording]:
    """One for each distinct summary that the gate allows. `probability` is that of the group being a lesson."""
    times, sessions = sittings(members), defaultdict[Term, set[str]](set)
    subjects = [(member, _subject(member)) for member in members]
    for member, subject in subjects:
        for term in subject:
            sessions[term].add(member.session)
    latest = {(member.summary, member.held_because): member for member in members}.values()
    by_age = sorted(latest, key=lambda member: (is_certain(member), member.at, member.key), reverse=True)
    for member in (member for member in by_age[:MOST_WORDINGS] if not gate.refusal(member.summary)):
        values = {name: value(member, name) for name in (FAILURE if member.topic else OF_A_QUOTE)} | {
            "group": logit(probability),
            "sittings": math.log(times),
            "held": float(bool(member.held_because)),
            "length": math.log(len(member.summary)),
        }
        if member.topic:
            agreeing = [other for other in members if other.remedy == member.remedy != ""]
            values["agreeing"] = math.log1p(sittings(agreeing))
            values["typical"] = len(agreeing) / len(members) if times > 1 else 0.0
            yield Wording(member, member.summary, "usable fix", values)
            continue
        subject = _subject(member)
        values["recurring"] = _recurring(member.summary, subject, sessions, max(2, RECURRING_IN * times))
        is_request = times > 1 and (values["commands"] or values["question"])
        is_request = is_request and not (values["plain"] or values["lasts"] or values["speaks for all time"])
        summary = REPEATED.format(member.summary) if is_request else member.summary
        repeats = [other for other, theirs in subjects if 2 * len(subject & theirs) > len(subject)]
        yield Wording(member, summary, "usable quote", values, sittings(repeats))


def is_certain(member: Candidate) -> bool:
    """Whether the member is a plainly stated rule or a proven fix, either of which needs no recurrence."""
    return not member.held_because and bool(value(member, "proven" if member.topic else "plain"))


def _recurring(quotation: str, subject: set[Term], sessions: Mapping[Term, set[str]], fewest: float) -> float:
    """The share of the quotation's terms that recur. It is 0 if the quotation has a number or an object of its own."""
    own = {term[0] for term in subject if len(sessions[term]) < fewest}
    objects = terms(" ".join(lexicon.pattern("names its object").findall(lexicon.lowered(quotation))))
    if not subject or own.intersection(objects) or any(character.isdigit() for character in "".join(own)):
        return 0.0
    return 1 - len(own) / len(subject)


def _subject(member: Candidate) -> set[Term]:
    """A quotation's terms, each with whether its statement is negated, so that a reversal is no recurrence."""
    if member.topic:
        return set()
    is_negated = lexicon.has("negation", member.text)
    return {(term, is_negated) for term in terms(main_part(member.summary))}
