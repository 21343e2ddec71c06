"""Embeds each text once, by keeping its vector in the store."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from miner.store import vectors
from miner.store.connection import Store

if TYPE_CHECKING:
    from miner.embedding import Embedder, Vectors

# Texts are committed in lots of this size, so an interrupted backfill loses little.
LOT = 256


def vectors_for(store: Store, embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """A row for each text. Half precision halves the store, and a fresh row is rounded like a cached one."""
    import numpy as np  # here, so that a pass with nothing to embed does not pay for it

    if not texts:
        return embedder.embed([])
    digests = {text: digest(embedder.name, text) for text in texts}
    known = vectors.load(store, list(digests.values()))
    missing = [text for text in digests if digests[text] not in known]
    for start in range(0, len(missing), LOT):
        lot = missing[start : start + LOT]
        rows = embedder.embed(lot).astype("<f2")
        fresh = {digests[text]: row.tobytes() for text, row in zip(lot, rows, strict=True)}
        vectors.save(store, embedder.name, fresh)
        known |= fresh
    packed = b"".join(known[digests[text]] for text in texts)
    return np.frombuffer(packed, dtype="<f2").reshape(len(texts), -1).astype(np.float32)


def fill(store: Store, embedder: Embedder, texts: Iterable[str]) -> None:
    """Embed the texts that have no vector yet, holding only one lot at a time."""
    known = vectors.digests(store)
    missing = [text for text in dict.fromkeys(texts) if digest(embedder.name, text) not in known]
    for start in range(0, len(missing), LOT):
        vectors_for(store, embedder, missing[start : start + LOT])


def are_cached(store: Store, model: str, texts: Sequence[str]) -> bool:
    return vectors.digests(store).issuperset(digest(model, text) for text in texts)


def keep_only(store: Store, model: str, texts: Sequence[str]) -> None:
    """Drop the vectors of other texts and other models."""
    vectors.drop(store, vectors.digests(store).difference(digest(model, text) for text in texts))


def digest(model: str, text: str) -> bytes:
    return hashlib.blake2b(f"{model}\n{text}".encode(errors="replace"), digest_size=12).digest()
