"""Runs the detectors over a person, and trains the judges on the groups that come out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from miner.mining.learned.models import Detectors, Judge, logit
from miner.mining.offline import offline
from miner.mining.offline.groups import Group
from miner.mining.offline.sift import sift
from miner.mining.offline.space import Embed
from miner.model import Candidate, Trigger
from training import fit, measure
from training.corpus import Person

# For each judge, the inverse strength of regularisation.
STRENGTHS = {"meaning": 0.03, "wording": 0.03, "fix": 0.2}
# Rules stated outright are too few to fit on. Their rate is measured; that each doubling of sittings
# raises the odds by two thirds is a prior.
OUTRIGHT_SITTINGS = (0.75, 0.0, 3.0)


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
    for name, strength in STRENGTHS.items():
        values, right = _examples(readings, name)
        trained[name] = fit.judge(values, right, strength)
    values, right = _examples(readings, "outright")
    once = [is_right for row, is_right in zip(values, right, strict=True) if row["once"]]
    trained["outright"] = Judge(round(logit((sum(once) + 2) / (len(once) + 3)), 3), {"sittings": OUTRIGHT_SITTINGS})
    return trained


def _examples(readings: Sequence[Reading], judge: str) -> tuple[list[dict[str, float]], list[bool]]:
    basis = "wording" if judge == "wording" else "meaning"
    pairs = [
        (group, right) for reading in readings for group, right in _labelled(reading, basis) if group.judge == judge
    ]
    return [group.values for group, _ in pairs], [right for _, right in pairs]


def _labelled(reading: Reading, basis: str) -> list[tuple[Group, bool]]:
    """A group is right if no other holds more of its lesson. A lesser group of a lesson is no example either way."""
    junk, best = [], dict[str, tuple[int, float, Group]]()
    for group in reading.groups[basis]:
        events = measure.cited(group.members, reading.person)
        if lessons := measure.lessons_of(events, reading.person):
            claim = (len(events & lessons[0].events), group.values["lesson"], group)
            best[lessons[0].text] = max(best.get(lessons[0].text, claim), claim, key=lambda claim: claim[:2])
        elif events:
            junk.append(group)
    return [(group, False) for group in junk] + [(group, True) for *_, group in best.values()]
