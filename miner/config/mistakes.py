"""Turns msgspec's validation errors into messages for the person who edits config.toml."""

import re
from difflib import get_close_matches
from typing import Any

from msgspec import ValidationError, inspect


def describe_mistake(error: ValidationError, table: dict[str, Any], schema: type) -> str:
    """Name the wrong key or value in `table`, and say what belongs there."""
    message, _, location = str(error).partition(" - at `$")
    keys = re.findall(r"\.(\w+)", location)
    root = expected = inspect.type_info(schema)
    value: Any = table
    for key in keys:
        expected, value = _fields(expected)[key], value[key]
    if "unknown field" in message:
        unknown = next(key for key in value if key not in _fields(expected))
        return f'unknown key "{".".join([*keys, unknown])}". {_hint(unknown, expected, root)}'
    if isinstance(expected, inspect.StructType) and isinstance(value, dict):
        return message  # from a section's own __post_init__
    name = ".".join(keys)
    return f'"{name}" is {value!r:.60}, but must be {_wanted(expected, name)}.'


def _fields(section: inspect.Type) -> dict[str, inspect.Type]:
    return {field.name: field.type for field in section.fields} if isinstance(section, inspect.StructType) else {}


def _hint(key: str, section: inspect.Type, root: inspect.Type) -> str:
    known = list(_fields(section))
    if close := get_close_matches(key.lower(), known, n=1, cutoff=0.75):
        return f'Did you mean "{close[0]}"?'
    for name, other in _fields(root).items():
        if key in _fields(other):
            return f"It belongs under [{name}]."
    return f"The keys here are: {', '.join(known)}."


def _wanted(expected: inspect.Type, name: str) -> str:
    match expected:
        case inspect.LiteralType(values=choices):
            return "one of " + ", ".join(f'"{choice}"' for choice in choices)
        case inspect.BoolType():
            return "true or false, without quotes"
        case inspect.StrType():
            return "a string in quotes"
        case inspect.IntType(ge=least):
            return f"a whole number from {least} up"
        case inspect.FloatType(le=1):
            return "a number from 0 to 1"
        case inspect.FloatType():
            return "a number from 0 up"
        case inspect.VarTupleType():
            return 'a list of strings, such as ["one", "two"]'
        case inspect.StructType():
            return f"a table, written [{name}]"
        case _:
            return 'a duration above zero and up to a year, such as "15m" or "5s"'
