"""Merges an export into the store. Doing it again changes nothing."""

from collections import Counter
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, astuple

from miner.config.settings import Config
from miner.language.compare import compare
from miner.memory.supersede import supersede
from miner.model import Entity, Event, Memory
from miner.store import acts, guards, memories, notes, tombstones, transfer
from miner.store.connection import Store, transaction
from miner.text.normalize import one_line
from miner.transcripts.admission import Admission
from miner.transfer.acts import copy_acts, merge_acts
from miner.transfer.folders import ProjectMap
from miner.transfer.legacy import held_back
from miner.transfer.records import MemoryRecord, NoteRecord, ProjectRecord, Record, SourceRecord

Part = TypeVar("Part", bound=Struct)

# What mining found out about a lesson, and how it worded it. The user's acts are merged in transfer/acts.py.
COUNTED = ("trigger", "sessions", "signature", "key", "moment", "last_seen")
WORDED = ("summary", "probability", "confirmed", "held_because")
COPIED = (
    *COUNTED,
    *WORDED,
    "uid",
    "origin",
    "status",
    "votes",
    "pinned",
    "edited",
    "scoped",
    "first_seen",
    "touched_at",
)


def merge(store: Store, config: Config, records: list[Record], moves: dict[str, str]) -> Counter[str]:
    """Import the records in one transaction.

    Returns how many memories are new, updated, unchanged and left out, and how many guards arrived.
    """
    exported = [record for record in records if isinstance(record, ProjectRecord)]
    incoming = [each for record in records if isinstance(record, MemoryRecord) for each in held_back(record)]
    with transaction(store):
        merger = _Merger(store, ProjectMap(store, Admission(store, config), exported, moves), incoming)
        for record in incoming:
            merger.add(record)
        for record in incoming:
            merger.link_successor(record)
        for record in incoming:
            merger.add_acts(record)
        for note in (record for record in records if isinstance(record, NoteRecord)):
            merger.add_note(note)
        # Only an imported and a local memory can newly supersede each other, so checking the smaller side is enough.
        fewer = min(merger.changed, merger.own, key=len)
        supersede(store, sorted(fewer))
    return merger.counts + Counter(merger.outcomes.values())


