"""The schema of the language model's answer, and its parser."""

from typing import Any, get_args

import msgspec

from miner.model import Moment
from miner.store.guards import GuardKind

STATES = ("keep", "watch", "retired")


class ProposedGuard(msgspec.Struct):
    kind: str = ""
    patterns: list[str] = []
    step: str | None = None


class Change(msgspec.Struct):
    """A new entry, or with `id`, the fields of an existing one that change. prompt.py explains each field."""

    id: int | None = None
    text: str | None = None
    state: str | None = None
    kind: str | None = None
    moment: str | None = None
    confidence: float | None = None
    events: list[int] | None = None
    absorbs: list[int] | None = None
    replaces: int | None = None
    split_from: int | None = None
    people: list[str] | None = None
    files: list[str] | None = None
    tools: list[str] | None = None
    destructive: bool | None = None
    guard: ProposedGuard | None = None


class Reply(msgspec.Struct):
    entries: list[Change]


def _object(required: list[str], **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _list(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


def _one_of(*choices: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}


_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
# For APIs that enforce a schema. They allow neither the nulls nor the unknown fields that `parse` accepts.
_CHANGE = _object(
    ["events"],
    **dict.fromkeys(("id", "replaces", "split_from"), _NUMBER),
    **dict.fromkeys(("events", "absorbs"), _list(_NUMBER)),
    **dict.fromkeys(("people", "files", "tools"), _list(_TEXT)),
    text=_TEXT,
    state=_one_of(*STATES),
    kind=_one_of("rule", "fix"),
    moment=_one_of(*get_args(Moment)),
    confidence={"type": "number"},
    destructive={"type": "boolean"},
    guard=_object(["kind", "patterns"], kind=_one_of(*get_args(GuardKind)), patterns=_list(_TEXT), step=_TEXT),
)
SCHEMA = _object(["entries"], entries=_list(_CHANGE))


def parse(answer: str) -> list[Change]:
    """Return the changes in the answer, ignoring any text around its JSON. Raises ValueError if it is malformed."""
    text = answer.rpartition("</think>")[2]
    try:
        changes = msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1], type=Reply, strict=False).entries
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"the reply is not in the schema: {error}") from None
    for change in changes:
        change.state, change.kind, change.moment = (w and w.lower() for w in (change.state, change.kind, change.moment))
        if change.state not in (*STATES, None):
            raise ValueError("the reply is not in the schema: it names an unknown state")
    return changes
