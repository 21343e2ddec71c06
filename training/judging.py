"""Runs the detectors over a person, and trains the judges on the groups that come out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from miner.learned.models import Detectors, Judge
from miner.model import Candidate, Trigger
from miner.scribe import offline
from miner.scribe.groups import Embed, Group
from miner.scribe.sift import sift
from training import fit, measure
from training.corpus import Person

# For each judge: the inverse strength of regularisation, and its features (None for all).
SETTINGS = {
    "meaning": (0.01, None),
    "wording": (0.01, None),
    "fix": (0.05, None),
    "outright": (0.1, ("sittings", "lesson", "sentences", "any correction")),
}


@dataclass(frozen=True)
class Reading:
    """A person as seen by detectors that were not trained on them. `groups` has a list for each basis of likeness."""

    person: Person
    triggers: list[Trigger]
    groups: dict[str, list[Group]]


def read(person: Person, models: Detectors, embed: Embed) -> Reading:
    triggers, candidates = list[Trigger](), list[Candidate]()
    for session in person.sessions:
        findings, events = sift(session, models), {event.id: event for event in session.events}
        triggers += findings.triggers
        candidates += [
            replace(
                c,
                key=events[c.event_id].key,
                at=events[c.event_id].at,
                session=str(session.id),
                project_id=session.project_id,
            )
            for c in findings.candidates
        ]
    candidates.sort(key=lambda candidate: (candidate.at, candidate.key))
    bases = {"meaning": embed, "wording": None}
    return Reading(person, triggers, {basis: list(offline.groups(candidates, how)) for basis, how in bases.items()})


def judges(readings: Sequence[Reading]) -> dict[str, Judge]:
    trained = {}
    for name, (strength, names) in SETTINGS.items():
        basis = "wording" if name == "wording" else "meaning"
        examples = [pair for reading in readings for pair in _labelled(reading, basis) if pair[0].judge == name]
        values, right = [group.values for group, _ in examples], [is_right for _, is_right in examples]
        trained[name] = fit.judge(values, right, names or list(values[0]), strength)
    return trained


def _labelled(reading: Reading, basis: str) -> list[tuple[Group, bool]]:
    """Of the groups that match a lesson, only the one with most of its occurrences is right."""
    groups = [(group, measure.cited(group.members, reading.person)) for group in reading.groups[basis]]
    best: dict[str, tuple[float, int]] = {}
    for index, (group, events) in enumerate(groups):
        for lesson in measure.lessons_of(events, reading.person)[:1]:
            claim = (len(events & lesson.events) + group.values["lesson"] / 100, index)
            best[lesson.text] = max(claim, best.get(lesson.text, claim))
    right = {index for _, index in best.values()}
    return [(group, index in right) for index, (group, events) in enumerate(groups) if events]
