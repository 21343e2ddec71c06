"""Decides which groups to list, what to quote for each, and which of them are safe to confirm."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from miner.memory import gate
from miner.memory.sittings import sittings
from miner.mining.learned.models import Judge, logit
from miner.mining.offline import repeats, space
from miner.mining.offline.features import FAILURE, value
from miner.mining.offline.groups import RULE_SHARE, Group, is_brief
from miner.model import Candidate, Draft, Tier, Trigger, TriggerKind, Verdict

# From this probability of being a lesson, a group is listed.
WORTH_LISTING = {"meaning": 0.3, "wording": 0.33, "fix": 0.42}
# A group whose centre is this close to a likelier one's is mostly a second suggestion for the same lesson.
OVERLAPPING = {"meaning": 0.3, "wording": 0.23}
# A member this close to the quotation counts as having said the same.
AGREEING = 0.55
# What was not plainly stated is confirmed from this many sittings and this probability of being usable as worded.
SAFE_SITTINGS, SAFE_PROBABILITY = 2, 0.57
LONGEST_REQUEST, LONGEST_ROUTINE = 160, 11
# A suggestion that is less likely than this to be usable is not worth the user's time.
UNUSABLE = 0.07
# An order that the purpose model gives this share as a task or routine is no lesson merely because it recurs.
TASK_SHARE = 0.6
# Says that a quotation is a request that keeps coming back, rather than a rule that the person laid down.
REPEATED = 'Repeated request: "{}"'
MOST_OPTIONS = 40
SUREST = 0.95  # the user's own words stay above anything mined
# The features that say whether a quotation is usable. With all of them, the judge does no better on new people.
OF_A_QUOTE = (
    *("lesson", "log rule", "log habit", "log task", "log routine", "correction", "lasts", "plain", "foreign"),
    *("commands", "particular", "stands alone", "question", "terms", "sentences", "reports a fault"),
    *("speaks for all time", "names a moment", "points at something"),
)


@dataclass
class Writing:
    """`skipped` explains each event that has a candidate but is in no draft."""

    drafts: list[Draft] = field(default_factory=list)
    repeats: list[Trigger] = field(default_factory=list)
    skipped: dict[int, Verdict] = field(default_factory=dict)

    def skip(self, members: Iterable[Candidate], tier: Tier, reason: str) -> None:
        for member in members:
            self.skipped.setdefault(member.event_id, Verdict(member.event_id, False, tier, reason))


@dataclass(frozen=True)
class Option:
    """One member that could be quoted for a group in one project, with the values that say how usable it is."""

    member: Candidate
    summary: str
    judge: str
    values: dict[str, float]


def write(groups: Iterable[Group], judges: Mapping[str, Judge], read: Mapping[int, bool] | None = None) -> Writing:
    """`read` holds the events that a language model has read, and whether its journal cites each."""
    writing, quoted = Writing(), set[int]()
    for group, probability in listed(groups, judges, writing):
        for there in by_project(group):
            if not (rows := _unsettled(group, there, read or {})):
                writing.skip((group.members[row] for row in there), "language model", "the journal settles it")
                continue
            members = tuple(group.members[row] for row in rows)
            if not (found := options(group, rows, probability)):
                writing.skip(members, "gate", gate.refusal(members[0].summary) or "")
                continue
            taken = 2 * sum(member.event_id in quoted for member in members) >= len(members)
            judged = [(option, judges[option.judge].probability(option.values)) for option in found]
            held = [
                (_held_because(option, usable, taken or option.member.event_id in quoted), option, usable)
                for option, usable in judged
            ]
            reason, best, usable = max(held, key=lambda each: (not each[0], _is_certain(each[1].member), each[2]))
            if usable < UNUSABLE and not _is_always_listed(group):
                writing.skip(members, "group judge", "none of its wordings would mean anything to a later agent")
                continue
            if not reason:
                quoted.update(member.event_id for member in members)
            project_id = (
                None
                if not reason and not best.member.topic and value(best.member, "everywhere")
                else best.member.project_id
            )
            members = tuple(member for member in members if not gate.refusal(member.text))
            trigger = _trigger(group)
            writing.drafts.append(
                Draft(best.member, best.summary, trigger, round(usable * SUREST, 3), project_id, members, reason)
            )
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
        if group.points is not None:
            centre = space.unit(group.points.astype(np.float32).mean(axis=0))
            events, there = {member.event_id for member in group.members}, rivals[group.members[-1].project_id]
            overlaps = (centre @ other >= OVERLAPPING[group.judge] or events <= cited for other, cited in there)
            if not group.has_a_rule and any(overlaps):
                writing.skip(group.members, "group judge", "a likelier memory is about the same thing")
                continue
            for project_id in {member.project_id for member in group.members}:
                rivals[project_id].append((centre, events))
        kept.append((group, probability))
    return kept


def by_project(group: Group) -> list[list[int]]:
    """The members of each project that gets a memory: the one with most evidence, and any with enough of its own."""
    rows = defaultdict(list)
    for row, member in enumerate(group.members):
        rows[member.project_id].append(row)
    times = {project_id: sittings(group.members[row] for row in there) for project_id, there in rows.items()}
    main = max(reversed(times), key=times.__getitem__)
    return [
        there
        for project_id, there in rows.items()
        if project_id == main or times[project_id] > 1 or any(_is_certain(group.members[row]) for row in there)
    ]


def options(group: Group, rows: Sequence[int], probability: float) -> list[Option]:
    """A way to word the memory for each distinct summary that the gate allows."""
    members = [group.members[row] for row in rows]
    times, names = sittings(members), FAILURE if group.judge == "fix" else OF_A_QUOTE
    latest = {(member.summary, member.held_because): place for place, member in enumerate(members)}
    places = sorted(latest.values(), key=lambda place: (not _is_certain(members[place]), -place))[:MOST_OPTIONS]
    found = []
    for place in (place for place in places if not gate.refusal(members[place].summary)):
        member = members[place]
        if group.points is None:
            closeness = np.array([float(other.remedy == member.remedy != "") for other in members])
        else:
            closeness = group.points[list(rows)].astype(np.float32) @ group.points[rows[place]].astype(np.float32)
        agreeing = sittings(other for other, close in zip(members, closeness, strict=True) if close >= AGREEING)
        values = {name: value(member, name) for name in names} | {
            "group": logit(probability),
            "sittings": math.log(times),
            "agreeing": math.log1p(agreeing),
            "typical": float(closeness.mean()) if times > 1 else 0.0,
            "held": float(bool(member.held_because)),
            "length": math.log(len(member.summary)),
        }
        is_request = not member.topic and times > 1 and (values["commands"] or values["question"])
        is_request = is_request and not (values["plain"] or values["lasts"] or values["speaks for all time"])
        summary = REPEATED.format(member.summary) if is_request else member.summary
        found.append(Option(member, summary, "usable fix" if member.topic else "usable quote", values))
    return found


def _unsettled(group: Group, rows: list[int], read: Mapping[int, bool]) -> list[int]:
    """The members that the journal has not settled. A plain rule stands until an entry takes it over."""
    is_in_the_journal = any(read.get(group.members[row].event_id) for row in rows)

    def is_open(member: Candidate) -> bool:
        if not member.topic and _is_certain(member):
            return not read.get(member.event_id)
        return member.event_id not in read and not is_in_the_journal

    return [row for row in rows if is_open(group.members[row])]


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


def _is_certain(member: Candidate) -> bool:
    """Whether the member is a plainly stated rule or a proven fix, either of which needs no recurrence."""
    return not member.held_because and bool(value(member, "proven" if member.topic else "plain"))


def _held_because(option: Option, usable: float, taken: bool) -> str:
    """Why the option can only be a suggestion. It is `taken` if a confirmed memory rests on its messages already."""
    member = option.member
    if member.held_because or _is_certain(member):
        return member.held_because
    if taken:
        return "its message has given a memory already"
    is_advice = (
        value(member, "commands")
        and value(member, "terms") > 0
        and not (value(member, "reports a fault") or value(member, "particular"))
    )
    # A slash command starts one piece of work, and a long request is mostly about its own occasion.
    if not is_advice or member.summary.startswith("/") or len(member.summary) > LONGEST_REQUEST:
        return "it was not stated as a lasting rule, and does not read like one"
    if option.values["agreeing"] < math.log1p(SAFE_SITTINGS) or usable < SAFE_PROBABILITY:
        return "it was not stated as a lasting rule, and has not recurred enough to be safe"
    return ""


def _trigger(group: Group) -> TriggerKind:
    values = group.values
    if group.judge == "fix":
        return "recovery"
    if values["corrects"] > 0.33:
        return "correction"
    if values["any outright"] or (values["once"] and not values["reacts"]):
        return "instruction"
    return "reaction" if values["once"] else "repeat"
