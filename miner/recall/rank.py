"""Fuses full-text and vector search by reciprocal rank, then boosts by what is known of each memory."""

from __future__ import annotations

import math
import re

from miner.store.recallable import MemoryLookup, MemoryRow
from miner.text.terms import stem, stems, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, Protocol

    QueryKind = Literal["phrase", "keywords", "question"]

    class Meaning(Protocol):
        """What the embedding model adds."""

        def nearest(self, text: str, lookup: MemoryLookup, limit: int) -> dict[int, float]:
            """The memories nearest to the text, each with its cosine."""

        def similarity(self, text: str, summary: str) -> float:
            """The cosine of a text and a memory's summary."""


# The constant k of reciprocal rank fusion. With the usual 60, the boosts would outweigh the ranks in lists this short.
FUSION = 8
# Unrelated sentences reach a cosine of about 0.2.
UNRELATED = 0.25
QUESTION = r"(?i)^\W{0,9}(?:how|what|why|when|where|which|who|should|can|could|does|is|are)\b \w|[?？]\s{0,9}$"
# The share of full text in the fused score. Vectors have the rest.
TEXT_WEIGHTS: dict[QueryKind, float] = {"phrase": 0.8, "keywords": 0.5, "question": 0.3}
TRIGGER_WEIGHTS = {"correction": 1.0, "instruction": 0.8, "reaction": 0.8, "repeat": 0.7, "recovery": 0.6, None: 0.8}


class Hit:
    """A memory that was found for a prompt or a tool call. Its score is the product of `parts`."""

    def __init__(
        self, memory: MemoryRow, parts: dict[str, float], matched: str = "", match: float | None = None
    ) -> None:
        self.memory = memory
        self.parts = parts
        self.matched = matched
        self.match = match
        self.with_steps = False  # a routine that the prompt asks for
        self.text_rank: int | None = None
        self.vector_rank: int | None = None
        self.similarity: float | None = None

    @property
    def score(self) -> float:
        return math.prod(self.parts.values())


def query_kind(text: str) -> QueryKind:
    """Whether the text is a quoted `phrase`, a `question` or `keywords`."""
    if re.search(r'"[^"]+"', text):
        return "phrase"
    return "question" if re.search(QUESTION, text) else "keywords"


def text_weight(text: str, meaning: Meaning | None) -> float:
    return TEXT_WEIGHTS[query_kind(text)] if meaning else 1.0


def search(lookup: MemoryLookup, meaning: Meaning | None, text: str, limit: int) -> list[Hit]:
    """The best memories for the text, best first."""
    depth = max(limit, 30)
    by_text = _ranks(lookup.by_text(text, depth))
    cosines = meaning.nearest(text, lookup, depth) if meaning and text.strip() else {}
    by_vector = _ranks({memory_id: cosine for memory_id, cosine in cosines.items() if cosine >= UNRELATED})
    weight = text_weight(text, meaning)
    asked = stems(text)
    hits = []
    for memory in lookup.by_ids({*by_text, *by_vector}):
        text_rank, vector_rank = by_text.get(memory.id), by_vector.get(memory.id)
        fused = weight * _reciprocal(text_rank) + (1 - weight) * _reciprocal(vector_rank)
        hit = Hit(memory, {"fused": fused} | boosts(memory, lookup.project_id), " ".join(shared_words(memory, asked)))
        hit.text_rank, hit.vector_rank, hit.similarity = text_rank, vector_rank, cosines.get(memory.id)
        hits.append(hit)
    return ranked(lookup, "prompt", hits)[:limit]


def ranked(lookup: MemoryLookup, kind: str, hits: list[Hit]) -> list[Hit]:
    """The hits, best first, each weighed by the user's votes on recalls of that memory that matched similar words."""
    votes = lookup.votes(kind) if hits else []
    for hit in hits:
        net = sum(
            vote for memory_id, matched, vote in votes if memory_id == hit.memory.id and _alike(matched, hit.matched)
        )
        hit.parts["link"] = 0.5**-net if net < 0 else 1 + 0.25 * min(net, 4)
    return sorted(hits, key=lambda hit: (-hit.score, -hit.memory.id))


def for_the_agent(lookup: MemoryLookup, kind: str, hits: list[Hit]) -> list[Hit]:
    """The hits in ranked order, except that a memory follows the newer ones that may conflict with it."""
    best, ordered = ranked(lookup, kind, hits), dict[int, Hit]()
    known, begun = {hit.memory.id: hit for hit in best}, set[int]()

    def add(hit: Hit) -> None:
        begun.add(hit.memory.id)
        newer = lookup.by_ids(hit.memory.newer_ids) if hit.memory.newer_ids else []
        hit.memory.newer_ids = [memory.id for memory in newer]
        for memory in sorted(newer, key=lambda memory: memory.last_seen, reverse=True):
            if memory.id not in begun:
                add(known.get(memory.id) or Hit(memory, hit.parts, hit.matched, hit.match))
        ordered.setdefault(hit.memory.id, hit)

    for hit in best:
        add(hit)
    return list(ordered.values())


def boosts(memory: MemoryRow, project_id: int | None) -> dict[str, float]:
    """Return the memory's boosts. They are near 1, so they only reorder memories that match about equally well."""
    return {
        "confidence": 0.85 + 0.2 * memory.confidence,
        "importance": 0.9 + 0.2 * importance(memory),
        "recency": 0.85 + 0.15 * recency(memory),
        "project": 1.08 if project_id is not None and memory.project_id == project_id else 1.0,
    }


def importance(memory: MemoryRow) -> float:
    """From 0 to 1: corrections first, then how often and how strongly the lesson came up."""
    if memory.pinned:
        return 1.0
    often, strongly = 1 - 0.75**memory.sessions, 1 - 0.5**memory.reactions
    return 0.6 * (1.0 if memory.users_own else TRIGGER_WEIGHTS.get(memory.trigger, 0.8)) + 0.3 * often + 0.1 * strongly


def recency(memory: MemoryRow) -> float:
    """From 1, for a lesson that came up on the last day of work, down to 0 for one that has faded."""
    return 1.0 if memory.pinned else memory.strength * (0.5 + 0.5 * 0.5 ** (memory.quiet_days / 10))


def shared_words(memory: MemoryRow, wanted: frozenset[str]) -> list[str]:
    """The memory's words that are among the wanted stems, each once."""
    return list({stem(word): word for word in words(memory.summary) if stem(word) in wanted}.values())


def _ranks(scores: dict[int, float]) -> dict[int, int]:
    """Equal scores share a rank, which leaves their order to the boosts."""
    first: dict[float, int] = {}
    for rank, score in enumerate(sorted(scores.values(), reverse=True), 1):
        first.setdefault(score, rank)
    return {memory_id: first[score] for memory_id, score in scores.items()}


def _reciprocal(rank: int | None) -> float:
    return (FUSION + 1) / (FUSION + rank) if rank else 0.0


def _alike(matched: str, other: str) -> bool:
    first, second = set(matched.split()), set(other.split())
    return 2 * len(first & second) >= len(first | second)
