"""Brings the offline scribe's lessons up to date. It reads and writes only what the new candidates touch."""

from dataclasses import replace

from miner.memory.sittings import sittings
from miner.mining.learned.models import judge
from miner.mining.offline.drafts import ROUTINE_SHARE, Draft, draft
from miner.mining.offline.grouping import place
from miner.model import Verdict
from miner.store import candidates, findings, lessons
from miner.store.connection import Store, transaction
from miner.store.lessons import Revision


def group(store: Store, before: str | None = None) -> None:
    for unplaced in candidates.unplaced(store, before):
        with transaction(store):
            for candidate in filter(None, (candidates.get(store, each) for each in unplaced)):
                place(store, candidate)


def write(store: Store) -> tuple[set[int], int]:
    """Write the groups that changed. Returns the ids of the new lessons, and the number of new repeats."""
    new, repeats = set[int](), 0
    while changed := candidates.changed_groups(store):
        with transaction(store):
            for group_id, known in changed:
                found = draft(members, judge()) if (members := candidates.members(store, group_id)) else None
                memory_id = _save(store, found if found and not found.refusal else None, known)
                candidates.settle(store, group_id, memory_id)
                new |= {memory_id} if memory_id and not known else set()
                repeats += _explain(store, found, members) if found else 0
    return new, repeats


def _save(store: Store, found: Draft | None, memory_id: int | None) -> int | None:
    """Write a listed draft as a revision of its lesson. Without one, withdraw the lesson."""
    latest = lessons.of(store, [memory_id])[memory_id][-1] if memory_id else None
    cites = {each.event_id: each.text for each in reversed(found.sources)} if found else {}
    if latest and latest.author != "offline" and not (found and latest.hold and not found.quoted.hold):
        lessons.cite(store, latest.memory_id, cites)  # its conversations have expired, so less is known than before
    elif found:
        revision = Revision(
            author="offline",
            text=(quoted := found.quoted).summary,
            project_id=None if quoted.features.get("everywhere") and not quoted.hold else quoted.project_id,
            probability=found.probability,
            hold=quoted.hold,
            kind="fix" if quoted.topic else "rule",
            trigger=found.trigger,
            signature=quoted.signature or None,
        )
        return lessons.write(store, revision, memory_id, cites=cites, seed=f"{found.sources[0].key} {quoted.text}")
    elif latest:
        lessons.write(store, replace(latest, state="withdrawn", group_id=""), memory_id)
    return memory_id


def _explain(store: Store, found: Draft, members: list[candidates.Candidate]) -> int:
    """Record what became of each member. Returns how many are newly seen to be repeats."""
    reason = f"suggested, since {found.quoted.hold.sentence}" if found.quoted.hold else "it needs no review"
    is_request = not found.quoted.topic and found.values.get("routine", 0) < ROUTINE_SHARE
    times, repeats = dict.fromkeys((each.id for each in found.sources), sittings(found.sources) * is_request), 0
    for each in members:
        refusal = found.refusal or (None if each.id in times else ("group judge", "it only resembles a lesson"))
        verdict = Verdict(each.event_id, not refusal, *(refusal or ("group judge", reason)))
        repeats += findings.save_outcome(store, each, verdict, times.get(each.id, 0))
    return repeats
