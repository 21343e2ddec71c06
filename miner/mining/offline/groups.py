"""Gathers the candidates that may be one lesson, and describes each group for the judges."""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from miner.language.compare import compare
from miner.language.words import terms
from miner.memory.sittings import sittings
from miner.mining.offline import space
from miner.mining.offline.clusters import clusters
from miner.mining.offline.features import FAILURE, STATEMENT, table, value
from miner.mining.offline.sayings import Saying, sayings
from miner.mining.offline.space import Embed
from miner.model import Candidate

# Lower, and different requests about one tool join. Higher, and one lesson falls into several groups.
ALIKE = {"meaning": 0.39, "wording": 0.33}


@dataclass(frozen=True)
class Group:
    """Candidates in time order. `judge` names the model that reads `values`. Statements have a `centre`."""

    judge: Literal["meaning", "wording", "fix"]
    members: tuple[Candidate, ...]
    values: dict[str, float]
    centre: space.Points | None = None
    has_a_rule: bool = False


def groups(candidates: Sequence[Candidate], embed: Embed | None, said: list[Saying] | None = None) -> Iterator[Group]:
    """Without `embed`, wording alone decides. `said` spares working out `sayings` again."""
    yield from _statement_groups(said or sayings(candidates), embed)
    yield from _failure_groups([candidate for candidate in candidates if candidate.topic])


def _statement_groups(said: list[Saying], embed: Embed | None) -> Iterator[Group]:
    if not said:
        return
    texts = [saying.text for saying in said]
    basis: Literal["meaning", "wording"] = "meaning" if embed else "wording"
    subjects = [tuple(set(map(sys.intern, terms(text)))) for text in texts]  # sets would take seven times the memory
    points = space.place(texts, subjects, embed)
    rule = [value(saying.copies[0], "rule") for saying in said]
    verbatim = [sittings(saying.copies) for saying in said]
    is_rule = [saying.is_rule for saying in said]

    def may_join(first: list[int], second: list[int]) -> bool:
        ours, theirs = (sorted(rows, key=lambda row: -is_rule[row] - rule[row])[:2] for rows in (first, second))
        for a, b in ((a, b) for a in ours for b in theirs if max(rule[a], rule[b], is_rule[a], is_rule[b]) > 0.3):
            for found in (compare(texts[a], texts[b]), compare(texts[b], texts[a])):
                if found.relation != "same" and (not found.vague or (is_rule[a] and is_rule[b])):
                    return False
        return True

    for rows in clusters(points, subjects, ALIKE[basis], may_join):
        together = (member for row in rows for member in (*said[row].copies, *said[row].echoes))
        members = tuple(sorted(together, key=lambda member: (member.at, member.key)))
        values = _pooled(STATEMENT, members, ("lesson", "correction", "rule", "habit", "outright", "commands"))
        centre, count = points[rows].astype(np.float32).mean(axis=0), len(rows)
        shared = Counter(term for row in rows for term in subjects[row])
        values |= {
            "wordings": math.log(count),
            "verbatim": math.log(max(verbatim[row] for row in rows)),
            "cohesion": (count * float(centre @ centre) - 1) / (count - 1) if count > 1 else 1 - values["once"],
            "common terms": math.sqrt(sum(2 * uses > count for uses in shared.values())) * (1 - values["once"]),
            "standing weight": math.log(1e-3 + (values["rule"] + values["habit"]) * count),
        }
        sizes = np.array([len(said[row].copies) + len(said[row].echoes) for row in rows], np.float32)
        yield Group(basis, members, values, space.unit(sizes @ points[rows]), any(is_rule[row] for row in rows))


def _failure_groups(candidates: Sequence[Candidate]) -> Iterator[Group]:
    """Failures on one topic in one project are a group. Groups join if the same change put them right."""
    topics = defaultdict(list)
    for candidate in candidates:
        topics[candidate.project_id, candidate.topic].append(candidate)
    lessons = defaultdict[object, list[Candidate]](list)
    for place, members in topics.items():
        lessons[_usual_remedy(members) or place] += members
    for members in lessons.values():
        members.sort(key=lambda member: (member.at, member.key))
        remedy = _usual_remedy(members)
        agreeing = [member for member in members if remedy and member.remedy == remedy]
        values = _pooled(FAILURE, members, ("lesson", "recovery", "proven"))
        yield Group("fix", tuple(members), values | {"agreement": math.log1p(sittings(agreeing))})


def _usual_remedy(members: Sequence[Candidate]) -> str:
    support = defaultdict[str, float](float)
    for member in members:
        if value(member, "proven") or value(member, "advised"):
            support[member.remedy] += 2 * value(member, "proven") + value(member, "recovery")
    return max(support, key=support.__getitem__, default="")


def _pooled(names: Sequence[str], members: Sequence[Candidate], peaks: Sequence[str]) -> dict[str, float]:
    """Each feature's mean, the peak of some, and how often the lesson came up. A resend adds nothing."""
    distinct = list({(member.at[:10], member.text): member for member in reversed(members)}.values())
    rows, times = table(distinct), sittings(members)
    return (
        dict(zip(names, rows.mean(axis=0).tolist(), strict=True))
        | {f"any {name}": peak for name, peak in zip(names, rows.max(axis=0).tolist(), strict=True) if name in peaks}
        | {"sittings": math.log(times), "once": float(times == 1)}
    )
