"""A memory as the JSON that every surface prints."""

from typing import Any

from miner.model import Memory

FIELDS = [
    "id",
    "summary",
    "trigger",
    "confidence",
    "status",
    "origin",
    "project",
    "votes",
    "sessions",
    "pinned",
    "confirmed",
    "key",
    "superseded_by",
    "first_seen",
    "last_seen",
]
SOURCE_FIELDS = ("path", "line", "session_id", "timestamp", "chunk")


def as_json(memory: Memory) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in FIELDS} | {
        "entities": [{"kind": entity.kind, "name": entity.name} for entity in memory.entities],
        "sources": [{name: getattr(source, name) for name in SOURCE_FIELDS} for source in memory.sources],
    }
