"""Compares triggers and drafts with a person's labels.

Precision is the share of drafts that match a lesson, and recall that of the lessons worth keeping which one matches.
Of a matched draft, `sources_right` is the share of its sources that belong to the lesson, and `sources_found` the share
of the lesson's events that it cites.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from miner.mining.offline.drafts import Draft
from miner.model import Trigger
from miner.store.candidates import Candidate
from training.corpus import Lesson, Person


@dataclass(frozen=True)
class Match:
    """`lesson` is None for a draft that is junk or a duplicate."""

    draft: Draft
    cited: frozenset[int]
    lesson: Lesson | None
    duplicate: bool


def cited(members: Iterable[Candidate], person: Person) -> frozenset[int]:
    return person.labelled.intersection(member.event_id for member in members)


def lessons_of(events: frozenset[int], person: Person) -> list[Lesson]:
    """The lessons that hold at least half of `events`, best first."""
    holding = [lesson for lesson in person.lessons if events and 2 * len(lesson.events & events) >= len(events)]
    return sorted(holding, key=lambda lesson: (len(lesson.events & events), lesson.keep))[::-1]


def matches(drafts: Sequence[Draft], person: Person) -> list[Match]:
    """Match each draft with a labelled lesson. Only the most confident draft gets it, and others are duplicates."""
    found: list[Match] = []
    for draft in sorted(drafts, key=lambda draft: -draft.probability):
        if events := cited(draft.sources, person):
            fitting = lessons_of(events, person)
            free = [lesson for lesson in fitting if all(match.lesson is not lesson for match in found)]
            found.append(Match(draft, events, free[0] if free else None, bool(fitting) and not free))
    return found


def trigger_f1(results: Sequence[tuple[Person, list[Trigger]]], kind: str) -> float:
    hits = total = 0
    for person, triggers in results:
        found = person.labelled.intersection(trigger.event_id for trigger in triggers if trigger.kind == kind)
        hits, total = hits + len(found & person.triggers[kind]), total + len(found) + len(person.triggers[kind])
    return round(2 * hits / total, 3)


def memory_figures(found: Sequence[Match], people: Sequence[Person]) -> dict[str, float]:
    right = [(match, match.lesson) for match in found if match.lesson]
    wanted = Counter(_kind(lesson) for person in people for lesson in person.lessons if lesson.keep)
    kept = Counter(_kind(lesson) for _, lesson in right if lesson.keep)
    precision, recall = len(right) / len(found), kept.total() / wanted.total()
    figures = {
        "memories": len(found),
        "precision": precision,
        "recall": recall,
        "lesson_f1": 2 * precision * recall / (precision + recall),
        "recall_said": kept["said"] / wanted["said"],
        "recall_recovery": kept["recovery"] / wanted["recovery"],
        "sources_right": _mean(len(match.cited & lesson.events) / len(match.cited) for match, lesson in right),
        "sources_found": _mean(len(match.cited & lesson.events) / len(lesson.events) for match, lesson in right),
        "duplicate_share": _mean(match.duplicate for match in found),
    }
    return {name: round(figure, 3) for name, figure in figures.items()}


def _kind(lesson: Lesson) -> str:
    return "recovery" if lesson.recovery else "said"


def _mean(numbers: Iterable[float]) -> float:
    listed = list(numbers)
    return sum(listed) / max(1, len(listed))
