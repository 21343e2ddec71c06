"""The memories' vectors, held in memory for search by meaning."""

from __future__ import annotations

import sqlite3
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from miner.embedding.cache import digest
from miner.store import vectors
from miner.store.recallable import MemoryLookup

if TYPE_CHECKING:
    from miner.embedding import Embedder, Vectors

# Long prompts cost more to embed than the rest of an answer, and say what they are about early on.
LONGEST_QUERY = 400


class VectorIndex:
    """Follows the store's changes without writing to it.

    Each query embeds up to `most_embedded` of the memories that have no stored vector yet.
    """

    def __init__(self, embedder: Embedder, most_embedded: int) -> None:
        self._embedder, self._most_embedded = embedder, most_embedded
        self._embed = lru_cache(maxsize=256)(lambda text: embedder.embed([text])[0])
        self._revision: int | None = None
        self._rows: dict[bytes, int] = {}
        self._ids = self._projects = np.zeros(0, dtype=np.int64)
        self._matrix: Vectors = embedder.embed([])
        self._missing: list[tuple[int, bytes, str]] = []

    @property
    def embedder(self) -> Embedder:
        return self._embedder

    def nearest(self, text: str, lookup: MemoryLookup, limit: int) -> dict[int, float]:
        self._refresh(lookup.db)
        cosines = self._matrix @ self._embed(text[:LONGEST_QUERY])
        if not lookup.everywhere:
            cosines[(self._projects != 0) & (self._projects != (lookup.project_id or 0))] = 0
        best = np.argsort(-cosines)[:limit]
        return {int(self._ids[row]): float(cosines[row]) for row in best if cosines[row] > 0}

    def similarity(self, text: str, summary: str) -> float:
        row = self._rows.get(digest(self._embedder.name, summary))
        vector = self._embed(summary) if row is None else self._matrix[row]
        return float(vector @ self._embed(text[:LONGEST_QUERY]))

    def _refresh(self, db: sqlite3.Connection) -> None:
        if (revision := vectors.revision(db)) != self._revision:
            self._rebuild(vectors.searchable_summaries(db))
            self._revision = revision
            self._fill(vectors.load(db, [key for _, key, _ in self._missing]))
        elif self._missing and vectors.load(db, [self._missing[-1][1]]):  # a pass has caught up
            self._fill(vectors.load(db, [key for _, key, _ in self._missing]))
        if batch := self._missing[: self._most_embedded]:
            fresh = self._embedder.embed([summary for _, _, summary in batch]).astype("<f2")
            self._fill({key: row.tobytes() for (_, key, _), row in zip(batch, fresh, strict=True)})

    def _rebuild(self, summaries: list[tuple[int, int, str]]) -> None:
        matrix = np.zeros((len(summaries), self._embed("").size), dtype=np.float32)
        rows, missing = {}, []
        for row, (_, _, summary) in enumerate(summaries):
            if (key := digest(self._embedder.name, summary)) in self._rows:
                matrix[row], rows[key] = self._matrix[self._rows[key]], row
            else:
                missing.append((row, key, summary))
        self._matrix, self._rows, self._missing = matrix, rows, missing
        self._ids, self._projects = (np.array([entry[field] for entry in summaries], np.int64) for field in (0, 1))

    def _fill(self, found: dict[bytes, bytes]) -> None:
        for row, key, _ in self._missing:
            if key in found:
                self._matrix[row], self._rows[key] = np.frombuffer(found[key], dtype="<f2"), row
        self._missing = [entry for entry in self._missing if entry[1] not in found]
