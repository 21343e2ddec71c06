"""Merges an export into the store. Doing it again changes nothing."""

from collections import Counter
from dataclasses import replace
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, astuple

from miner.config.settings import Config
from miner.language.compare import compare
from miner.memory.derive import derive
from miner.memory.link import link
from miner.memory.record import merge_in, take_back
from miner.model import Entity, Event, Hold
from miner.store import acts, ages, guards, lessons, memories, notes, tombstones, transfer
from miner.store.acts import Act
from miner.store.connection import Store, transaction
from miner.store.lessons import Revision
from miner.text.normalize import one_line
from miner.transcripts.admission import Admission
from miner.transfer.folders import ProjectMap
from miner.transfer.legacy import converted
from miner.transfer.records import MemoryRecord, NoteRecord, ProjectRecord, Record, RevisionRecord, SourceRecord

Part = TypeVar("Part", bound=Struct)


def merge(store: Store, config: Config, records: list[Record], moves: dict[str, str]) -> Counter[str]:
    """Add the revisions, citations and acts that this store lacks, in one transaction.

    Returns how many memories are new, updated, unchanged and left out, and how many guards arrived.
    """
    exported = [record for record in records if isinstance(record, ProjectRecord)]
    incoming = [each for record in records if isinstance(record, MemoryRecord) for each in converted(record)]
    with transaction(store):
        derive(store)
        merger = _Merger(store, ProjectMap(store, Admission(store, config), exported, moves), incoming)
        admitted = [record for record in incoming if merger.place(record)]
        for record in admitted:
            merger.add(record)
        for note in (record for record in records if isinstance(record, NoteRecord)):
            merger.add_note(note)
        changed = derive(store)
        for record in admitted:
            merger.finish(record, changed)
    return merger.counts


class _Merger:
    def __init__(self, store: Store, projects: ProjectMap, incoming: list[MemoryRecord]) -> None:
        self.store, self.projects = store, projects
        self.counts: Counter[str] = Counter()
        self.own = transfer.exported_ids(store)
        self._holds_phrase = tombstones.phrase_test(store)
        self._ids = {record.uid: found for record in incoming if (found := self._known_id(record))}
        self._taken, self._new = set(self._ids.values()), set[str]()

    def place(self, record: MemoryRecord) -> bool:
        """Find the record's memory here, or take an id for it. Returns whether it may come in."""
        if not self._admit(record):
            self._ids.pop(record.uid, None)
            self.counts["left out"] += 1
            return False
        if not (memory_id := self._ids.get(record.uid) or self._duplicate(record)):
            memory_id = lessons.start(self.store, record.uid)
            self._new.add(record.uid)
        self._ids[record.uid] = memory_id
        self._taken.add(memory_id)
        return True

    def add(self, record: MemoryRecord) -> None:
        memory_id = self._ids[record.uid]
        event_ids = {source.event_key: self._event(source) for source in record.sources}
        lessons.cite(self.store, memory_id, {event_ids[source.event_key]: source.chunk for source in record.sources})
        self._add_revisions(memory_id, record, event_ids)
        self._add_acts(memory_id, record)
        self._add_history(memory_id, record)
        if record.uid in self._new and record.status == "archived":
            ages.save(self.store, memory_id, ages.Age("ephemeral", 0, 0.25, "", True))

    def finish(self, record: MemoryRecord, changed: set[int]) -> None:
        memory_id = self._ids[record.uid]
        outcome: Literal["new", "updated", "unchanged"] = "updated" if memory_id in changed else "unchanged"
        outcome = "new" if record.uid in self._new else outcome
        if outcome != "unchanged" and memories.get(self.store, memory_id, False).summary == record.summary:
            link(self.store, memory_id, given=[Entity(each.kind, each.name) for each in record.entities])
        self.counts[outcome] += record.status != "merged"

    def _add_revisions(self, memory_id: int, record: MemoryRecord, event_ids: dict[str, int]) -> None:
        """This machine's own scribe keeps its lesson current. It takes only the revisions that the user acted on."""
        ours = lessons.of(self.store, [memory_id])[memory_id]
        known, acted_on = {each.uid for each in ours}, {act.revision_uid for act in record.acts or ()}
        author = ours[-1].author if ours else "import"
        for theirs in record.revisions:
            is_wanted = author == "import" or author == theirs.author
            is_older_form = bool(ours) and theirs.hold is Hold.EARLIER_VERSION
            if theirs.uid not in known and ((is_wanted and not is_older_form) or theirs.uid in acted_on):
                known.add(theirs.uid)
                lessons.insert(self.store, self._revision(memory_id, theirs, event_ids))
        latest = lessons.of(self.store, [memory_id])[memory_id][-1]
        project = record.revisions[-1].project
        if project in self.projects.moved and latest.author != "offline" and not latest.waits:
            moved = replace(latest, project_id=self.projects.id_if_allowed(project), group_id="")
            lessons.write(self.store, moved, memory_id)

    def _revision(self, memory_id: int, theirs: RevisionRecord, event_ids: dict[str, int]) -> Revision:
        fields: dict[str, Any] = asdict(theirs) | {
            "text": one_line(theirs.text),
            "steps": tuple(theirs.steps.splitlines()),
        }
        return Revision(
            memory_id=memory_id,
            other_id=self._ids.get(fields.pop("other")),
            project_id=self.projects.id_if_allowed(fields.pop("project")),
            event_ids=tuple(event_ids[key] for key in fields.pop("events") if key in event_ids),
            **fields,
        )

    def _add_acts(self, memory_id: int, record: MemoryRecord) -> None:
        """Store the acts that this store lacks, and undo those that were undone there."""
        for theirs in record.acts or ():
            if ours := acts.by_uid(self.store, theirs.uid):
                if theirs.undone_at and not ours.undone_at:
                    take_back(self.store, ours, theirs.undone_at)
            elif self.projects.allows(theirs.scope) and (theirs.other is None or theirs.other in self._ids):
                fields: dict[str, Any] = asdict(theirs) | {"text": one_line(theirs.text)}
                act = Act(
                    memory_id=memory_id,
                    project_id=self.projects.id_if_allowed(fields.pop("project")),
                    scope_id=self.projects.id_if_allowed(fields.pop("scope")),
                    other_id=self._ids.get(fields.pop("other")),
                    **fields,
                )
                merge_in(self.store, act)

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
        for revision in filter(self._has_phrase, record.revisions):
            revision.text, revision.cue, revision.steps, revision.key, revision.signature = "", "", "", None, None
        record.original, record.revisions = (
            None,
            [each for each in record.revisions if self.projects.allows(each.project)],
        )
        return not (
            (had_sources and not record.sources)
            or all(revision.waits for revision in record.revisions[:1])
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

    def _duplicate(self, record: MemoryRecord) -> int | None:
        """This store's memory of the same lesson: one that says the same, or was mined from the same events."""
        if record.status == "merged":
            return None
        project_id = self.projects.id_if_allowed(record.project)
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
            ours = memories.get(self.store, memory_id, False)
            is_alike = (ours.scribe == "model") == (record.revisions[-1].author == "model") and ours.status != "merged"
            if is_alike and memory_id not in self._taken and 2 * shared > min(len(ours.sources), len(record.sources)):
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
