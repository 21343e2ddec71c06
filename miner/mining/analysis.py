"""One session, split into the parts that the triggers and the offline scribe both read."""

from dataclasses import dataclass

from miner.language.clauses import clauses
from miner.language.cues import person_cues
from miner.mining.attempts import Attempt, attempts
from miner.mining.learned.models import Detectors
from miner.mining.learned.ngrams import Bag, character_grams, named, scale, word_grams
from miner.mining.turns import Turn, turns
from miner.model import Session

PURPOSES = ("rule", "habit", "routine", "task")


@dataclass(frozen=True)
class Statement:
    """One request or remark. `lesson` is the log-odds that it is part of one; `purpose` has a share for each kind."""

    text: str
    lesson: float
    purpose: dict[str, float]


@dataclass(frozen=True)
class Analysis:
    """`statements` holds each prompt's statements under its event id."""

    models: Detectors
    turns: list[Turn]
    attempts: list[Attempt]
    statements: dict[int, list[Statement]]


def analyse(session: Session, models: Detectors) -> Analysis:
    prompts = [] if session.scripted else turns(session.events)
    return Analysis(models, prompts, attempts(session.events), _statements(prompts, models))


def sentence_features(sentence: str) -> list[Bag]:
    """What the purpose model reads: the sentence alone."""
    return [word_grams("w", sentence), character_grams("c", sentence[:200]), named("cue", person_cues(sentence))]


def setting(turn: Turn, place: int, count: int) -> Bag:
    """What the statement model reads besides: where the sentence stands, and how the agent took it."""
    shape = [f"of {scale(count)}", f"at {min(place, 2)}", f"last {place == count - 1}", f"first {not turn.previous}"]
    return named("setting", [*shape, *turn.reply_cues, turn.prompt.via, f"length {scale(len(turn.prompt.text))}"])


def _statements(prompts: list[Turn], models: Detectors) -> dict[int, list[Statement]]:
    texts, alone, placed = list[tuple[int, str]](), [], []
    for turn in prompts:
        for place, text in enumerate(own := clauses(turn.own)):
            texts.append((turn.prompt.id, text))
            alone.append(sentence_features(text))
            placed.append([*alone[-1], setting(turn, place, len(own))])
    lessons, purposes = models.statement.logits(placed)[:, 0].tolist(), models.purpose.shares(alone).tolist()
    found: dict[int, list[Statement]] = {turn.prompt.id: [] for turn in prompts}
    for (event_id, text), lesson, shares in zip(texts, lessons, purposes, strict=True):
        found[event_id].append(Statement(text, lesson, dict(zip(PURPOSES, shares, strict=True))))
    return found
