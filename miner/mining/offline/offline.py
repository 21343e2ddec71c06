"""The offline scribe: groups all candidates, judges each group, and drafts the ones worth keeping."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from miner.memory import gate
from miner.memory.sittings import sittings
from miner.mining.learned.models import Judge
from miner.mining.offline import summary
from miner.mining.offline.groups import Group, failure_groups, statement_groups
from miner.mining.offline.scope import scoped
from miner.mining.offline.space import Embed
from miner.mining.offline.twins import Kept
from miner.mining.triggers import repeat
from miner.model import Candidate, Draft, Tier, Trigger, TriggerKind, Verdict

# Below this probability a group waits, unlisted, for more evidence.
WORTH_KEEPING = {"meaning": 0.27, "wording": 0.33, "fix": 0.38, "outright": 0.0}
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
    kept = Kept()
    for probability, group in sorted(promising, key=lambda pair: (pair[1].judge != "outright", -pair[0])):
        _draft(group, probability, kept, writing)
    return writing


def _draft(group: Group, probability: float, kept: Kept, writing: Writing) -> None:
    trigger, written = _trigger(group), summary.write(group)
    if not trigger:
        writing.skip(group.members, "group judge", "it came up once, and nothing marks it as a lesson")
    elif not written:
        missing = "no fix was seen to work" if group.judge == "fix" else "it gives no advice that stands on its own"
        writing.skip(group.members, "gate", missing)
    elif reason := gate.refusal(written[0]):
        writing.skip(group.members, "gate", reason)
    elif twin := kept.twin(group, written[0]):
        writing.skip(group.members, "gate", f"a better memory says it already: {twin}")
    else:
        text, exemplar = written
        allowed = [member for member in group.members if member is exemplar or not gate.refusal(member.text)]
        writing.skip(group.members, "gate", "it strays from the lesson that it was grouped with")
        scopes = scoped(text, exemplar, allowed)
        if trigger == "repeat" and sittings(member for _, members in scopes for member in members) < 2:
            return
        rounded, signature = round(probability, 3), exemplar.signature or None
        writing.drafts += [
            Draft(text, trigger, rounded, project_id, members, signature) for project_id, members in scopes
        ]
        kept.add(group, text)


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
