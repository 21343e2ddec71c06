"""Puts a new candidate into the group that says the same, by looking only at those that share its words."""

from statistics import fmean

from miner.language.compare import compare
from miner.mining.offline.likeness import ALIKE, breaks, contradicts, likeness, recalls, says, subject
from miner.model import Hold
from miner.store import candidates
from miner.store.candidates import Candidate
from miner.store.connection import Store

# A remark is compared with this many members of a group, and a complaint with this many rules, the latest.
MEMBERS, RULES, ANY_RULE = 12, 200, "any rule"


def place(store: Store, new: Candidate) -> None:
    """It joins the lesson that already cites it, or else the closest group, or else starts a group."""
    words, keys = subject(new.text), list[str]()
    if new.role == "failure":
        keys = [f"topic {new.topic}", *([f"remedy {new.remedy}"] if new.features["advised"] else [])]
        near = candidates.sharing(store, new.project_id, keys)
        closest = near[0].group_id if near else None
    elif new.role == "relapse":
        closest = _broken(candidates.sharing(store, new.project_id, [ANY_RULE], most=RULES), new)
    else:
        keys = [f"words {sorted(words)}", *(words if new.role == "rule" or new.features.get("promising") else ())]
        near = candidates.sharing(store, new.project_id, [keys[0], *keys], fewest=2)
        closest = _restated(near, new) if new.role == "rule" else _closest(store, near, new)
    cited_by = (group_id for group_id, chunk, text in candidates.citing(store, new) if _belongs(new, chunk, text))
    keys += [ANY_RULE] if new.role == "rule" and new.hold in (Hold.NONE, Hold.DESTRUCTIVE) else []
    group_id = candidates.join(store, new, next(cited_by, closest), keys)
    if new.role == "rule":  # the requests that came before it count for it
        for each in (each for other in {c.group_id for c in near} for each in candidates.members(store, other)):
            if each.role == "remark" and says(each.text, new.text):
                candidates.join(store, each, group_id)


def _belongs(new: Candidate, chunk: str, lesson: str) -> bool:
    """Whether a lesson that cites the candidate's event means this candidate. One message can hold several."""
    if new.role == "rule":
        return chunk in new.text and (chunk in lesson or says(chunk, lesson))
    return new.role == "failure" or (new.role == "remark" and chunk in new.summary and says(new.text, lesson))


def _restated(near: list[Candidate], rule: Candidate) -> int | None:
    """A rule must not vanish behind a similar one. It joins only what says the same, or a rule that it recalls."""
    for other in sorted(near, key=lambda other: other.role != "rule"):
        is_reminder = other.role == "rule" and rule.features.get("corrects") and recalls(rule.text, other.text)
        if is_reminder or compare(other.text, rule.text).relation == "same":
            return other.group_id
    return None


def _closest(store: Store, near: list[Candidate], remark: Candidate) -> int | None:
    scored = []
    for group_id in {other.group_id for other in near if likeness(remark.text, other.text) >= ALIKE}:
        texts = [each.text for each in candidates.members(store, group_id, MEMBERS) if each.role != "relapse"]
        scores = [likeness(remark.text, text) for text in texts] or [0]
        if (score := 1 if max(scores) > 0.99 else fmean(scores)) >= ALIKE:
            scored.append((score, group_id, texts[scores.index(max(scores))]))
    return next((group_id for _, group_id, text in sorted(scored, reverse=True) if says(remark.text, text)), None)


def _broken(rules: list[Candidate], complaint: Candidate) -> int | None:
    """The group of the latest rule that the complaint is about, unless a later rule has overruled that one."""
    for place, rule in enumerate(rules := [rule for rule in rules if rule.at < complaint.at]):
        if breaks(complaint, rule.text) and not any(contradicts(rule.text, later.text) for later in rules[:place]):
            return rule.group_id
    return None
