"""Merges an export into the store. Doing it again changes nothing."""

from collections import Counter
from typing import Any

from msgspec.structs import asdict

from miner.config.settings import Config
from miner.memory.supersede import supersede
from miner.model import Entity, Event, Memory
from miner.store import guards, memories, notes, tombstones, transfer
from miner.store.connection import Store, transaction
from miner.text.normalize import one_line
from miner.transcripts.admission import Admission
from miner.transfer.folders import ProjectMap
from miner.transfer.records import MemoryRecord, NoteRecord, ProjectRecord, Record, SourceRecord

LEARNED = ("trigger", "probability", "sessions", "signature", "key", "last_seen")
COPIED = (*LEARNED, "uid", "summary", "origin", "status", "votes", "pinned", "edited", "scoped", "confirmed")


def merge(store: Store, config: Config, records: list[Record], moves: dict[str, str]) -> Counter[str]:
    """All or nothing. Counts the memories that are new, updated, unchanged and left out, and the guards."""
    exported = [record for record in records if isinstance(record, ProjectRecord)]
    incoming = [record for record in records if isinstance(record, MemoryRecord)]
    with transaction(store):
        merger = _Merger(store, ProjectMap(store, Admission(store, config), exported, moves), incoming)
        for record in incoming:
            merger.add(record)
        for record in incoming:
            merger.link_successor(record)
        for note in (record for record in records if isinstance(record, NoteRecord)):
            merger.add_note(note)
        # Each side is settled within itself. Only pairs across the two are open, and either side finds them all.
        fewer = min(merger.changed, merger.own, key=len)
        supersede(store, fewer)
    return merger.counts


class _Merger:
    def __init__(self, store: Store, projects: ProjectMap, incoming: list[MemoryRecord]) -> None:
        self.store, self.projects = store, projects
        self.counts: Counter[str] = Counter()
        self.changed: list[int] = []
        self._by_wording = transfer.ids_by_wording(store)
        self.own = list(self._by_wording.values())
        self._ids = {record.uid: found for record in incoming if (found := transfer.id_by_uid(store, record.uid))}
        self._taken = set(self._ids.values())

    def add(self, record: MemoryRecord) -> None:
        purged = tombstones.among(self.store, [source.event_key for source in record.sources])
        sources = [
            source
            for source in record.sources
            if source.event_key not in purged and self.projects.allows(source.project, source.session_id)
        ]
        unfounded = record.sources and not sources
        if unfounded or tombstones.buried(self.store, "memory", record.uid) or not self.projects.allows(record.project):
            self.counts["left out"] += 1
            return
        record.summary = one_line(record.summary)
        project_id = self.projects.id_of(record.project) if record.project else None
        if memory_id := self._ids.get(record.uid) or self._twin(record, project_id):
            ours = memories.get(self.store, memory_id)
            memory_id = ours.id
            if changes := _changes(ours, record, project_id, record.project in self.projects.moved):
                memories.update(self.store, memory_id, **changes)
            self.counts["updated" if changes else "unchanged"] += 1
        else:
            changes = {name: getattr(record, name) for name in (*COPIED, "first_seen", "touched_at")}
            scribe = "import" if record.origin == "mined" else None
            memory_id = memories.insert(self.store, **changes, project_id=project_id, scribe=scribe)
            self.counts["new"] += 1
        if changes and record.status in ("active", "forgotten"):
            self.changed.append(memory_id)
        if "summary" in changes:
            memories.set_entities(self.store, memory_id, [Entity(each.kind, each.name) for each in record.entities])
        self._ids[record.uid] = memory_id
        self._taken.add(memory_id)
        memories.add_sources(self.store, memory_id, {self._event(source): source.chunk for source in sources})
        self._add_history(memory_id, record)

    def link_successor(self, record: MemoryRecord) -> None:
        if record.uid in self._ids and (successor := self._ids.get(record.superseded_by or "")):
            ours = memories.get(self.store, self._ids[record.uid])
            if ours.status == "superseded" and ours.superseded_by is None and ours.id != successor:
                memories.update(self.store, ours.id, superseded_by=successor)

    def add_note(self, note: NoteRecord) -> None:
        if not self.projects.allows(note.project) or not all(uid in self._ids for uid in note.parts):
            return
        project_id = self.projects.id_of(note.project) if note.project else None
        if note.updated_at > transfer.note_time(self.store, notes.find(self.store, project_id, note.path)):
            note_id = notes.save(self.store, project_id, note.path, note.text, note.updated_at)
            notes.set_parts(self.store, note_id, {self._ids[uid] for uid in note.parts})

    def _twin(self, record: MemoryRecord, project_id: int | None) -> int | None:
        """The memory that this machine has of the same lesson: in the same words, or mined from the same events."""
        if same_words := self._by_wording.get((project_id, record.summary.casefold())):
            return same_words
        for memory_id, shared in transfer.citing(self.store, [s.event_key for s in record.sources]).most_common():
            ours = memories.get(self.store, memory_id)
            if memory_id not in self._taken and 2 * shared > min(len(ours.sources), len(record.sources)):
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


def _changes(ours: Memory, theirs: MemoryRecord, project_id: int | None, moved: bool) -> dict[str, Any]:
    """What the user did outranks mining, and between two acts, or two minings, the later one holds."""
    acted_later = (theirs.touched_at or "") > (ours.touched_at or "")
    # What this machine mined itself, its own rebuilds keep current.
    learned_later = ours.scribe != "offline" and theirs.last_seen > ours.last_seen
    taken = {"confirmed"} if theirs.confirmed and (acted_later or learned_later) else set()
    if acted_later:
        taken |= {"votes", "pinned", "touched_at"}
    if learned_later:
        taken |= {*LEARNED, "summary"} - ({"summary", "probability"} if ours.edited else set())
    if theirs.edited and (acted_later or not ours.edited):
        taken |= {"summary", "edited", "probability", "confirmed"}
    wanted = {name: getattr(theirs, name) for name in taken}
    if theirs.scoped and (acted_later or not ours.scoped):
        wanted |= {"project_id": project_id, "scoped": True}
    elif (learned_later or moved) and not ours.scoped and ours.scribe != "offline":
        wanted["project_id"] = project_id
    wanted["status"] = _status(ours, theirs, acted_later or learned_later)
    if wanted["status"] != ours.status:
        wanted |= {"superseded_by": None} | ({"pinned": False} if wanted["status"] == "forgotten" else {})
    return {name: value for name, value in wanted.items() if getattr(ours, name) != value}


def _status(ours: Memory, theirs: MemoryRecord, theirs_is_later: bool) -> str:
    """A forget holds until the user adds the same words again."""
    if theirs.status == "forgotten":
        return ours.status if ours.edited and ours.last_seen > (theirs.touched_at or "") else "forgotten"
    if ours.status == "forgotten":
        return theirs.status if theirs.edited and theirs.last_seen > (ours.touched_at or "") else "forgotten"
    retired = theirs.status == "superseded" and ours.last_seen <= theirs.last_seen and not ours.pinned
    return theirs.status if retired or (theirs_is_later and theirs.status == "active") else ours.status