class _Merger:
    def __init__(self, store: Store, projects: ProjectMap, incoming: list[MemoryRecord]) -> None:
        self.store, self.projects = store, projects
        self.counts: Counter[str] = Counter()
        self.outcomes: dict[str, Literal["new", "updated", "unchanged"]] = {}
        self.changed: set[int] = set()
        self.own = transfer.exported_ids(store)
        self._holds_phrase = tombstones.phrase_test(store)
        self._ids = {record.uid: found for record in incoming if (found := self._known_id(record))}
        self._taken = set(self._ids.values())

    def add(self, record: MemoryRecord) -> None:
        if not self._admit(record):
            self._ids.pop(record.uid, None)
            self.counts["left out"] += 1
            return
        record.summary = one_line(record.summary)
        project_id = self.projects.id_if_allowed(record.project)
        if memory_id := self._ids.get(record.uid) or self._duplicate(record, project_id):
            ours = memories.get(self.store, memory_id)
            memory_id = ours.id
            if changes := _mined_changes(ours, record, project_id, record.project in self.projects.moved):
                memories.update(self.store, memory_id, **changes)
            if "project_id" in changes and ours.touched_at:
                acts.save_original(self.store, memory_id, {"project_id": project_id})
            self.outcomes[record.uid] = "updated" if changes else "unchanged"
        else:
            changes = {name: getattr(record, name) for name in COPIED}
            changes["user_votes"] = record.votes if record.user_votes is None else record.user_votes
            scribe = (record.scribe or "import") if record.origin == "mined" else None
            memory_id = memories.insert(self.store, **changes, project_id=project_id, scribe=scribe)
            self.outcomes[record.uid] = "new"
        if changes and record.status in ("active", "forgotten"):
            self.changed.add(memory_id)
        if "summary" in changes:
            memories.set_entities(self.store, memory_id, [Entity(each.kind, each.name) for each in record.entities])
        self._ids[record.uid] = memory_id
        self._taken.add(memory_id)
        memories.add_sources(self.store, memory_id, {self._event(source): source.chunk for source in record.sources})
        self._add_history(memory_id, record)

    def add_acts(self, record: MemoryRecord) -> None:
        if self.outcomes.get(record.uid) == "new":
            copy_acts(self.store, record, self._ids, self.projects)
        elif record.uid in self.outcomes and merge_acts(self.store, record, self._ids, self.projects):
            self.outcomes[record.uid] = "updated"

    def link_successor(self, record: MemoryRecord) -> None:
        if record.uid in self._ids and (successor := self._ids.get(record.superseded_by or "")):
            ours = memories.get(self.store, self._ids[record.uid])
            if ours.status == "superseded" and ours.superseded_by is None and ours.id != successor:
                memories.update(self.store, ours.id, superseded_by=successor)

    def add_note(self, note: NoteRecord) -> None:
        if (
            self._has_phrase(note)
            or not self.projects.allows(note.project)
            or not all(uid in self._ids for uid in note.parts)
        ):
            return
        project_id = self.projects.id_of(note.project) if note.project else None
        if note.updated_at > transfer.note_time(self.store, notes.find(self.store, project_id, note.path)):
            note_id = notes.save(self.store, project_id, note.path, note.text, note.updated_at)
            notes.set_parts(self.store, note_id, {self._ids[uid] for uid in note.parts})

    def _admit(self, record: MemoryRecord) -> bool:
        """Drop the record's parts that are purged or excluded here. Returns whether the memory itself may come in."""
        had_sources = bool(record.sources)
        purged = tombstones.purged_events(self.store, [source.event_key for source in record.sources])
        record.sources = [
            source
            for source in self._without_phrases(record.sources)
            if source.event_key not in purged and self.projects.allows(source.project, source.session_id)
        ]
        record.recalls = self._without_phrases(record.recalls)
        record.entities = self._without_phrases(record.entities)
        record.acts = record.acts and self._without_phrases(record.acts)
        if record.guard and self._has_phrase(record.guard):
            record.guard = None
        if record.original and self._has_phrase(record.original):
            record.original.summary, record.original.held_because = record.summary, ""
        return not (
            (had_sources and not record.sources)
            or self._has_phrase(record)
            or tombstones.is_purged(self.store, "memory", record.uid)
            or not self.projects.allows(record.project)
        )

    def _has_phrase(self, part: Struct) -> bool:
        return any(self._holds_phrase(value) for value in astuple(part) if isinstance(value, str))

    def _without_phrases(self, parts: list[Part]) -> list[Part]:
        return [part for part in parts if not self._has_phrase(part)]

    def _known_id(self, record: MemoryRecord) -> int | None:
        """The memory with the record's uid, or the one that an earlier import gave the record's acts to."""
        imported = (act.memory_id for each in record.acts or () if (act := acts.by_uid(self.store, each.uid)))
        return transfer.id_by_uid(self.store, record.uid) or next(imported, None)

    def _duplicate(self, record: MemoryRecord, project_id: int | None) -> int | None:
        """This store's memory of the same lesson: one that says the same, or was mined from the same events."""
        candidates = self.own.intersection(
            memories.matching(self.store, record.summary, project_id) if self.own else ()
        )
        for ours in memories.find(
            self.store, statuses=(*memories.LISTED, "forgotten"), ids=candidates - self._taken, detailed=False
        ):
            if ours.touched_at and record.touched_at and ours.summary != record.summary:
                continue  # the user chose both wordings
            if ours.project_id == project_id and compare(ours.summary, record.summary).relation == "same":
                return ours.id
        for memory_id, shared in transfer.citing(self.store, [s.event_key for s in record.sources]).most_common():
            ours = memories.get(self.store, memory_id)
            if memory_id in self.own - self._taken and 2 * shared > min(len(ours.sources), len(record.sources)):
                return memory_id
        return None

    def _event(self, source: SourceRecord) -> int:
        call = (source.tool, source.command, tuple(source.paths.splitlines()), source.outcome, source.seconds)
        event = Event(source.kind, source.timestamp, source.text, source.via, *call, source.event_key)
        session = (source.agent, source.session_id, source.subagent, self.projects.id_of(source.project))
        return transfer.ensure_event(self.store, event, session, source.path, source.line)

    def _add_history(self, memory_id: int, record: MemoryRecord) -> None:
        for recall in record.recalls:
            if self.projects.allows(recall.project, recall.session):
                project_id = self.projects.id_of(recall.project) if recall.project else None
                transfer.add_recall(self.store, asdict(recall) | {"memory_id": memory_id, "project_id": project_id})
        if (guard := record.guard) and not guards.get(self.store, memory_id):
            # A file must not be able to switch a guard on.
            guards.save(self.store, memory_id, guards.GuardRow(guard.kind, guard.patterns, guard.step, False))
            self.counts["guards"] += guard.active


def _mined_changes(ours: Memory, theirs: MemoryRecord, project_id: int | None, moved: bool) -> dict[str, Any]:
    """The columns to take from the other machine's mining. They never override an act of the user."""
    # A memory that this machine mined is kept current by its own passes.
    follows_theirs = ours.scribe != "offline" and (ours.scribe != "model" or theirs.scribe == "model")
    if theirs.acts is None and ours.confirmed and not theirs.confirmed:
        follows_theirs = False  # a suggestion from an earlier version must not replace what is confirmed here
    is_later = follows_theirs and theirs.last_seen > ours.last_seen
    wanted = {name: getattr(theirs, name) for name in COUNTED} if is_later else {}
    if follows_theirs and not (ours.scoped or theirs.scoped) and (moved or (is_later and not ours.touched_at)):
        wanted["project_id"] = project_id
    if not ours.touched_at:
        mined = theirs.original or theirs
        if is_later or theirs.touched_at:  # the user acted on the exported wording, so that is taken
            wanted |= {name: getattr(mined, name) for name in WORDED}
        if theirs.scribe and ours.scribe == "import" and wanted.get("summary", ours.summary) == theirs.summary:
            wanted["scribe"] = theirs.scribe
        retired = mined.status == "superseded" and ours.last_seen <= theirs.last_seen
        if ours.status != "forgotten" and (retired or (is_later and mined.status == "active")):
            wanted["status"] = mined.status
        if wanted.get("status") == "active":
            wanted["superseded_by"] = None
    return {name: value for name, value in wanted.items() if getattr(ours, name) != value}
