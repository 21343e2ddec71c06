"""Decides which groups to list, and writes a draft of each for the projects where it came up."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from miner.memory import gate
from miner.memory.sittings import sittings
from miner.mining.learned.models import Judge
from miner.mining.offline import repeats, space
from miner.mining.offline.confirming import Confirmations, held_because
from miner.mining.offline.features import value
from miner.mining.offline.groups import Group
from miner.mining.offline.sayings import RULE_SHARE, is_brief
from miner.mining.offline.wordings import is_certain, wordings
from miner.model import USERS_PROBABILITY, Candidate, Draft, Tier, Trigger, TriggerKind, Verdict

# From this probability of being a lesson, a group is listed.
WORTH_LISTING = {"meaning": 0.3, "wording": 0.33, "fix": 0.42}
# A group whose centre is this close to a likelier one's is mostly a second suggestion for the same lesson.
OVERLAPPING = {"meaning": 0.3, "wording": 0.23}
LONGEST_ROUTINE = 11
# A suggestion that is less likely than this to be usable is not worth the user's time.
UNUSABLE = 0.07
# An order that the purpose model gives this share as a task or routine is no lesson merely because it recurs.
TASK_SHARE = 0.6


@dataclass
class Writing:
    """`skipped` explains each event that has a candidate but is in no draft."""

    drafts: list[Draft] = field(default_factory=list)
    repeats: list[Trigger] = field(default_factory=list)
    skipped: dict[int, Verdict] = field(default_factory=dict)

    def skip(self, members: Iterable[Candidate], tier: Tier, reason: str) -> None:
        for member in members:
            self.skipped.setdefault(member.event_id, Verdict(member.event_id, False, tier, reason))


def write(groups: Iterable[Group], judges: Mapping[str, Judge], read: Mapping[int, bool] | None = None) -> Writing:
    """`read` holds the events that a language model has read, and whether its journal cites each."""
    writing, confirmations = Writing(), Confirmations()
    for group, probability in sorted(listed(groups, judges, writing), key=lambda pair: -pair[0].values["sittings"]):
        for there in by_project(group):
            if not (members := _unsettled(there, read or {})):
                writing.skip(there, "language model", "the journal settles it")
                continue
            judged = [(each, judges[each.judge].probability(each.values)) for each in wordings(members, probability)]
            if not judged:
                writing.skip(members, "gate", gate.refusal(members[0].summary) or "")
                continue
            obstacle = confirmations.obstacle(members, group.centre)
            held = [(held_because(each, usable, obstacle), each, usable) for each, usable in judged]
            reason, best, usable = max(held, key=lambda each: (not each[0], is_certain(each[1].member), each[2]))
            if usable < UNUSABLE and not _is_always_listed(group):
                writing.skip(members, "group judge", "none of its wordings would mean anything to a later agent")
                continue
            quoted = best.member
            if not reason:
                confirmations.add(quoted, members, group.centre)
            project_id = None if not (reason or quoted.topic) and value(quoted, "everywhere") else quoted.project_id
            sources = tuple(member for member in members if not gate.refusal(member.text))
            confidence = round(usable * USERS_PROBABILITY, 3)  # the user's own words stay above anything mined
            writing.drafts.append(Draft(quoted, best.summary, _trigger(group), confidence, project_id, sources, reason))
        writing.skip(group.members, "group judge", "it came up only once in this project")
    return writing


def listed(groups: Iterable[Group], judges: Mapping[str, Judge], writing: Writing) -> list[tuple[Group, float]]:
    """The groups that become memories, each with its probability of being a lesson."""
    likely = []
    for group in groups:
        probability = judges[group.judge].probability(group.values)
        if group.judge != "fix":
            writing.repeats += repeats.detect(group.members, group.values["routine"])
        if group.judge == "fix" and not any(member.remedy for member in group.members):
            writing.skip(group.members, "group judge", "no fix was seen to work")
        elif probability >= WORTH_LISTING[group.judge] or _is_always_listed(group):
            likely.append((group, probability))
        else:
            seen = "only one sitting" if group.values["once"] else f"{sittings(group.members)} sittings"
            writing.skip(group.members, "group judge", f"unlikely to be useful beyond its task ({seen} so far)")
    kept, rivals = [], defaultdict[int, list[tuple[space.Points, set[int]]]](list)
    for group, probability in sorted(likely, key=lambda pair: -pair[1]):
        if (centre := group.centre) is not None:
            events, there = {member.event_id for member in group.members}, rivals[group.members[-1].project_id]
            overlaps = (centre @ other >= OVERLAPPING[group.judge] or events <= cited for other, cited in there)
            if not group.has_a_rule and any(overlaps):
                writing.skip(group.members, "group judge", "a likelier memory is about the same thing")
                continue
            for project_id in {member.project_id for member in group.members}:
                rivals[project_id].append((centre, events))
        kept.append((group, probability))
    return kept


def by_project(group: Group) -> list[list[Candidate]]:
    """The members of each project that gets a memory: the one with most evidence, and any with enough of its own."""
    found = defaultdict(list)
    for member in group.members:
        found[member.project_id].append(member)
    main = max(reversed(found.values()), key=sittings)
    return [there for there in found.values() if there is main or sittings(there) > 1 or any(map(is_certain, there))]


def _unsettled(members: list[Candidate], read: Mapping[int, bool]) -> list[Candidate]:
    """The members that the journal has not settled. A plain rule stands until an entry takes it over."""
    is_in_the_journal = any(read.get(member.event_id) for member in members)

    def is_open(member: Candidate) -> bool:
        if not member.topic and is_certain(member):
            return not read.get(member.event_id)
        return member.event_id not in read and not is_in_the_journal

    return list(filter(is_open, members))


def _is_always_listed(group: Group) -> bool:
    """A rule that was stated outright, a proven fix, or the same words in two sittings, unless they are no lesson."""
    values = group.values
    if group.judge == "fix":
        return bool(values["any proven"])
    if group.has_a_rule or not values["verbatim"]:
        return group.has_a_rule
    # The purpose model takes a language that it has not seen for routine, so there the length has to tell.
    is_routine = values["routine"] > 0.5 and not (values["foreign"] and len(group.members[0].text) > LONGEST_ROUTINE)
    is_no_lesson = is_routine or any(
        values[name] > 0.5 for name in ("reports a fault", "question", "answers", "particular")
    )
    is_no_lesson = is_no_lesson or (values["commands"] > 0.5 and values["task"] + values["routine"] > TASK_SHARE)
    could_be_a_rule = all(map(is_brief, group.members)) or values["rule"] >= RULE_SHARE
    return could_be_a_rule and not is_no_lesson and values["terms"] > 0.5 and values["stands alone"] > 0.5


def _trigger(group: Group) -> TriggerKind:
    values = group.values
    if group.judge == "fix":
        return "recovery"
    if values["corrects"] > 0.33:
        return "correction"
    if values["any outright"] or (values["once"] and not values["reacts"]):
        return "instruction"
    return "reaction" if values["once"] else "repeat"
