"""Runs the detectors over a person, and trains the judges on the groups that come out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from miner.mining.learned.models import Detectors, Judge
from miner.mining.offline import scribe
from miner.mining.offline.candidates import find
from miner.mining.offline.groups import Group, groups
from miner.mining.offline.space import Embed
from miner.mining.offline.wordings import Wording, wordings
from miner.model import Candidate, Trigger
from training import fit, measure, verdicts
from training.corpus import Person

# For each judge, the inverse strength of regularisation.
STRENGTHS = {"meaning": 0.03, "wording": 0.03, "fix": 0.2}
USABLE_STRENGTHS = {"usable quote": 0.05, "usable fix": 0.2}


@dataclass(frozen=True)
class Reading:
    """A person as seen by detectors that were not trained on them. `groups` has a list for each basis of likeness."""

    person: Person
    triggers: list[Trigger]
    groups: dict[str, list[Group]]


def read(person: Person, models: Detectors, embed: Embed) -> Reading:
    triggers, candidates = list[Trigger](), list[Candidate]()
    for session in person.sessions:
        findings, events = find(session, models), {event.id: event for event in session.events}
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
    return Reading(person, triggers, {basis: list(groups(candidates, how)) for basis, how in bases.items()})


def judges(readings: Sequence[Reading]) -> dict[str, Judge]:
    trained = {}
    for name, strength in STRENGTHS.items():
        values, right = _examples(readings, name)
        trained[name] = fit.judge(values, right, strength)
    known = verdicts.load()
    found = [option for reading in readings for option in options(reading, trained)]
    judged = [option for option in found if verdicts.key(option.summary) in known]
    for name, strength in USABLE_STRENGTHS.items():
        own = [option for option in judged if option.judge == name]
        usable = [known[verdicts.key(option.summary)] in verdicts.USABLE for option in own]
        trained[name] = fit.judge([option.values for option in own], usable, strength)
    return trained


def options(reading: Reading, trained: Mapping[str, Judge]) -> Iterator[Wording]:
    """Every wording that the offline scribe would choose from."""
    for group, probability in scribe.listed(reading.groups["meaning"], trained, scribe.Writing()):
        for members in scribe.by_project(group):
            yield from wordings(members, probability)


def _examples(readings: Sequence[Reading], judge: str) -> tuple[list[dict[str, float]], list[bool]]:
    basis = "wording" if judge == "wording" else "meaning"
    pairs = [
        (group, right) for reading in readings for group, right in _labelled(reading, basis) if group.judge == judge
    ]
    return [group.values for group, _ in pairs], [right for _, right in pairs]


def _labelled(reading: Reading, basis: str) -> list[tuple[Group, bool]]:
    """Label each group: positive if it holds the most of a lesson, and negative if it matches no lesson.

    The other groups of a lesson are left out.
    """
    junk, best = [], dict[str, tuple[int, float, Group]]()
    for group in reading.groups[basis]:
        events = measure.cited(group.members, reading.person)
        if lessons := measure.lessons_of(events, reading.person):
            claim = (len(events & lessons[0].events), group.values["lesson"], group)
            best[lessons[0].text] = max(best.get(lessons[0].text, claim), claim, key=lambda claim: claim[:2])
        elif events:
            junk.append(group)
    return [(group, False) for group in junk] + [(group, True) for *_, group in best.values()]
