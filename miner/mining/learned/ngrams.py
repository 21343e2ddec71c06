"""Turns text into hashed word and character n-grams, so that no parameter file holds anybody's words."""

import zlib
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from miner.language.words import words

Bag = NDArray[np.uint32]
MULTIPLIER = np.uint32(16_777_619)


def named(field: str, names: Iterable[str]) -> Bag:
    """The distinct hashes of `names`. `field` keeps a word in a prompt apart from the same word in a reply."""
    seed = zlib.crc32(field.encode())
    return np.fromiter({zlib.crc32(name.encode("utf-8", "replace"), seed) for name in names}, np.uint32)


def word_grams(field: str, text: str) -> Bag:
    """Words and pairs of words, with the start of the text as a word of its own."""
    tokens = words(text)
    return named(field, [*tokens, *map(" ".join, pairwise(["^", *tokens]))])


def character_grams(field: str, text: str) -> Bag:
    """Runs of two to five characters, which survive typing errors."""
    points = np.frombuffer(f" {text.lower()} ".encode("utf-32-le", errors="replace"), np.uint32)
    runs = [(points ^ np.uint32(zlib.crc32(field.encode()))) * MULTIPLIER]
    for offset in range(1, 5):
        runs.append((runs[-1][:-1] ^ points[offset:]) * MULTIPLIER)
    ordered = np.sort(np.concatenate(runs[1:]))  # np.unique takes ten times as long
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def flattened(examples: Sequence[Sequence[Bag]]) -> tuple[NDArray[np.int64], Bag, NDArray[np.float64]]:
    """Each hash's example, the hash and its value. A bag weighs about the same however much it holds."""
    bags = [bag for example in examples for bag in example]
    sizes = np.array([len(bag) for bag in bags], np.int64)
    owners = np.array([row for row, example in enumerate(examples) for _ in example], np.int64)
    return owners.repeat(sizes), np.concatenate([named("", ()), *bags]), (1 / np.sqrt(sizes + 4)).repeat(sizes)


def scale(count: float) -> int:
    """A count's order of magnitude, which makes it a feature like any word."""
    return int(count).bit_length()
