"""Logistic regressions over hashed n-grams and over named numbers, and the files that hold their weights."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from miner.mining.learned import PARAMETERS
from miner.mining.learned.ngrams import Bag, flattened

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class TextModel:
    """A row of `weights` for each of the sorted `hashes`, then one for the bias; a column for each class."""

    hashes: Bag
    weights: NDArray[np.float16]

    def logits(self, examples: Sequence[Sequence[Bag]]) -> Floats:
        rows, hashes, values = flattened(examples)
        places = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        values = values * (self.hashes[places] == hashes)
        sums = [np.bincount(rows, column * values, len(examples)) for column in self.weights.take(places, 0).T]
        return np.asarray(np.stack(sums, axis=1) + self.weights[-1], np.float64)

    def probabilities(self, examples: Sequence[Sequence[Bag]]) -> list[float]:
        """For a model with one class."""
        return [sigmoid(logit) for logit in self.logits(examples)[:, 0]]

    def shares(self, examples: Sequence[Sequence[Bag]]) -> Floats:
        """For a model with several classes: a row of probabilities for each example."""
        odds = np.exp(self.logits(examples))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Detectors:
    """The models that read one event at a time."""

    correction: TextModel
    recovery: TextModel
    statement: TextModel
    purpose: TextModel


@cache
def load(name: str, folder: Path = PARAMETERS) -> TextModel:
    return TextModel(**np.load(folder / f"{name}.npz", allow_pickle=False))


def detectors(folder: Path = PARAMETERS) -> Detectors:
    return Detectors(**{name: load(name, folder) for name in Detectors.__annotations__})


@cache
def judge() -> dict[str, float]:
    """The weight of each of a group's features in the log-odds that it is a lesson. `bias` is always 1."""
    return dict(json.loads((PARAMETERS / "judge.json").read_text()))


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -30)))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))
