"""Reads each person's transcripts with miner's own reader, and ties their labels to the events."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from miner.config.settings import Config
from miner.model import Session
from miner.store import events
from miner.store.connection import Store
from miner.store.opening import open_store
from miner.transcripts.ingest import ingest


@dataclass(frozen=True)
class Lesson:
    text: str
    keep: bool
    recovery: bool
    events: frozenset[int]


@dataclass(frozen=True)
class Person:
    """`labelled` holds the prompts and failures that the labels cover."""

    name: str
    store: Store
    sessions: list[Session]
    labelled: frozenset[int]
    triggers: dict[str, frozenset[int]]
    lessons: list[Lesson]


def load(transcripts: Path, labels: Path, work: Path) -> list[Person]:
    """A person for each label file. Their stores stay in `work`, which makes a second run quick."""
    return [_person(transcripts / file.stem, file, work) for file in sorted(labels.glob("*.json"))]


def _person(folder: Path, label_file: Path, work: Path) -> Person:
    store = open_store(work / folder.name / "miner.db")
    ingest(store, Config(), [str(folder)])
    ids, labels = _event_ids(store), json.loads(label_file.read_text())

    def found(names: list[str]) -> frozenset[int]:
        return frozenset(event_id for name in names for event_id in ids.get(name, ()))

    labels["reaction"] = labels["praise"] + labels["frustration"]
    return Person(
        name=folder.name,
        store=store,
        sessions=[events.load_session(store, row[0]) for row in store.execute("SELECT id FROM sessions").fetchall()],
        labelled=found(list(ids)),
        triggers={kind: found(labels[kind]) for kind in ("correction", "recovery", "reaction")},
        lessons=[
            Lesson(lesson["text"], lesson["tier"] == "keep", lesson["kind"] == "recovery", found(lesson["events"]))
            for lesson in labels["lessons"]
        ],
    )


def _event_ids(store: Store) -> dict[str, list[int]]:
    """A label names an event by its line's uuid, or else by its timestamp."""
    wanted: dict[str, dict[int, int]] = defaultdict(dict)
    for event_id, path, line in store.execute(
        """SELECT id, path, line FROM events JOIN places ON event_id = id
           WHERE outcome IN ('failed', 'hidden') OR (kind = 'prompt' AND via NOT IN ('answer', 'comment'))"""
    ):
        wanted[path][line] = event_id
    ids = defaultdict(list)
    for path, lines in wanted.items():
        with open(path, "rb") as file:
            for number, text in enumerate(file, 1):
                if number in lines:
                    record = json.loads(text.decode(errors="replace"))
                    ids[record.get("uuid") or record["timestamp"]].append(lines[number])
    return ids
