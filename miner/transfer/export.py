"""Writes the memories as JSONL."""

import msgspec

from miner.store import transfer
from miner.store.connection import Store, snapshot
from miner.transfer import records
from miner.transfer.records import Header, MemoryRecord, NoteRecord, ProjectRecord


def export(store: Store, project: str | None = None) -> str:
    """Every memory, forgotten ones too, or only those of the project with this name."""
    with snapshot(store):
        memories = msgspec.convert(list(transfer.memory_rows(store)), list[MemoryRecord], strict=False)
        notes = msgspec.convert(transfer.note_rows(store), list[NoteRecord])
        projects = msgspec.convert(transfer.project_rows(store), list[ProjectRecord])
    if project is not None:
        memories = [memory for memory in memories if memory.project == project]
        notes = [note for note in notes if note.project == project]
    named = {note.project for note in notes} | {memory.project for memory in memories}
    named |= {source.project for memory in memories for source in memory.sources}
    named |= {recall.project for memory in memories for recall in memory.recalls}
    named |= {name for memory in memories for act in memory.acts or () for name in (act.project, act.scope)}
    named |= {revision.project for memory in memories for revision in memory.revisions}
    used = [each for each in projects if each.project in named]
    return records.write([Header(records.FORMAT), *used, *memories, *notes])
