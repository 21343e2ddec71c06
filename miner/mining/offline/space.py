"""Places statements so that a dot product says how alike two are, in meaning and in wording."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from miner.language.words import terms
from miner.text.terms import in_another_script

Points = NDArray[np.float32]
HalfPoints = NDArray[np.float16]
Embed = Callable[[Sequence[str]], Points]

WORDING_DIMENSIONS = 384
# Embeddings are fetched this many at a time: all at once, they would double the peak memory of a large store.
LOT = 1024
# Measured from 0 to 0.7. Above 0.35, statements about one topic merge although they ask for different things.
MEANING_SHARE = 0.3
# The English model finds all Chinese or Korean sentences alike, so their wording has to carry most of the weight.
FOREIGN_MEANING = 0.55
# Keeps a word's weight sane in a store with only a few statements.
IMAGINED_STATEMENTS = 30
# These count half, so that "update the changelog" and "update the readme" stay two requests.
LIGHT_WORDS = "add change check create file fix give look new put run set take try update work write"
LIGHT_TERMS = frozenset(terms(LIGHT_WORDS))


def place(texts: Sequence[str], subjects: Sequence[Collection[str]], embed: Embed | None) -> HalfPoints:
    """A row of length one for each text: its embedding, if there is one, then its rare terms, hashed."""
    counts = Counter(term for subject in subjects for term in subject)
    weights = {term: math.log((len(texts) + IMAGINED_STATEMENTS) / (count + 2)) for term, count in counts.items()}
    weights |= {term: weights[term] / 2 for term in LIGHT_TERMS & weights.keys()}
    vectors = embed(texts[:LOT]) if embed else None
    width = 0 if vectors is None else vectors.shape[1]
    points = np.zeros((len(texts), width + WORDING_DIMENSIONS), np.float16)
    for row, (text, subject) in enumerate(zip(texts, subjects, strict=True)):
        wording = _hashed(subject, weights)
        if vectors is None:
            points[row] = wording
            continue
        if embed and row and not row % LOT:
            vectors = embed(texts[row : row + LOT])
        meaning = vectors[row % LOT]
        if in_another_script(text):
            meaning = unit(FOREIGN_MEANING * meaning + np.resize(wording, width))
        points[row, :width] = math.sqrt(MEANING_SHARE) * meaning
        points[row, width:] = math.sqrt(1 - MEANING_SHARE) * wording
    return points


def unit(vector: Points) -> Points:
    return vector / np.float32(math.sqrt(vector @ vector) or 1)


def _hashed(subject: Collection[str], weights: dict[str, float]) -> Points:
    """Each term takes two signed places, so that a collision counts for half."""
    wording = np.zeros(WORDING_DIMENSIONS, np.float32)
    for term in sorted(subject):
        code = zlib.crc32(term.encode(errors="replace"))
        for half in (code >> 16, code & 0xFFFF):
            wording[(half >> 1) % WORDING_DIMENSIONS] += weights[term] if half & 1 else -weights[term]
    return unit(wording)
