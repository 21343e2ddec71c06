"""Search on request, with the ranking that the hooks use."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from miner.config.recall import Settings
from miner.config.settings import Embedding
from miner.embedding import load_embedder
from miner.memory.serial import as_json
from miner.model import Memory
from miner.recall import match, passages, rank
from miner.store import memories
from miner.store.connection import Store
from miner.store.recallable import SEARCHABLE, MemoryLookup
from miner.text.normalize import printable
from miner.text.terms import in_another_script, stems

if TYPE_CHECKING:
    from miner.recall.rank import Meaning
    from miner.recall.vector_index import VectorIndex

# A search waits a few seconds at most for memories that no pass has embedded yet. The rest are found by text.
EMBEDDED_PER_SEARCH = 500
MOST_RESULTS = 100_000
# A memory is about a question from this cosine on, or from the lower one if it also has half of the question's words.
CLOSE, CLOSE_WITH_WORDS = 0.5, 0.35


@dataclass(frozen=True)
class Match:
    """A memory that a search found. `score` is the product of `parts`; a rank is None where it was not found."""

    memory: Memory
    score: float
    parts: dict[str, float]
    query: str
    text_weight: float
    text_rank: int | None
    vector_rank: int | None
    similarity: float | None
    would_recall: bool
    is_relevant: bool

    def as_json(self) -> dict[str, Any]:
        return as_json(self.memory) | {"score": round(self.score, 4)}

    def explanation(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("memory", "score", "is_relevant")}


def load_meaning(settings: Embedding) -> VectorIndex | None:
    """Return the vector search, or None if the model is not on this machine. Only mining downloads it."""
    if embedder := load_embedder(settings, download=False):
        from miner.recall.vector_index import VectorIndex

        return VectorIndex(embedder, EMBEDDED_PER_SEARCH)
    return None


def search(
    store: Store, meaning: Meaning | None, text: str, project_id: int | None, everywhere: bool, limit: int
) -> list[Match]:
    """Return the best current or archived memories of the project and the global ones, or of every project."""
    text = printable(text)
    lookup = MemoryLookup(store.conn, project_id, states=SEARCHABLE, everywhere=everywhere)
    hits = rank.search(lookup, meaning, text, max(0, min(limit, MOST_RESULTS)))
    ids = [hit.memory.id for hit in hits]
    found = {memory.id: memory for memory in memories.find(store, statuses=memories.LISTED, ids=ids)}
    hooks_lookup = MemoryLookup(store.conn, project_id, Settings().minimum_confidence, everywhere=everywhere)
    recallable = {hit.memory.id for hit in match.wanted(match.on_prompt(hooks_lookup, meaning, text), "prompt")}
    query = rank.query_kind(text), rank.text_weight(text, meaning)
    return [
        Match(
            memory,
            hit.score,
            hit.parts,
            *query,
            hit.text_rank,
            hit.vector_rank,
            hit.similarity,
            memory.id in recallable,
            _is_about(hit, text),
        )
        for hit in hits
        if (memory := found.get(hit.memory.id))
    ]


def _is_about(hit: rank.Hit, text: str) -> bool:
    """Whether the memory is about what was asked, and does not merely share a word with it."""
    is_by_one_word = len(stems(text) & stems(hit.memory.summary)) == 1 < len(stems(text))
    shared = passages.share_of_words(text, hit.memory.summary)
    if hit.similarity is None or in_another_script(text):
        return shared >= 0.5 and not is_by_one_word
    if is_by_one_word or shared < 0.5:
        return hit.similarity >= CLOSE
    return shared == 1 or hit.similarity >= CLOSE_WITH_WORDS
