"""Finds the lines of the instruction files that were broken anyway, and those that a later correction contradicts."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from miner.language import grammar, lexicon
from miner.language.clauses import own_words, sentences
from miner.language.compare import compare, rivals, ruled_out
from miner.model import Memory
from miner.recall import instruction_files
from miner.recall.instructions import Lines
from miner.store import projects, report
from miner.store.connection import Store
from miner.store.report import Occurrence
from miner.system import git
from miner.text.normalize import clipped, one_line
from miner.text.terms import stem, stems, words

# A longer message is a brief for a task, whose sentences correct nothing.
LONGEST_CORRECTION = 600
# A complaint is about a line that has this share of its telling words, and at least this many.
MOST_WORDS, FEWEST_WORDS = 0.6, 2
OMISSION = r"\b(?:forg[oe]t\w*|skip\w*|miss(?:ed|ing)|left out|without|not|never|\w+n't)\b"
BLAME = rf"{OMISSION}|\b(?:used|still|told|said)\b"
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
            is_rule = memory.told or memory.scribe == "model" or _forbids(memory.summary)
            yield Saying(memory.summary, times, is_rule, memory.id)
    for event_id, at, text in corrections:
        if len(own := own_words(text)) <= LONGEST_CORRECTION:
            for sentence in sentences(own):
                yield Saying(sentence, {event_id: at}, is_rule=False)


def _forbids(text: str) -> bool:
    """A suggestion that only asks for something may be a request for one task, and contradicts no line."""
    return grammar.commands(text) and bool(ruled_out(text)) and not lexicon.has("one occasion", text)


def _about(lines: Lines, saying: Saying) -> tuple[str, str] | None:
    """Whether it shows a line as `broken` or `contradicted`, with that line."""
    if not saying.times:
        return None
    text, subject = saying.text, " ".join(words(re.sub(BLAME, "", lexicon.lowered(saying.text))))
    is_complaint = lexicon.has("faults the agent", text) or lexicon.has("blames", text)
    probes = (subject, *rivals(text))
    # A line that ends with a colon only introduces others.
    for line, share in (near for probe in probes for near in lines.near(probe) if not near[0].endswith(":")):
        if is_complaint and share >= MOST_WORDS and _shows_a_breach(text, subject, line):
            return "broken", line
        if _restates(text, line) or (saying.is_rule and line == lines.saying(text)):
            return "broken", line
        if saying.is_rule and not is_complaint and _contradicts(text, line):
            return "contradicted", line
    return None


def _shows_a_breach(complaint: str, subject: str, line: str) -> bool:
    """Whether the agent is blamed for doing what the line forbids, or for leaving out what it asks for."""
    shared, forbidden = stems(subject) & stems(line), ruled_out(line)
    if re.search(OMISSION, lexicon.lowered(complaint)):
        return len(shared - forbidden) >= FEWEST_WORDS
    return bool(shared) and shared <= forbidden and 2 * len(shared) >= len(forbidden)


def _restates(text: str, line: str) -> bool:
    """Whether both say the same, or forbid the same."""
    ours, theirs = ruled_out(text), ruled_out(line)
    shared = stems(text) & stems(line)
    forbid_alike = bool(ours & theirs) and ours <= stems(line) and 2 * len(shared) >= max(len(theirs), len(stems(text)))
    return forbid_alike or compare(line, text).relation == "same"


def _contradicts(rule: str, line: str) -> bool:
    comparison = compare(line, rule)
    if comparison.relation == "opposite" or (comparison.relation == "unsure" and not comparison.vague):
        return True
    chosen = {stem(tool) for tool in re.findall(r"\buse `?(\w+)", line.lower()) if rivals(tool)}
    return bool((chosen - ruled_out(line)) & ruled_out(rule))


def _written(checkout: str, name: str, line: str) -> str:
    """When the line was first committed or, if it never was, when its file last changed."""
    seconds = git.first_written(checkout, name, line[:SEARCHED_START]) or os.path.getmtime(f"{checkout}/{name}")
    return time.strftime("%FT%T", time.gmtime(seconds))
