"""The numbers that a candidate carries to the judge, packed so that regrouping needs no event."""

import struct
from collections.abc import Mapping, Sequence

import numpy as np

from miner.language.cues import AGENT, PERSON
from miner.mining.analysis import PURPOSES
from miner.mining.learned.models import Floats
from miner.model import Candidate

STATEMENT = (
    *("lesson", "correction", "corrects", "reacts", "outright", "lasts", "plain", "everywhere", "promising", "answers"),
    *PURPOSES,
    *(f"log {purpose}" for purpose in PURPOSES),
    *("opens session", "sentences", "terms", "question", "stands alone", "commands", "particular", "foreign"),
    *("after edits", "edits", "noted", "rejection"),
    *PERSON,
    *AGENT,
)
FAILURE = (
    *("lesson", "recovery", "recovers", "advised", "proven", "shell", "acts", "script", "blames a word"),
    *("never started", "surroundings", "instead", "first", "other", "edited", "retried"),
)


OFFSETS = {
    is_failure: {name: 2 * place for place, name in enumerate(names)}
    for is_failure, names in ((False, STATEMENT), (True, FAILURE))
}


def packed(names: Sequence[str], values: Mapping[str, float]) -> bytes:
    """A name that `values` lacks counts as 0."""
    return np.array([values.get(name, 0) for name in names], "<f2").tobytes()


def table(candidates: Sequence[Candidate]) -> Floats:
    """A row for each candidate. They must all be statements, or all failures."""
    flat = np.frombuffer(b"".join(candidate.features for candidate in candidates), "<f2")
    return flat.reshape(len(candidates), -1).astype(np.float64)


def value(candidate: Candidate, name: str) -> float:
    number: float = struct.unpack_from("<e", candidate.features, OFFSETS[bool(candidate.topic)][name])[0]
    return number
