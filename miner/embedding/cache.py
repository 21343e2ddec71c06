"""Embeds each text once, by keeping its vector in the store."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from miner.store import vectors
from miner.store.connection import Store

if TYPE_CHECKING:
    from miner.embedding.protocol import Embedder, Vectors

# Texts are committed in batches of this size, so an interrupted backfill loses little.
BATCH = 256


def vectors_for(store: Store, embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """Return a vector for each text. They are stored at half precision, and new ones are rounded the same way."""
    import numpy as np  # here, so that a pass with nothing to embed does not pay for it

    if not texts:
        return embedder.embed([])
    digests = {text: digest(embedder.name, text) for text in texts}
    known = vectors.load(store, list(digests.values()))
    known.update(_embed_and_save(store, embedder, [text for text in digests if digests[text] not in known]))
    packed = b"".join(known[digests[text]] for text in texts)
    return np.frombuffer(packed, dtype="<f2").reshape(len(texts), -1).astype(np.float32)


def fill(store: Store, embedder: Embedder, texts: Iterable[str]) -> None:
    """Embed the texts that have no vector yet, holding only one batch at a time."""
    for _ in _embed_and_save(store, embedder, _uncached(store, embedder.name, texts)):
        pass


def are_cached(store: Store, model: str, texts: Sequence[str]) -> bool:
    return not _uncached(store, model, texts)


def keep_only(store: Store, model: str, texts: Sequence[str]) -> None:
    """Drop the vectors of other texts and other models."""
    vectors.drop(store, vectors.digests(store).difference(digest(model, text) for text in texts))


def digest(model: str, text: str) -> bytes:
    return hashlib.blake2b(f"{model}\n{text}".encode(errors="replace"), digest_size=12).digest()


def _uncached(store: Store, model: str, texts: Iterable[str]) -> list[str]:
    known = vectors.digests(store)
    return [text for text in dict.fromkeys(texts) if digest(model, text) not in known]


def _embed_and_save(store: Store, embedder: Embedder, texts: Sequence[str]) -> Iterator[tuple[bytes, bytes]]:
    """Yields each text's digest and vector, once its batch is committed."""
    for start in range(0, len(texts), BATCH):
        batch = texts[start : start + BATCH]
        rows = embedder.embed(batch).astype("<f2")
        fresh = {digest(embedder.name, text): row.tobytes() for text, row in zip(batch, rows, strict=True)}
        vectors.save(store, embedder.name, fresh)
        yield from fresh.items()
