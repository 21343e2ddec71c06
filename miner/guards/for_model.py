"""What a language model is told about guards, and the check of what it proposes."""

from typing import get_args

import msgspec

from miner.guards.check import PLACES
from miner.guards.definition import define
from miner.store.guards import GuardKind, GuardRow
from miner.system.errors import MinerError

MOST_PATTERNS = 8
EXPLANATION = """\
- guard, only if a program can check the whole rule, with no exception such as "unless asked". By kind:
  "command" forbids shell commands, each a program with the words and options that must all be there: \
{"kind":"command","patterns":["git push main","npm"]}. Never a library or a tool.
  "edit" and "read" forbid paths, which may hold *.
  "text" forbids adding literal text to files, commit messages and pull requests: \
{"kind":"text","patterns":["node:fs"],"places":["*.ts"]}. A place is a path, "commit messages" or "pull requests"; \
none means all.
  "tool" forbids tools by name: {"kind":"tool","patterns":["mcp__github__merge_pull_request"]}.
  "step" requires a command to pass before others: {"kind":"step","step":"make lint","patterns":["git commit"]}.
  "finish" requires it before a turn that edited files ends: {"kind":"finish","step":"make lint","patterns":[]}.
  "branches" limits any kind to those checked-out branches. No commits on main is \
{"kind":"command","patterns":["git commit"],"branches":["main"]}, never "git commit main".
"""
_TEXTS = {"type": "array", "items": {"type": "string"}}
SCHEMA = {
    "type": "object",
    "properties": {
        "kind": {"type": "string", "enum": list(get_args(GuardKind))},
        "patterns": _TEXTS,
        "step": {"type": "string"},
        "branches": _TEXTS,
        "places": _TEXTS,
    },
    "required": ["kind", "patterns"],
    "additionalProperties": False,
}


class ProposedGuard(msgspec.Struct):
    kind: str = ""
    patterns: list[str] | None = None
    step: str | None = None
    branches: list[str] | None = None
    places: list[str] | None = None


def accepted(proposed: ProposedGuard | None) -> GuardRow | None:
    """The guard, switched off, or None if `miner guard on` would refuse it."""
    if proposed is None:
        return None
    patterns, branches, places = (
        (each or [])[:MOST_PATTERNS] for each in (proposed.patterns, proposed.branches, proposed.places)
    )
    marks = {words: mark for mark, words in PLACES.items()}
    places = [marks.get(place, place) for place in places]
    try:
        return define(proposed.kind, patterns, proposed.step or "", branches, places)
    except MinerError:
        return None
