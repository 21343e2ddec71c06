"""Gathers the candidates that say the same thing, and describes each group for the judge."""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from miner.language.stance import differ
from miner.language.words import terms
from miner.memory.sittings import sittings
from miner.mining.offline import space
from miner.mining.offline.clusters import clusters
from miner.mining.offline.features import FAILURE, STATEMENT, table, value
from miner.mining.offline.space import Embed
from miner.model import Candidate

# Lower, and different rules about one tool merge. Higher, and one lesson falls into several memories.
SAME_LESSON = {"meaning": 0.39, "wording": 0.33}
# Two rules that were both stated outright are two memories, unless one has all the other's terms, or their
# embeddings are this close: "lint before you commit" and "test before you commit" are at about 0.6.
SAME_RULE = 0.72
WORD = re.compile(r"[^\s`…]+")


@dataclass(frozen=True)
class Group:
    """`judge` names the judge that reads `values`. `typical` says how close each member is to the `centre`."""

    judge: str
    members: tuple[Candidate, ...]
    values: dict[str, float]
    typical: Sequence[float] = ()
    centre: space.Points | None = None

    @cached_property
    def projects(self) -> frozenset[int]:
        return frozenset(member.project_id for member in self.members)

    @cached_property
    def events(self) -> frozenset[int]:
        return frozenset(member.event_id for member in self.members)


def statement_groups(candidates: Sequence[Candidate], embed: Embed | None) -> Iterable[Group]:
    """Without `embed`, wording alone decides. The same words count as one point, however often they were sent."""
    copies = defaultdict(list)
    for candidate in candidates:
        copies[candidate.text.lower().rstrip(".!?")].append(candidate)
    if not copies:
        return
    sayings, basis = list(copies.values()), "meaning" if embed else "wording"
    texts = [saying[0].text for saying in sayings]
    subjects = [tuple(set(map(sys.intern, terms(text)))) for text in texts]  # sets would take seven times the memory
    points = space.place(texts, subjects, embed)
    firsts = table([saying[0] for saying in sayings])
    outright, rule = (firsts[:, STATEMENT.index(name)].tolist() for name in ("outright", "rule"))

    def may_join(first: list[int], second: list[int]) -> bool:
        ours, theirs = (sorted(rows, key=lambda row: -outright[row] - rule[row])[:2] for rows in (first, second))
        a, b = ours[0], theirs[0]
        are_two_rules = outright[a] and outright[b] and not _one_holds_the_other(subjects[a], subjects[b])
        if are_two_rules and space.meaning_likeness(points[a], points[b]) < SAME_RULE:
            return False
        return not any(differ(texts[a], texts[b]) for a in ours for b in theirs if max(rule[a], rule[b]) > 0.3)

    for rows in clusters(points, subjects, SAME_LESSON[basis], may_join):
        near = points[rows].astype(np.float32)
        centre = near.mean(axis=0)
        placed = [(c, closeness) for row, closeness in zip(rows, near @ centre, strict=True) for c in sayings[row]]
        members, typical = zip(*sorted(placed, key=lambda pair: (pair[0].at, pair[0].key)), strict=True)
        values = _statement_values(members, [subjects[row] for row in rows], float(centre @ centre))
        yield Group("outright" if values["any outright"] else basis, members, values, typical, space.unit(centre))


def failure_groups(candidates: Sequence[Candidate]) -> Iterable[Group]:
    """A project's failures on one topic are a group. Groups join if the same change put them right."""
    topics = defaultdict(list)
    for candidate in candidates:
        topics[candidate.project_id, candidate.topic].append(candidate)
    lessons = defaultdict[object, list[Candidate]](list)
    for place, members in topics.items():
        if not (fixed := usual_advice(members)):
            lessons[place] += members
        elif fixed.advice.endswith(" first"):
            lessons[fixed.advice] += members
        else:
            lessons[fixed.topic, frozenset(WORD.findall(fixed.advice)).difference(WORD.findall(fixed.text))] += members
    for members in lessons.values():
        members.sort(key=lambda member: (member.at, member.key))
        advice = usual_advice(members)
        agreeing = [member for member in members if advice and member.advice == advice.advice]
        values = _pooled(FAILURE, members, ("lesson", "recovery")) | {"agreement": math.log1p(sittings(agreeing))}
        yield Group("fix", tuple(members), values)


def usual_advice(members: Sequence[Candidate]) -> Candidate | None:
    """The recovery whose fix is best supported: surely a fix, often the same one, and briefly put."""
    support = defaultdict[str, float](float)
    fixed = [member for member in members if value(member, "advised")]
    for member in fixed:
        support[member.advice] += value(member, "recovery") * (0.3 if value(member, "other") else 1)
    return max(fixed, key=lambda member: (support[member.advice], -len(member.text)), default=None)


def _one_holds_the_other(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    return set(first).issubset(second) or set(second).issubset(first)


def _statement_values(members: Sequence[Candidate], subjects: list[tuple[str, ...]], spread: float) -> dict[str, float]:
    count = len(subjects)
    shared = Counter(term for subject in subjects for term in subject)
    values = _pooled(STATEMENT, members, ("lesson", "correction", "rule", "habit", "outright", "directs"))
    return values | {
        "wordings": math.log(count),
        "cohesion": (count * spread - 1) / (count - 1) if count > 1 else float(not values["once"]),
        "common terms": math.sqrt(sum(2 * uses > count for uses in shared.values())) * (not values["once"]),
        "standing weight": math.log(1e-3 + (values["rule"] + values["habit"]) * count),
    }


def _pooled(names: Sequence[str], members: Sequence[Candidate], peaks: Sequence[str]) -> dict[str, float]:
    """Each feature's mean, the peak of some, and how often the lesson came up. A resend adds nothing."""
    distinct = list({(member.at[:10], member.text): member for member in reversed(members)}.values())
    rows, times = table(distinct), sittings(members)
    return (
        dict(zip(names, rows.mean(axis=0).tolist(), strict=True))
        | {f"any {name}": peak for name, peak in zip(names, rows.max(axis=0).tolist(), strict=True) if name in peaks}
        | {"sittings": math.log(times), "once": times == 1}
    )
