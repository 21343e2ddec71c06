"""Puts any model's vectors on the common scale, so that one set of thresholds serves every model.

The common scale is that of the default model, all-MiniLM-L6-v2: the dot product of two vectors is about 0.1 for
unrelated sentences, seldom above 0.4 unless they share a topic, and above 0.7 for a paraphrase.

Other models can score even unrelated sentences at 0.8, because all their vectors share one large component. It is
estimated as the mean of a few unrelated sentences, and subtracted.
"""

from collections.abc import Sequence

import numpy as np

from miner.embedding.protocol import Embedder, Vectors

UNRELATED = (
    "Add a search box to the page.",
    "Why is the query slow?",
    "Never push to the main branch.",
    "Write the summary in plain words.",
    "The invoice total is wrong.",
    "Plot the results of the experiment.",
    "Restart the container.",
    "Ask before you delete anything.",
    "ok, go ahead with the second option",
    "can you explain how the login flow works?",
    '`make build` fails with "No such file or directory"; run it from the root folder.',
    "Use tabs for indentation in this project, not spaces.",
    "the button is still not centered on mobile, please look at the screenshot again",
    "Maria reviews all changes to the billing service.",
    "I think we should split this class and write tests for each part first",
    "Dates are stored in UTC and shown in the user's time zone.",
)


class Rescaled:
    """An embedder whose model has a scale of its own."""

    def __init__(self, raw: Embedder) -> None:
        self.name, self._raw = raw.name, raw
        self._shared = raw.embed(UNRELATED).mean(axis=0)

    def embed(self, texts: Sequence[str]) -> Vectors:
        rows = self._raw.embed(texts) - self._shared
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)
