"""Finds the lines of the instruction files that were broken anyway, and those that a later correction contradicts."""

import os
import time
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from miner.language import grammar
from miner.language.clauses import own_words, sentences
from miner.language.compare import compare, rivals
from miner.model import Memory
from miner.recall import instruction_files
from miner.recall.instructions import Lines
from miner.store import projects, report
from miner.store.connection import Store
from miner.store.report import Occurrence
from miner.system import git
from miner.text.normalize import clipped, one_line
from miner.text.terms import stems

# A longer message is a brief for a task, whose sentences correct nothing.
LONGEST_CORRECTION = 600
# With fewer telling words than this, a sentence fits some line by chance.
FEWEST_WORDS = 2
LONGEST_QUOTE = 300
# A line is looked for in the file's history by its start, which survives a rewording of the rest.
SEARCHED_START = 40


class Saying(NamedTuple):
    """A lesson or a sentence of the person's, with the time of each event in which it came up."""

    text: str
    times: dict[int, str]
    is_rule: bool
    memory_id: int | None = None


def findings(
    store: Store, project_id: int | None, current: list[Memory], came_up: Mapping[int, list[Occurrence]]
) -> list[dict[str, Any]]:
    """One for each such line, the most often corrected first. Only what was said after it was written counts."""
    found: dict[tuple[str, str, str], dict[str, Any]] = {}
    written = cache(_written)
    for project in [project_id] if project_id else [each.id for each in projects.every(store)]:
        files = list(instruction_files.texts(store, project))
        sayings = list(_sayings(store, project, current, came_up)) if files else []
        for checkout, name, text in files:
            lines = Lines(text)
            for saying, kind, line in ((each, *about) for each in sayings if (about := _about(lines, each))):
                if later := {event: at for event, at in saying.times.items() if at > written(checkout, name, line)}:
                    entry = found.setdefault(
                        (checkout, kind, line),
                        {"kind": kind, "project": projects.name_of(store, project), "file": name, "times": {}}
                        | {"line": clipped(one_line(line), LONGEST_QUOTE), "memory_id": saying.memory_id}
                        | {"said": clipped(one_line(saying.text), LONGEST_QUOTE)},
                    )
                    entry["times"] |= later
    for entry in found.values():
        times = entry.pop("times")
        entry |= {"occurrences": len(times), "last_seen": max(times.values())}
    return sorted(found.values(), key=lambda entry: -entry["occurrences"])


def _sayings(
    store: Store, project_id: int, current: list[Memory], came_up: Mapping[int, list[Occurrence]]
) -> Iterator[Saying]:
    corrections = report.corrections(store, project_id)
    here = {span.name for span in report.sessions(store, project_id)}
    for memory in current:
        if memory.project_id in (None, project_id) and memory.kind == "rule":
            times = {each.event_id: each.at for each in came_up.get(memory.id, []) if each.session in here}
            is_rule = memory.told or memory.scribe == "model" or grammar.commands(memory.summary)
            yield Saying(memory.summary, times, is_rule, memory.id)
    for event_id, at, text in corrections:
        if len(own := own_words(text)) <= LONGEST_CORRECTION:
            for sentence in sentences(own):
                if len(stems(sentence)) >= FEWEST_WORDS:
                    yield Saying(sentence, {event_id: at}, is_rule=False)


def _about(lines: Lines, saying: Saying) -> tuple[str, str] | None:
    """Whether it shows a line as `broken` or `contradicted`, with that line.

    Only a rule can contradict one. A complaint such as "you used npm again" reads like the opposite of its rule.
    """
    if not saying.times:
        return None
    if line := lines.saying(saying.text):
        return "broken", line
    if saying.is_rule:
        for line, _ in (near for text in (saying.text, *rivals(saying.text)) for near in lines.near(text)):
            comparison = compare(line, saying.text)
            if comparison.relation == "opposite" or (comparison.relation == "unsure" and not comparison.vague):
                return "contradicted", line
    return None


def _written(checkout: str, name: str, line: str) -> str:
    """When the line was first committed or, if it never was, when its file last changed."""
    seconds = git.first_written(checkout, name, line[:SEARCHED_START]) or os.path.getmtime(f"{checkout}/{name}")
    return time.strftime("%FT%T", time.gmtime(seconds))
