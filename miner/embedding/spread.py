"""Puts any model's vectors on the scale for which the grouping thresholds were measured."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from miner.embedding import Embedder, files
from miner.embedding.cache import vectors_for
from miner.store.connection import Store

if TYPE_CHECKING:
    from miner.embedding import Vectors

UNRELATED = (
    "Add a search box to the page.",
    "Why is the query slow?",
    "Never push to the main branch.",
    "Write the summary in plain words.",
    "The invoice total is wrong.",
    "Plot the results of the experiment.",
    "Restart the container.",
    "Ask before you delete anything.",
)


def comparable(store: Store, embedder: Embedder) -> Callable[[Sequence[str]], Vectors]:
    """Some models score even unrelated sentences at 0.8. Taking away what those share brings that to about 0."""
    if embedder.name.endswith(files.MODEL):
        return partial(vectors_for, store, embedder)
    shared = embedder.embed(UNRELATED).mean(axis=0)

    def embed(texts: Sequence[str]) -> Vectors:
        rows = vectors_for(store, embedder, texts) - shared
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)

    return embed
