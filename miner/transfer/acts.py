"""Imports the user's acts one by one. `ids` maps the export's memory uids to this store's ids."""

from collections.abc import Mapping

from msgspec.structs import asdict

from miner.memory.record import merge_in, take_back
from miner.store import acts, memories
from miner.store.acts import Act
from miner.store.connection import Store
from miner.store.implied_acts import implied, implied_original
from miner.text.normalize import one_line
from miner.transfer.folders import ProjectMap
from miner.transfer.records import MemoryRecord


def copy_acts(store: Store, record: MemoryRecord, ids: Mapping[str, int], projects: ProjectMap) -> None:
    """Store the acts of a memory that is new here. Its columns already show their effect."""
    found = _acts_of(record, ids, projects)
    for act in found:
        if not acts.by_uid(store, act.uid):
            acts.insert(store, act)
    if record.original:
        state = asdict(record.original)
        state["project_id"] = projects.id_if_allowed(state.pop("project"))
        acts.save_original(store, ids[record.uid], state)
    elif found and record.acts is None:
        acts.save_original(store, ids[record.uid], implied_original(asdict(record)))


def merge_acts(store: Store, record: MemoryRecord, ids: Mapping[str, int], projects: ProjectMap) -> bool:
    """Apply the acts that this store lacks, and undo those that were undone there. Returns whether there were any."""
    changed = False
    # An older export gives only the sum of the votes. If ours is the same, they are taken to be the same votes.
    has_the_votes = record.acts is None and memories.get(store, ids[record.uid]).votes == record.votes
    for act in _acts_of(record, ids, projects):
        ours = acts.by_uid(store, act.uid)
        if ours is None and not (has_the_votes and act.kind == "vote"):
            merge_in(store, act)
            changed = True
        elif ours and act.undone_at and not ours.undone_at:
            take_back(store, ours, act.undone_at)
            changed = True
    return changed


def _acts_of(record: MemoryRecord, ids: Mapping[str, int], projects: ProjectMap) -> list[Act]:
    """The record's acts, without those that name a project or a memory that stays out."""
    if record.acts is None:
        return implied(asdict(record), ids[record.uid], projects.id_if_allowed(record.project))
    return [
        Act(
            uid=act.uid,
            group_id=act.group_id,
            memory_id=ids[record.uid],
            kind=act.kind,
            at=act.at,
            origin=act.origin,
            project_id=projects.id_if_allowed(act.project),
            text=one_line(act.text),
            vote=act.vote,
            scope_id=projects.id_if_allowed(act.scope),
            other_id=ids[act.other] if act.other else None,
            undone_at=act.undone_at,
        )
        for act in record.acts
        if projects.allows(act.scope) and (act.other is None or act.other in ids)
    ]
