"""Fits the logistic regressions."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from miner.mining.learned.models import Detectors, TextModel
from miner.mining.learned.ngrams import flattened
from training.examples import WRITTEN, Example

# An n-gram counts only if this many people used it, which keeps anyone's names and phrases out of the parameters.
FEWEST_PEOPLE = 3
# For each detector: the inverse strength of regularisation, and whether n-grams are scaled by their odds ratio first.
SETTINGS = {
    "correction": (1.0, True),
    "recovery": (2.0, False),
    "statement": (0.7, False),
    "purpose": (5.0, False),
}
# Confidence has to grow when a lesson comes up again in the very same words. Left alone, the fit gives that credit to
# the number of wordings.
LEAST_WEIGHT_OF_SITTINGS = 0.4


def detectors(examples: Mapping[str, list[Example]], left_out: Collection[str]) -> Detectors:
    return Detectors(
        **{
            name: text_model([example for example in examples[name] if example.person not in left_out], *settings)
            for name, settings in SETTINGS.items()
        }
    )


def text_model(examples: Sequence[Example], strength: float, by_odds: bool, fewest_uses: int = 1) -> TextModel:
    rows, hashes, values = flattened([example.features for example in examples])
    vocabulary, columns = np.unique(hashes, return_inverse=True)
    matrix = sparse.csr_array((values, (rows, columns)), shape=(len(examples), len(vocabulary)))
    people, labels = np.array([e.person for e in examples]), np.array([int(e.label) for e in examples])
    users = sum(
        (matrix[people == name].sum(axis=0) > 0) * (FEWEST_PEOPLE if name == WRITTEN else 1) for name in set(people)
    )
    is_kept = (users >= FEWEST_PEOPLE) & ((matrix > 0).sum(axis=0) >= fewest_uses)
    vocabulary, matrix = vocabulary[is_kept], matrix[:, is_kept]
    scales = _odds_ratios(matrix, labels == 1) if by_odds else np.ones(len(vocabulary))
    model = LogisticRegression(C=strength, max_iter=500, tol=1e-5)
    model.fit(matrix.multiply(scales).tocsr(), labels, [example.weight for example in examples])
    return TextModel(vocabulary, np.vstack([(model.coef_ * scales).T, model.intercept_]).astype(np.float16))


def judge(values: Sequence[Mapping[str, float]], right: Sequence[bool], strength: float) -> dict[str, float]:
    names = sorted({name for row in values for name in row} - {"bias"})
    table = np.array([[row.get(name, 0) for name in names] for row in values], float)
    mean, spread = table.mean(axis=0), table.std(axis=0) + 0.05
    model = LogisticRegression(C=strength, max_iter=500).fit((table - mean) / spread, right)
    weights = model.coef_[0] / spread
    weights[names.index("sittings")] = max(weights[names.index("sittings")], LEAST_WEIGHT_OF_SITTINGS)
    bias = round(float(model.intercept_[0] - weights @ mean), 3)
    return {"bias": bias} | dict(zip(names, np.round(weights, 3).tolist(), strict=True))


def _odds_ratios(matrix: sparse.csr_array, positive: np.ndarray) -> np.ndarray:
    """Return each n-gram's log odds ratio. Scaling by it weakens the regularisation of those that favour one class."""
    rates = [(matrix[side] > 0).sum(axis=0) / side.sum() + 1 / positive.sum() for side in (positive, ~positive)]
    return np.asarray(np.abs(np.log(rates[0] / rates[1])) + 0.3)
