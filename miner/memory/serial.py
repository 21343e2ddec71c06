"""A memory as the JSON that every surface prints."""

from typing import Any

from miner.model import Event, Memory

FIELDS = """
id summary trigger confidence status origin project votes sessions pinned confirmed key superseded_by first_seen
last_seen
"""
SOURCE_FIELDS = ("path", "line", "session_id", "timestamp", "chunk")
EVENT_FIELDS = ("kind", "at", "text", "tool", "command", "outcome")


def as_json(memory: Memory) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in FIELDS.split()} | {
        "entities": [{"kind": entity.kind, "name": entity.name} for entity in memory.entities],
        "sources": [{name: getattr(source, name) for name in SOURCE_FIELDS} for source in memory.sources],
    }


def event_as_json(event: Event) -> dict[str, Any]:
    return {name: getattr(event, name) for name in EVENT_FIELDS}
