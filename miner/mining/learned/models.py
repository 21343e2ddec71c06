"""Logistic regressions over hashed n-grams and over named numbers, and the files that hold their weights."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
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

    @cached_property
    def _columns(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(self.weights.T, np.float32)

    def logits(self, examples: Sequence[Sequence[Bag]]) -> Floats:
        rows, hashes, values = flattened(examples)
        places = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        values = values * (self.hashes[places] == hashes)
        sums = [np.bincount(rows, column[places] * values, len(examples)) for column in self._columns]
        return np.asarray(np.stack(sums, axis=1) + self.weights[-1], np.float64)

    def probabilities(self, examples: Sequence[Sequence[Bag]]) -> list[float]:
        """For a model with one class."""
        return [sigmoid(logit) for logit in self.logits(examples)[:, 0]]

    def shares(self, examples: Sequence[Sequence[Bag]]) -> Floats:
        """For a model with several classes: a row of probabilities for each example."""
        odds = np.exp(self.logits(examples))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def save(self, path: Path) -> None:
        np.save(path.with_suffix(".hashes.npy"), self.hashes, allow_pickle=False)
        np.save(path.with_suffix(".weights.npy"), self.weights, allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> TextModel:
        return cls(*(np.load(path.with_suffix(f".{part}.npy"), allow_pickle=False) for part in ("hashes", "weights")))


@dataclass(frozen=True)
class Judge:
    """Each feature has a weight, and the range that it had in training: beyond that, nothing is known."""

    bias: float
    features: Mapping[str, Sequence[float]]

    def probability(self, values: Mapping[str, float]) -> float:
        terms = (weight * min(max(values[name], low), high) for name, (weight, low, high) in self.features.items())
        return sigmoid(self.bias + sum(terms))


@dataclass(frozen=True)
class Detectors:
    """The models that read one event at a time."""

    correction: TextModel
    recovery: TextModel
    statement: TextModel
    purpose: TextModel
    failure: TextModel

    def save(self, folder: Path) -> None:
        for name, model in vars(self).items():
            model.save(folder / name)


def save_judges(judges: Mapping[str, Judge], folder: Path) -> None:
    lines = json.dumps({name: vars(judge) for name, judge in judges.items()}, indent=1)
    (folder / "judges.json").write_text(lines.replace("\n    ", " ").replace("\n   ]", " ]") + "\n")


@cache
def detectors() -> Detectors:
    return Detectors(**{name: TextModel.load(PARAMETERS / name) for name in Detectors.__annotations__})


@cache
def stance() -> TextModel:
    return TextModel.load(PARAMETERS / "stance")


@cache
def judges() -> dict[str, Judge]:
    return {name: Judge(**fields) for name, fields in json.loads((PARAMETERS / "judges.json").read_text()).items()}


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -30)))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))
