"""Turns memories, events and acts into the JSON that the commands, MCP and the HTTP API give."""

from typing import Any

from miner.model import Event, Memory
from miner.store import lessons, memories, projects
from miner.store.acts import Act
from miner.store.connection import Store
from miner.text.guess import masked_strictly

FIELDS = """
id summary trigger confidence status origin project votes sessions pinned confirmed key superseded_by first_seen
last_seen held_because told withheld withheld_because kind steps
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


def act_as_json(store: Store, act: Act) -> dict[str, Any]:
    """`summary` is the words that the act wrote or went back to, or else the memory's present ones."""
    return {name: getattr(act, name) for name in ("id", "memory_id", "kind", "at", "origin", "undone_at")} | {
        "project": projects.name_of(store, act.project_id) if act.project_id else None,
        "description": _describe(store, act),
        "summary": _words(store, act) or memories.get(store, act.memory_id, False).summary,
    }


def _words(store: Store, act: Act) -> str:
    if act.kind in ("revert", "settle"):
        revisions = lessons.of(store, [act.memory_id]).get(act.memory_id, ())
        return masked_strictly(next((each.text for each in revisions if each.uid == act.revision_uid), ""))
    return act.text if act.kind in ("add", "edit") else ""


def _describe(store: Store, act: Act) -> str:
    direction = "up" if act.vote > 0 else "down"
    return {
        "add": "added",
        "edit": "edited",
        "confirm": "kept",
        "pin": "pinned",
        "unpin": "unpinned",
        "forget": "forgot",
        "vote": f"voted {direction}" if act.origin == "user" else f"an agent voted {direction}",
        "scope": f"moved to {projects.name_of(store, act.scope_id)}" if act.scope_id else "made global",
        "replace": f"replaced by m:{act.other_id}",
        "keep_both": f"kept beside m:{act.other_id}",
        "guard_on": "switched the guard on",
        "guard_off": "switched the guard off",
        "revert": "went back to an earlier wording",
        "settle": "settled a proposed change",
        "recall_vote": f"voted recall {act.recall_id} {direction}",
    }[act.kind]
