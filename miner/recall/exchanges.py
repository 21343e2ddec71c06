"""Finds the past exchanges that answer a question, and opens one by its id.

Full text picks the candidates and the embedding model orders them. Only a few passages of each candidate are embedded,
at the time of the search, so exchanges cost a backfill nothing and leave no vectors in the store.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from miner.config.settings import load_config
from miner.memory.serial import event_as_json
from miner.recall.rank import UNRELATED
from miner.store import exchanges
from miner.store.connection import Store
from miner.store.exchanges import Exchange
from miner.store.exclusions import Exclusions
from miner.system.errors import MinerError
from miner.text.normalize import clipped, one_line, printable
from miner.text.terms import MAX_QUERY_CHARACTERS, MAX_QUERY_TERMS, match_query, stem, stems, words

if TYPE_CHECKING:
    from miner.embedding import Embedder

ID = re.compile(r"\[?x:([0-9]{1,99})\]?,?", re.IGNORECASE)
# The best-matching events lead to the exchanges that are scored by wording. The best of those are embedded.
MATCHED_EVENTS, EMBEDDED_EXCHANGES = 300, 30
# The model reads about this many characters of a text.
PASSAGE = 450
PASSAGES_PER_EXCHANGE = 3
# The usual constants of BM25.
SATURATION, LENGTH_EFFECT = 1.2, 0.75
# What the best score by wording adds to a cosine. benchmarks/questions.py measures the effect.
WORDING_WEIGHT = 0.15
SHOWN_PROMPT = 300


@dataclass(frozen=True)
class Found:
    """An exchange that a search found, with the passage of the agent's replies that fits best."""

    exchange: Exchange
    passage: str

    def as_json(self) -> dict[str, Any]:
        return _heading(self.exchange) | {"prompt": clipped(self.exchange.prompt, SHOWN_PROMPT), "reply": self.passage}


def search(store: Store, embedder: Embedder | None, text: str, project_id: int | None, limit: int) -> list[Found]:
    """Return the exchanges that best answer the text, in one project or, with None, in all."""
    text = printable(text)[:MAX_QUERY_CHARACTERS]
    if limit <= 0:
        return []
    candidates = list(readable(store, exchanges.matching(store, match_query(text), project_id, MATCHED_EVENTS)))
    weights = _word_weights(store, text)
    wording = _bm25(candidates, weights)
    best = sorted(candidates, key=lambda each: -wording[each.id])[: max(limit, EMBEDDED_EXCHANGES)]
    if embedder and best and not _is_only_a_phrase(text):
        best = _by_meaning(embedder, text, best, wording, weights)
    return [Found(each, best_passage(each, weights)) for each in best[:limit]]


def readable(store: Store, first_events: Iterable[int]) -> Iterator[Exchange]:
    """Load the exchanges that start at these events, without those that the config excludes."""
    sources = load_config().sources
    exclusions = Exclusions(sources.exclude_projects, sources.exclude_paths)
    has_exclusions = sources.exclude_projects or sources.exclude_paths
    for event_id in first_events:
        exchange = exchanges.load(store, event_id)
        if exchange and not (has_exclusions and exchanges.is_excluded(store, exchange, exclusions)):
            yield exchange


def get(store: Store, exchange_id: str) -> Exchange:
    if not (number := ID.fullmatch(exchange_id.strip())):
        raise MinerError(f"{exchange_id!r} is not an exchange's id, such as x:7. A search shows the ids.")
    if not (exchange := next(readable(store, [int(number[1])]), None)):
        raise MinerError(f"there is no exchange x:{number[1]}, or it is excluded. A search shows the ids.")
    return exchange


def as_json(exchange: Exchange) -> dict[str, Any]:
    """Return the whole exchange."""
    steps = [event_as_json(event) | {"paths": list(event.paths)} for event in exchange.events]
    return _heading(exchange) | {"events": steps}


def best_passage(exchange: Exchange, weights: dict[str, float]) -> str:
    """Return the passage of the replies that has the most of these stems, and of equal ones that of the last reply."""
    return next(iter(_passages(exchange.replies[::-1], weights)), "")


def _heading(exchange: Exchange) -> dict[str, Any]:
    return {name: getattr(exchange, name) for name in ("id", "project", "session_id", "timestamp", "path", "line")}


def _is_only_a_phrase(text: str) -> bool:
    return re.fullmatch(r'\s*"[^"]+"\s*', text) is not None


def _word_weights(store: Store, text: str) -> dict[str, float]:
    """Weigh the stem of each word by how rare it is in the stored conversations."""
    distinct = islice(dict.fromkeys(words(text)), MAX_QUERY_TERMS)
    return {stem(word): -math.log(exchanges.share_matching(store, f'"{word}"') * 0.99 + 0.001) for word in distinct}


def _bm25(candidates: list[Exchange], weights: dict[str, float]) -> dict[str, float]:
    """Score each exchange as one document, since a question's words are often spread over prompt and replies."""
    counts = {each.id: Counter(map(stem, words("\n".join([each.prompt, *each.replies])))) for each in candidates}
    usual_length = sum(count.total() for count in counts.values()) / max(len(counts), 1) or 1
    scores = {}
    for exchange_id, count in counts.items():
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * count.total() / usual_length)
        scores[exchange_id] = sum(weight * count[word] / (count[word] + damping) for word, weight in weights.items())
    return scores


def _by_meaning(
    embedder: Embedder, text: str, candidates: list[Exchange], wording: dict[str, float], weights: dict[str, float]
) -> list[Exchange]:
    """Order the candidates by their outline and best passages. Drop those that only share a stray word."""
    views = [
        [_outline(each), *_passages([each.prompt, *each.replies], weights)[:PASSAGES_PER_EXCHANGE]]
        for each in candidates
    ]
    texts = list(dict.fromkeys(view for group in views for view in group))
    vectors = embedder.embed([text, *texts])
    cosine = dict(zip(texts, (vectors[1:] @ vectors[0]).tolist(), strict=True))
    best_wording = max(wording.values()) or 1
    scores = {}
    for exchange, group in zip(candidates, views, strict=True):
        nearest = sorted((cosine[view] for view in group), reverse=True)[:2]
        if nearest[0] >= UNRELATED or weights.keys() <= stems(" ".join(group)):
            meaning = (cosine[group[0]] + 2 * sum(nearest) / len(nearest)) / 3
            scores[exchange.id] = meaning + WORDING_WEIGHT * wording[exchange.id] / best_wording
    return sorted((each for each in candidates if each.id in scores), key=lambda each: -scores[each.id])


def _outline(exchange: Exchange) -> str:
    """What was asked, and how the agent's last reply begins, which is where it sums up."""
    return "\n".join([exchange.prompt[:250], *(reply[:400] for reply in exchange.replies[-1:])])


def _passages(texts: list[str], weights: dict[str, float]) -> list[str]:
    """Cut the texts into passages of whole sentences, and put those with the weightiest words first."""
    passages = []
    for text in filter(None, texts):
        passages.append("")
        for sentence in re.split(r"(?<=[.!?])\s+|\n+", text):
            if passages[-1] and len(passages[-1]) + len(sentence) > PASSAGE:
                passages.append("")
            passages[-1] += sentence + " "
    return sorted(map(one_line, passages), key=lambda each: -sum(weights.get(word, 0) for word in sorted(stems(each))))
