"""Spots a group that says in other words what a better one says already."""

from dataclasses import dataclass, field

from miner.language.stance import differ
from miner.mining.offline.groups import Group
from miner.mining.offline.space import meaning_likeness

# From this likeness on, about half of the lesser groups are duplicates and few of the rest are lessons.
ALIKE = {"meaning": 0.28, "wording": 0.21}
ALIKE_IN_MEANING = 0.6


@dataclass
class Kept:
    """The groups that became drafts so far, each with its summary, under each of its projects."""

    by_project: dict[int, list[tuple[Group, str]]] = field(default_factory=dict)

    def add(self, group: Group, summary: str) -> None:
        for project_id in group.projects:
            self.by_project.setdefault(project_id, []).append((group, summary))

    def twin(self, group: Group, summary: str) -> str | None:
        """The summary of a kept group that makes this one needless in all its projects."""
        if group.judge == "outright":
            return None
        same = _same_fix if group.judge == "fix" else _same_statement
        rivals = self.by_project.get(min(group.projects), [])
        return next(
            (said for other, said in rivals if same(group, summary, other, said) and group.projects <= other.projects),
            None,
        )


def _same_fix(group: Group, summary: str, other: Group, said: str) -> bool:
    """The error is the same or the same step helps. For a failure seen only once, the same command is enough."""
    if other.judge != "fix":
        return False
    command, error, advice = (a == b != "" for a, b in zip(_parts(summary), _parts(said), strict=True))
    return error or advice or (command and bool(group.values["once"]))


def _parts(summary: str) -> tuple[str, str, str]:
    failure, _, advice = summary.rpartition(": ")
    command, _, error = failure.partition(" fails")
    return command, error, advice


def _same_statement(group: Group, summary: str, other: Group, said: str) -> bool:
    if group.centre is None or other.centre is None:
        return False
    likeness = float(group.centre @ other.centre)
    is_alike = (
        likeness >= ALIKE[group.judge]
        or (likeness > 0.15 and meaning_likeness(group.centre, other.centre) >= ALIKE_IN_MEANING)
        or (bool(group.values["once"]) and group.events <= other.events)
    )
    return is_alike and not differ(summary, said)
