"""The examples that each detector learns from."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from miner.embedding.protocol import Vectors
from miner.language.clauses import clauses
from miner.language.words import terms
from miner.mining.analysis import PURPOSES, sentence_features, setting
from miner.mining.attempts import attempts
from miner.mining.learned.ngrams import Bag, named
from miner.mining.triggers import correction, recovery
from miner.mining.turns import turns
from training.corpus import Lesson, Person

Embed = Callable[[Sequence[str]], Vectors]

SENTENCES = Path(__file__).with_name("sentences")
WRITTEN = ""  # stands for the person of an example that was written for training
# Beyond this many occurrences, a lesson's examples weigh less, so that one habit of one person cannot dominate.
USUAL_OCCURRENCES = 6


@dataclass(frozen=True)
class Example:
    person: str
    features: list[Bag]
    label: int
    weight: float = 1.0


def collect(people: list[Person], embed: Embed) -> dict[str, list[Example]]:
    """The examples under the name of their model."""
    examples = defaultdict(list)
    for label, purpose in enumerate(PURPOSES):
        for features in map(sentence_features, written(purpose)):
            examples["purpose"].append(Example(WRITTEN, features, label))
            # The extra feature absorbs how much more often a written sentence is a lesson than a real one.
            marked = [*features, named("setting", ["written"])]
            examples["statement"].append(Example(WRITTEN, marked, purpose in ("rule", "habit"), 1.5))
    for person in people:
        for model, example in (*_prompts(person, embed), *_failures(person)):
            examples[model].append(example)
    return examples


def written(purpose: str) -> list[str]:
    return (SENTENCES / f"{purpose}.txt").read_text().splitlines()


def _failures(person: Person) -> Iterator[tuple[str, Example]]:
    sizes = {event_id: len(lesson.events) for lesson in person.lessons for event_id in lesson.events}
    for attempt in (attempt for session in person.sessions for attempt in attempts(session.events)):
        features, event_id = recovery.features(attempt), attempt.failure.id
        weight = _weight(sizes.get(event_id, 1))
        yield "recovery", Example(person.name, features, event_id in person.triggers["recovery"], weight)


def _prompts(person: Person, embed: Embed) -> Iterator[tuple[str, Example]]:
    asked = [turn for session in person.sessions for turn in turns(session.events) if turn.prompt.id in person.labelled]
    sentences = {turn.prompt.id: clauses(turn.own) for turn in asked}
    teaching = {place: len(lesson.events) for lesson in person.lessons for place in _places(lesson, sentences, embed)}
    copies = Counter(sentence.lower() for said in sentences.values() for sentence in said)
    for turn in asked:
        event_id = turn.prompt.id
        yield "correction", Example(person.name, correction.features(turn), event_id in person.triggers["correction"])
        for place, sentence in enumerate(sentences[event_id]):
            size, alone = teaching.get((event_id, place)), sentence_features(sentence)
            weight = (1.5 * _weight(size) if size else 1) / copies[sentence.lower()] ** 0.5
            features = [*alone, setting(turn, place, len(sentences[event_id]))]
            yield "statement", Example(person.name, features, bool(size), weight)


def _places(lesson: Lesson, sentences: dict[int, list[str]], embed: Embed) -> Iterator[tuple[int, int]]:
    """Labels name whole prompts. In each, the sentences nearest to the lesson are taken to carry it."""
    prompts = {event_id: sentences[event_id] for event_id in sorted(lesson.events) if sentences.get(event_id)}
    if not prompts:
        return
    subject, [meaning] = set(terms(lesson.text)), embed([lesson.text])
    vectors = {event_id: embed(said) for event_id, said in prompts.items()}
    bonus = {
        event_id: np.array([0.08 * min(3, len(subject.intersection(terms(sentence)))) for sentence in said])
        for event_id, said in prompts.items()
    }
    nearest = [rows[np.argmax(rows @ meaning + bonus[event_id])] for event_id, rows in vectors.items()]
    centre = np.mean(nearest, axis=0) + meaning
    for event_id, rows in vectors.items():
        scores = rows @ centre / np.linalg.norm(centre) + bonus[event_id]
        yield from ((event_id, int(place)) for place in np.flatnonzero(scores >= scores.max() - 0.07))


def _weight(occurrences: int) -> float:
    return float(min(1, (USUAL_OCCURRENCES / occurrences) ** 0.7))
