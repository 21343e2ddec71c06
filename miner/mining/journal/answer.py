"""The schema of the language model's answer, and its parser."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, Self, get_args

import msgspec

from miner.guards import for_model
from miner.guards.for_model import ProposedGuard
from miner.model import LessonKind, Moment

State = Literal["keep", "watch", "retired"]
# No answer within the limit on tokens is longer, and none has more places where JSON may start.
LONGEST, MOST_STARTS = 400_000, 500
THINKING = re.compile(r"(?s)\A.*</(?:think|thinking|reasoning)>")


class Change(msgspec.Struct):
    """A new entry, or with `id`, the fields of an existing one that change. prompt.py explains each field."""

    id: int | None = None
    text: str | None = None
    state: State | None = None
    confidence: float | None = None
    events: list[int] | None = None
    kind: str | None = None
    asks: list[str] | None = None
    steps: list[str] | None = None
    moment: str | None = None
    people: list[str] | None = None
    files: list[str] | None = None
    tools: list[str] | None = None
    absorbs: list[int] | None = None
    replaces: int | None = None
    split_from: int | None = None
    destructive: bool | None = None
    guard: ProposedGuard | None = None

    def without_words(self) -> Self:
        return msgspec.structs.replace(self, text=None, steps=None, asks=None)


def _object(required: list[str], **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _list(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


def _one_of(choices: Any) -> dict[str, Any]:
    return {"type": "string", "enum": list(get_args(choices))}


_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
# For APIs that enforce a schema. They make the model write the keys in this order, so it is the prompt's.
_CHANGE = _object(
    ["events"],
    id=_NUMBER,
    text=_TEXT,
    state=_one_of(State),
    confidence={"type": "number"},
    events=_list(_NUMBER),
    kind=_one_of(LessonKind),
    **dict.fromkeys(("asks", "steps"), _list(_TEXT)),
    moment=_one_of(Moment),
    **dict.fromkeys(("people", "files", "tools"), _list(_TEXT)),
    absorbs=_list(_NUMBER),
    **dict.fromkeys(("replaces", "split_from"), _NUMBER),
    destructive={"type": "boolean"},
    guard=for_model.SCHEMA,
)
SCHEMA = _object(["entries"], entries=_list(_CHANGE))
FIELDS = {field.name: field.type for field in msgspec.structs.fields(Change)}
LISTS = [name for name, schema in _CHANGE["properties"].items() if schema["type"] == "array"]
# An entry with a bad value for one of these is dropped, since leaving the value out would change what it does.
ESSENTIAL = ("text", "state", "destructive")


def parse(answer: str) -> list[Change]:
    """Return the usable changes, whatever stands around the JSON. Raises ValueError if the answer has none of use."""
    if len(answer) > LONGEST:
        raise ValueError(f"the reply is longer than {LONGEST:,} characters")
    found = list(_entry_lists(THINKING.sub("", answer)))
    if not found:
        raise ValueError('the reply holds no JSON object with "entries"')
    # A model may show the empty form, or a draft, before or after its answer.
    entries = next((each for each in reversed(found) if each and any(map(_change, each))), found[-1])
    changes = list(filter(None, map(_change, entries)))
    if entries and not changes:
        raise ValueError("none of the reply's entries is in the schema")
    return changes


def _entry_lists(text: str) -> Iterator[list[Any]]:
    decoder, end = json.JSONDecoder(strict=False), 0
    for start, _ in zip(re.finditer(r'\{\s*"|\[\s*\{|\A\s*(?:```\w*\s*)?\[', text), range(MOST_STARTS), strict=False):
        position = start.end() - 1 if start[0].endswith("[") else start.start()
        if position < end:
            continue
        with suppress(ValueError, RecursionError):
            value, end = decoder.raw_decode(text, position)
            if isinstance(entries := value.get("entries") if isinstance(value, dict) else value, list):
                yield entries


def _change(entry: object) -> Change | None:
    if not isinstance(entry, dict) or not entry.keys() & {"id", "text"}:
        return None
    values = {}
    for name in entry.keys() & FIELDS.keys():
        value = entry[name]
        if name in LISTS and isinstance(value, int | str):
            value = [value]
        if name in ("state", "kind", "moment") and isinstance(value, str):
            value = value.strip().lower() or None
        if name in ("events", "absorbs") and isinstance(value, list):
            value = [each for each in value if str(each).isdecimal() and len(str(each)) < 18]
        try:
            values[name] = msgspec.convert(value, FIELDS[name], strict=False)
        except (msgspec.ValidationError, UnicodeError):
            if name in ESSENTIAL:
                return None
    if (confidence := values.get("confidence")) is not None and not 0 <= confidence <= 1:
        del values["confidence"]
    return Change(**values)
