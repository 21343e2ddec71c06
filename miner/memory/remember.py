"""Writes the offline scribe's drafts as revisions of its own lessons."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from miner.memory.derive import derive
from miner.model import Draft, Hold, Verdict
from miner.store import lessons
from miner.store.connection import Store
from miner.store.lessons import Revision

REASONS = {
    "correction": "a correction that is likely to apply again",
    "recovery": "a fix for a failure that is likely to happen again",
    "reaction": "a strong reaction that is likely to apply again",
    "repeat": "a request that recurs across sessions",
    "instruction": "stated outright",
}


@dataclass
class Changes:
    """The ids of the memories that a round of mining added or changed, and what became of each event."""

    new: set[int] = field(default_factory=set)
    updated: set[int] = field(default_factory=set)
    verdicts: list[Verdict] = field(default_factory=list)


def remember(store: Store, drafts: Sequence[Draft]) -> Changes:
    """Write or withdraw lessons to match the drafts of all projects. Call it in a transaction."""
    open_lessons, changes = lessons.latest(store, "offline"), Changes()
    for draft in drafts:
        chunks = {member.event_id: member.text for member in reversed(draft.members)}
        shared = Counter(
            memory_id
            for memory_id in open_lessons.keys() & lessons.citing(store, chunks)
            for event_id, chunk in lessons.cited(store, memory_id).items()
            if event_id in chunks and (chunk == chunks[event_id] or open_lessons[memory_id].hold)
        )
        known = max(sorted(shared), key=shared.__getitem__, default=None)
        open_lessons.pop(known or 0, None)
        seed = f"{draft.members[0].key} {draft.members[0].text}"
        memory_id = lessons.write(store, _revision(draft), known, cites=chunks, seed=seed)
        if known is None:
            changes.new.add(memory_id)
        reason = f"suggested, since {draft.held_because}" if draft.held_because else REASONS[draft.trigger]
        changes.verdicts += [Verdict(event, True, "group judge", reason) for event in chunks]
    for memory_id, revision in open_lessons.items():
        if revision.state == "keep" and revision.hold is not Hold.EARLIER_VERSION:
            lessons.write(store, replace(revision, state="withdrawn", group_id=""), memory_id)
    changes.updated = derive(store) - changes.new
    return changes


def _revision(draft: Draft) -> Revision:
    return Revision(
        author="offline",
        text=draft.summary,
        project_id=draft.project_id,
        probability=draft.probability,
        trigger=draft.trigger,
        kind="fix" if draft.trigger == "recovery" else "rule",
        signature=draft.quoted.signature or None,
        hold=Hold.UNREVIEWED if draft.held_because else Hold.NONE,
    )
