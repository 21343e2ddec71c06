"""The schema of the language model's answer, and its parser."""

import json
import re
from itertools import islice
from typing import Any, Literal, Self, get_args

import json_repair
import msgspec

from miner.guards import for_model
from miner.guards.for_model import ProposedGuard
from miner.model import LessonKind, Moment

State = Literal["keep", "watch", "retired"]
# No answer within the limit on tokens is longer, and none has more places where JSON may start.
LONGEST, MOST_STARTS = 400_000, 500
# Thinking may lack its opening tag, which some templates supply, or its closing one, if it was cut off.
_TAG = "(?:think|thinking|reasoning)>"
THINKING = re.compile(rf"(?s)\A(?:(?!<{_TAG}).)*</{_TAG}|(?<![^\s}}\]`])<{_TAG}.*?(?:</{_TAG}|\Z)")
OPENING = re.compile(r"""\{\s*["']?entries["']?\s*:\s*\[""")
CLOSING = re.compile(r"\}[\s,]*\][\s,]*\}")
# Repair takes far longer than parsing, so it is tried on no more characters than an answer within the limit has.
LONGEST_TO_REPAIR = 40_000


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
    outward: bool | None = None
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
    **dict.fromkeys(("destructive", "outward"), {"type": "boolean"}),
    guard=for_model.SCHEMA,
)
SCHEMA = _object(["entries"], entries=_list(_CHANGE))
FIELDS = {field.name: field.type for field in msgspec.structs.fields(Change)}
LISTS = [name for name, schema in _CHANGE["properties"].items() if schema["type"] == "array"]
# An entry with a bad value for one of these is dropped, since leaving the value out would change what it does.
ESSENTIAL = ("text", "state", "destructive", "outward")


def parse(answer: str) -> list[Change]:
    """Return the usable changes, whatever stands around the JSON. Raises ValueError if the answer has none of use."""
    if len(answer) > LONGEST:
        raise ValueError(f"the reply is longer than {LONGEST:,} characters")
    found = _entry_lists(THINKING.sub("", answer))
    if not found:
        raise ValueError('the reply holds no JSON object with "entries"')
    # A model may show the empty form, or a draft, before or after its answer.
    usable = [each for each in found if each is None or any(map(_change, each))]
    if (entries := usable[-1] if usable else max(found, key=lambda each: len(each or ()))) is None:
        raise ValueError("the reply's JSON is cut off or broken")
    changes = list(filter(None, map(_change, entries)))
    if entries and not changes:
        raise ValueError("none of the reply's entries is in the schema")
    return changes


def _entry_lists(text: str) -> list[list[Any] | None]:
    """Each list of entries, or None for one that cannot be read. Lists with nothing between them are one."""
    decoder, end, found = json.JSONDecoder(strict=False), 0, list[list[Any] | None]()
    starts = re.finditer(rf'{OPENING.pattern}|\{{\s*"|\[\s*\{{|\A\s*(?:```\w*\s*)?\[(?!\s*\{{)', text)
    for start in islice(starts, MOST_STARTS):
        is_opening = OPENING.fullmatch(start[0])
        position = start.end() - 1 if start[0].endswith("[") and not is_opening else start.start()
        if position < end:
            continue
        follows = not text[end:position].strip(", \n")
        try:
            value, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            if not is_opening:
                continue
            following = OPENING.search(text, start.end())
            end = following.start() if following else len(text)
            if (value := _repaired(text[position:end])) is None:
                found.append(None)
        if isinstance(entries := value.get("entries") if isinstance(value, dict) else value, list):
            if follows and found and found[-1] is not None:
                found[-1] += entries
            else:
                found.append(entries)
    return found


def _repaired(text: str) -> list[Any] | None:
    """The entries of an object that is malformed but closed. Repair would complete one that was cut off."""
    if not (closings := list(CLOSING.finditer(text))) or closings[-1].end() > LONGEST_TO_REPAIR:
        return None
    try:
        value = json_repair.loads(text[: closings[-1].end()], skip_json_loads=True)
    except (ValueError, RecursionError):
        return None
    entries = value.get("entries") if isinstance(value, dict) else None
    return [each for each in entries if _is_whole(each, text)] or None if isinstance(entries, list) else None


def _is_whole(entry: object, source: str) -> bool:
    """Whether repair has left the entry's words as they were written, up to their closing quote."""
    if not isinstance(entry, dict) or not entry.keys() <= FIELDS.keys():
        return False
    text = str(entry.get("text") or "")
    forms = (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
    ending = r"""["']\s*(?:[,}\s]\s*["']?\w+["']?\s*:|,?\s*\})"""
    return not text or (text.count('"') % 2 == 0 and any(re.search(re.escape(each) + ending, source) for each in forms))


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
