"""Decides what a group says, which of its members say so, and whether that is worth listing."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from miner.memory import gate
from miner.memory.sittings import sittings
from miner.mining.learned.models import sigmoid
from miner.mining.offline.likeness import likeness, says, subject
from miner.model import USERS_PROBABILITY, Tier, TriggerKind
from miner.store.candidates import Candidate

# From this probability of being a lesson, a group is suggested.
WORTH_LISTING = 0.48
# About this share of the suggestions that are a lesson also word it usably.
WORDED_WELL = 0.5
# "Commit" and "go on" recur most of all, and teach nothing.
ROUTINE_SHARE = 0.5
MOST_WORDINGS = 40


@dataclass(frozen=True)
class Draft:
    """`sources` say what `quoted` says. With a `refusal`, the draft is not listed."""

    quoted: Candidate
    sources: list[Candidate]
    values: dict[str, float]
    probability: float = 0.0
    refusal: tuple[Tier, str] | None = None

    @property
    def trigger(self) -> TriggerKind:
        if self.quoted.topic or self.values.get("corrects", 0) > 0.33:
            return "recovery" if self.quoted.topic else "correction"
        if self.quoted.features.get("outright") or (self.values["once"] and not self.values.get("reacts")):
            return "instruction"
        return "reaction" if self.values["once"] else "repeat"


def draft(members: Sequence[Candidate], judge: Mapping[str, float]) -> Draft:
    """The draft of a group whose members are in time order."""
    wordings = _best_first([each for each in members if each.summary])
    if not (quoted := next((each for each in wordings if not gate.refusal(each.summary)), None)):
        reason = gate.refusal(wordings[0].summary) if wordings else None
        lack = "no fix was seen that would help another time" if members[0].topic else "it cannot be quoted by itself"
        return Draft(members[0], [], {}, refusal=("gate", reason) if reason else ("patterns", lack))
    sources = [each for each in members if each is quoted or (_supports(each, quoted) and not gate.refusal(each.text))]
    values, times = _pooled(sources, quoted), sittings(sources)
    probability = 1 - 0.5**times if quoted.topic else sigmoid(sum(judge.get(n, 0) * v for n, v in values.items()))
    if not quoted.hold:
        return Draft(quoted, sources, values, round(USERS_PROBABILITY - 0.15 / times, 3))
    is_judged = not quoted.topic and len(subject(quoted.text)) > 1 and values.get("routine", 0) < ROUTINE_SHARE
    if _is_evident(quoted, values) or (is_judged and probability >= WORTH_LISTING):
        return Draft(quoted, sources, values, round(WORDED_WELL * probability, 3))
    tier: Tier = "group judge" if times > 1 or quoted.topic or values.get("promising") else "sentence model"
    return Draft(quoted, sources, values, refusal=(tier, f"it is unlikely to outlast its task (sittings: {times})"))


def _best_first(quotable: list[Candidate]) -> list[Candidate]:
    """What can be confirmed comes first, then a stated rule, and then the wording that most members share."""
    latest = quotable[-MOST_WORDINGS:]

    def support(one: Candidate) -> float:
        alike = (other.remedy == one.remedy if one.topic else likeness(one.summary, other.text) for other in latest)
        return sum(alike) * (1 + one.features.get("clear", 0) + one.features.get("apt", 0))

    stated = [each for each in quotable if not each.hold or each.role == "rule"]
    return sorted(stated, key=lambda each: bool(each.hold)) or sorted(latest, key=support, reverse=True)


def _supports(member: Candidate, quoted: Candidate) -> bool:
    """A relapse or a restated rule was compared with the rule when it joined."""
    if quoted.topic:
        return member.topic == quoted.topic or member.remedy == quoted.remedy
    return says(member.text, quoted.text) if member.role == "remark" else quoted.role == "rule"


def _pooled(sources: Sequence[Candidate], quoted: Candidate) -> dict[str, float]:
    """Each feature's mean, and how often and how alike the lesson came up. A resend adds nothing."""
    distinct = {(each.at[:10], each.text): each for each in sources if each.role != "relapse"}.values()
    names, times = {name for each in distinct for name in each.features}, sittings(sources)
    uses = Counter(term for each in distinct for term in subject(each.text))
    same = (e for e in sources if (e.remedy == quoted.remedy if e.topic else subject(e.text) == subject(quoted.text)))
    return {name: sum(each.features.get(name, 0) for each in distinct) / len(distinct) for name in names} | {
        "bias": 1,
        "best lesson": max(each.features.get("lesson", 0) for each in distinct),
        "common terms": math.sqrt(sum(2 * count > len(distinct) for count in uses.values())) * (times > 1),
        "verbatim": math.log(min(sittings(same), 8)),
        "sittings": math.log(min(times, 30)),
        "once": float(times == 1),
    }


def _is_evident(quoted: Candidate, values: Mapping[str, float]) -> bool:
    """Whether it is listed unjudged: a rule, a likely fix, or in any language a short message that came twice."""
    if quoted.role != "remark":
        return not quoted.topic or bool(values["verbatim"] or (quoted.features["advised"] and quoted.features["apt"]))
    mostly = {name for name, value in values.items() if value > 0.5}
    is_other = mostly & {"question", "answers", "particular", "commands"} or quoted.summary.startswith("/")
    is_repeated = {"verbatim", "brief", "clear"} <= mostly and not is_other and len(subject(quoted.text)) > 2
    return is_repeated or {"outright", "clear"} <= quoted.features.keys()
