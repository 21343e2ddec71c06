"""Converts a memory from an export of format 1, as the upgrades of a store do."""

import hashlib
from collections import Counter
from typing import Any, Literal

from msgspec.structs import asdict, replace

from miner.model import Hold
from miner.store.format2.implied_acts import MOST_VOTES, implied
from miner.transfer.records import ActRecord, MemoryRecord, RevisionRecord

HOLDS = {hold.sentence: hold for hold in Hold if hold}


def converted(record: MemoryRecord) -> list[MemoryRecord]:
    """The record with revisions and acts. A global memory that nobody reviewed becomes one for each of its projects."""
    if record.revisions:
        return [record]
    if record.acts is None and record.origin == "mined" and not (record.touched_at or record.guard):
        # No later pass sees its conversation and could confirm it, so even a word-for-word quotation is held back.
        record = replace(record, confirmed=False, held_because=record.held_because or Hold.EARLIER_VERSION.sentence)
        if record.project is None and record.sources:
            return list(map(_with_records, _narrowed(record)))
    return [_with_records(record)]


def _with_records(record: MemoryRecord) -> MemoryRecord:
    revisions = _revisions(record)
    acts = record.acts
    if acts is None:
        where: dict[str, Any] = {"project": record.project, "other": None, "undone_at": None}
        found = implied(asdict(record))
        acts = [ActRecord(**act, **where, scope=record.project if act["kind"] == "scope" else None) for act in found]
    # The first release counted agents' votes without recording them.
    unrecorded = record.votes - sum(act.vote for act in acts if act.kind == "vote" and not act.undone_at)
    vote: Literal[-1, 1] = 1 if unrecorded > 0 else -1
    for number in range(1, min(abs(unrecorded), MOST_VOTES) + 1):
        uid = f"{record.uid} vote {vote * number}"
        acts.append(ActRecord(uid, uid, "vote", record.last_seen, "agent", None, "", vote, None, None, None))
    return replace(record, revisions=revisions, acts=[replace(act, revision_uid=revisions[-1].uid) for act in acts])


def _revisions(record: MemoryRecord) -> list[RevisionRecord]:
    before = record.original or record
    hold = Hold.NONE if before.confirmed else HOLDS.get(before.held_because or "", Hold.UNREVIEWED)
    if before.summary.startswith("Repeated request: ") and not record.touched_at:
        hold = hold or Hold.UNREVIEWED
    first = RevisionRecord(
        uid=f"{record.uid} 1 {record.last_seen}",
        group_id=f"{record.uid} 1",
        at=record.last_seen,
        author=("model" if record.scribe == "model" else "import") if record.origin == "mined" else record.origin,
        state="keep",
        other=None,
        text=before.summary,
        hold={"user": Hold.NONE, "agent": Hold.AGENT}.get(record.origin, hold),
        waits=Hold.NONE,
        kind="fix" if record.trigger == "recovery" else "rule",
        trigger=record.trigger,
        project=before.project if record.scoped else record.project,
        probability=before.probability,
        key=record.key,
        signature=record.signature,
        moment=record.moment or None,
        cue="",
        steps="",
        said_at=record.first_seen if record.origin == "user" else record.last_seen,
        events=[source.event_key for source in record.sources],
    )
    if before.status != "superseded" or record.origin != "mined":
        return [first]
    names = {"uid": f"{record.uid} 2 {record.last_seen}", "group_id": f"{record.uid} 2"}
    return [first, replace(first, **names, state="retired", other=record.superseded_by, events=[])]


def _narrowed(record: MemoryRecord) -> list[MemoryRecord]:
    """A global memory as one for each project where it was said. The project with most sources keeps the uid."""
    copies: list[MemoryRecord] = []
    for project, _ in Counter(source.project for source in record.sources).most_common():
        copy = replace(record, project=project, sources=[each for each in record.sources if each.project == project])
        if copies:
            # A second import must recognise the copy, so its uid is derived and not random.
            copy.uid = hashlib.blake2b(f"{record.uid} {project}".encode(), digest_size=16).hexdigest()
            copy.recalls = []
        copies.append(copy)
    return copies
