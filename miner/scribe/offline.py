"""The offline scribe: groups all candidates, judges each group, and drafts the ones worth keeping."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from miner.language.stance import differ
from miner.learned.models import Judge
from miner.model import Candidate, Draft, Tier, Trigger, TriggerKind, Verdict
from miner.scribe import gate, summary
from miner.scribe.groups import Embed, Group, failure_groups, statement_groups
from miner.scribe.scope import scoped
from miner.triggers import repeat
from miner.triggers.sittings import sittings

# Below this probability a group waits, unlisted, for more evidence.
WORTH_KEEPING = {"meaning": 0.34, "wording": 0.36, "fix": 0.45, "outright": 0.0}
# A group this close to a better one says the same thing in other words.
SAID_ALREADY = {"meaning": 0.28, "wording": 0.26}
# What is inferred from one sitting never ranks with what was said outright.
INFERRED_ONCE = 0.55


@dataclass
class Writing:
    """`skipped` explains each event with a candidate that is in no draft."""

    drafts: list[Draft] = field(default_factory=list)
    repeats: list[Trigger] = field(default_factory=list)
    skipped: dict[int, Verdict] = field(default_factory=dict)

    def skip(self, members: Iterable[Candidate], tier: Tier, reason: str) -> None:
        for member in members:
            self.skipped.setdefault(member.event_id, Verdict(member.event_id, False, tier, reason))


def groups(candidates: Sequence[Candidate], embed: Embed | None) -> Iterator[Group]:
    yield from statement_groups([candidate for candidate in candidates if not candidate.topic], embed)
    yield from failure_groups([candidate for candidate in candidates if candidate.topic])


def write(found: Iterable[Group], judges: Mapping[str, Judge], vetoed: frozenset[int] = frozenset()) -> Writing:
    """`vetoed` holds the events that a language model read and skipped."""
    writing, promising = Writing(), []
    for group in found:
        probability = judges[group.judge].probability(group.values)
        if group.values["once"] and group.judge != "outright":
            probability = min(probability, INFERRED_ONCE)
        if group.judge != "fix":
            writing.repeats += repeat.detect(group.members, group.values["routine"])
        if group.values["once"] and vetoed.issuperset(member.event_id for member in group.members):
            writing.skip(group.members, "language model", "it came up once, and the language model saw no lesson")
        elif probability >= WORTH_KEEPING[group.judge]:
            promising.append((probability, group))
        else:
            seen = "only one sitting" if group.values["once"] else f"{sittings(group.members)} sittings"
            writing.skip(group.members, "group judge", f"unlikely to be useful beyond its task ({seen} so far)")
    kept: list[tuple[Group, str]] = []
    for probability, group in sorted(promising, key=lambda pair: (pair[1].judge != "outright", -pair[0])):
        if text := _draft(group, probability, kept, writing):
            kept.append((group, text))
    return writing


def _draft(group: Group, probability: float, kept: list[tuple[Group, str]], writing: Writing) -> str | None:
    trigger, written = _trigger(group), summary.write(group)
    if not trigger:
        writing.skip(group.members, "group judge", "it came up once, and nothing marks it as a lesson")
    elif not written:
        missing = "no fix was seen to work" if group.judge == "fix" else "it gives no advice that stands on its own"
        writing.skip(group.members, "gate", missing)
    elif reason := gate.refusal(written[0]):
        writing.skip(group.members, "gate", reason)
    elif twin := _twin(group, written[0], kept):
        writing.skip(group.members, "gate", f"a better memory says it already: {twin}")
    else:
        text, exemplar = written
        allowed = [member for member in group.members if member is exemplar or not gate.refusal(member.text)]
        writing.skip(group.members, "gate", "it strays from the lesson that it was grouped with")
        writing.drafts += [
            Draft(text, trigger, round(probability, 3), project_id, members, exemplar.signature or None)
            for project_id, members in scoped(text, exemplar, allowed)
        ]
        return text
    return None


def _trigger(group: Group) -> TriggerKind | None:
    values = group.values
    if group.judge == "fix":
        return "recovery"
    signs: dict[TriggerKind, float] = {
        "correction": values["corrects"] > 0.33,
        "instruction": values["any outright"],
        "repeat": not values["once"],
        "reaction": values["reacts"],
    }
    return next((kind for kind, present in signs.items() if present), None)


def _twin(group: Group, text: str, kept: list[tuple[Group, str]]) -> str | None:
    """The summary of a better group that makes this one needless in all its projects."""
    projects = {member.project_id for member in group.members}
    for other, said in kept:
        if _alike(group, text, other, said) and projects <= {member.project_id for member in other.members}:
            return said
    return None


def _alike(group: Group, text: str, other: Group, said: str) -> bool:
    if group.centre is None or other.centre is None:
        # Two fixes: the same command fails, with the same error, or the same step helps.
        (failed, _, advice), (failed_there, _, advice_there) = text.rpartition(": "), said.rpartition(": ")
        same_command = failed.partition(" fails")[0] == failed_there.partition(" fails")[0]
        same_error = failed.partition(" fails")[2] == failed_there.partition(" fails")[2] != ""
        return group.judge == other.judge and (advice == advice_there or same_command or same_error)
    return group.centre @ other.centre >= SAID_ALREADY.get(group.judge, 1) and not differ(text, said)
