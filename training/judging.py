"""Runs the detectors and the grouping over a person, and trains the judge on the groups that come out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from miner.mining.learned.models import Detectors
from miner.mining.offline import scribe
from miner.mining.offline.candidates import find
from miner.mining.offline.drafts import Draft, draft
from miner.model import Trigger
from miner.store import candidates
from miner.store.candidates import Candidate
from miner.store.connection import transaction
from training import fit, measure
from training.corpus import Person

# The inverse strength of regularisation.
STRENGTH = 0.1


@dataclass(frozen=True)
class Reading:
    """A person as seen by detectors that were not trained on them."""

    person: Person
    triggers: list[Trigger]
    groups: list[list[Candidate]]

    def listed(self, trained: Mapping[str, float]) -> list[Draft]:
        return [found for members in self.groups if not (found := draft(members, trained)).refusal]


def read(person: Person, models: Detectors) -> Reading:
    store, triggers = person.store, list[Trigger]()
    with transaction(store):
        candidates.start_over(store)
        for session in person.sessions:
            findings = find(session, models)
            triggers += findings.triggers
            candidates.replace(store, session.id, findings.candidates)
        scribe.group(store)
    groups = (candidates.members(store, group_id) for group_id, _ in candidates.changed_groups(store, most=-1))
    return Reading(person, triggers, list(filter(None, groups)))


def examples(reading: Reading) -> list[tuple[Draft, bool]]:
    """A draft is right if it holds the most of a lesson, and wrong if it matches none. The others are left out."""
    junk, best = [], dict[str, tuple[int, float, Draft]]()
    for found in (draft(members, {}) for members in reading.groups if not members[0].topic):
        events = measure.cited(found.sources, reading.person)
        if lessons := measure.lessons_of(events, reading.person):
            claim = (len(events & lessons[0].events), found.values["best lesson"], found)
            best[lessons[0].text] = max(best.get(lessons[0].text, claim), claim, key=lambda claim: claim[:2])
        elif events:
            junk.append(found)
    return [(found, False) for found in junk] + [(found, True) for *_, found in best.values()]


def judge(labelled: Sequence[tuple[Draft, bool]]) -> dict[str, float]:
    return fit.judge([found.values for found, _ in labelled], [right for _, right in labelled], STRENGTH)
