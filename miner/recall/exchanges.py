"""Finds the past exchanges that answer a question, and opens one by its id.

Full text picks the candidates and the embedding model orders them. Only a few passages of each candidate are embedded,
at the time of the search, so exchanges cost a backfill nothing and leave no vectors in the store.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from miner.config.settings import load_config
from miner.language import lexicon
from miner.memory.serial import event_as_json
from miner.recall import passages
from miner.recall.passages import Weights, gist
from miner.recall.rank import UNRELATED
from miner.store import exchanges, excluded
from miner.store.connection import Store
from miner.store.exchanges import Exchange
from miner.system.errors import MinerError
from miner.text.normalize import clipped, one_line, printable
from miner.text.terms import MAX_QUERY_CHARACTERS, search_query

if TYPE_CHECKING:
    from miner.embedding import Embedder

ID = re.compile(r"\[?x:([0-9]{1,99})\]?,?", re.IGNORECASE)
# The best-matching events lead to the exchanges that are scored by wording. The best of those are embedded.
MATCHED_EVENTS, EMBEDDED_EXCHANGES = 180, 24
# Only the best by their outline have their passages embedded too.
FINALISTS, PASSAGES_PER_EXCHANGE = 10, 2
# How many words the model sees of a prompt, of the last reply, and of a passage.
PROMPT_WORDS, REPLY_WORDS, PASSAGE_WORDS = 14, 22, 36
# What the best score by wording adds to a cosine. benchmarks/questions.py measures the effect.
WORDING_WEIGHT = 0.25
# A later exchange is on the same matter if it has this share of the question's words.
SAME_MATTER = 0.5
DECIDES = ("says that it holds from now on", "states a decision", "retracts a rule")
COMPARED_EXCHANGES, FOLLOWING_EXCHANGES = 8, 3
SHOWN_PROMPT, SHOWN_ENDING = 300, 240


@dataclass(frozen=True)
class Found:
    """An exchange that a search found, with the passage of the agent's replies that fits best.

    `after` holds the next exchanges of its session, and `revises` names an earlier one whose decision it may change.
    """

    exchange: Exchange
    passage: str
    after: tuple[Found, ...] = ()
    revises: str | None = None
    is_on_topic: bool = True

    def as_json(self) -> dict[str, Any]:
        ending = _ending(self.exchange)
        return _heading(self.exchange) | {
            "prompt": clipped(self.exchange.prompt, SHOWN_PROMPT),
            "reply": self.passage,
            "ending": "" if self.passage in one_line("".join(self.exchange.replies[-1:])) else ending,
            "revises": self.revises,
            "after": [
                {
                    "id": each.exchange.id,
                    "timestamp": each.exchange.timestamp,
                    "prompt": clipped(one_line(each.exchange.prompt), SHOWN_ENDING // 2),
                    "reply": clipped(each.passage, SHOWN_ENDING),
                    "on_topic": each.is_on_topic,
                }
                for each in self.after
            ],
        }


def search(store: Store, embedder: Embedder | None, text: str, project_id: int | None, limit: int) -> list[Found]:
    """Return the exchanges that best answer the text, in one project or, with None, in all."""
    text = printable(text)[:MAX_QUERY_CHARACTERS]
    if limit <= 0:
        return []
    candidates = list(readable(store, exchanges.matching(store, search_query(text), project_id, MATCHED_EVENTS)))
    weights = passages.word_weights(store, text)
    wording = passages.bm25({each.id: _said(each) for each in candidates}, weights)
    best = sorted(candidates, key=lambda each: -wording[each.id])[: max(limit, EMBEDDED_EXCHANGES)]
    if embedder and best and not _is_only_a_phrase(text):
        best = _by_meaning(embedder, text, best, wording, weights)
    revises = {}
    if revision := _latest_revision(best[:COMPARED_EXCHANGES], text):
        revises[revision.id] = best[0].id
        best.sort(key=lambda each: each is not revision)
    return [found(store, each, weights, revises.get(each.id)) for each in best[:limit]]


def found(store: Store, exchange: Exchange, weights: Weights, revises: str | None = None) -> Found:
    """The exchange with its best passage and the turns after it, where a first guess is often put right."""
    after = tuple(
        Found(each, _best_passage(each, weights), is_on_topic=_is_on_topic(exchange, each, weights))
        for each in following(store, exchange, FOLLOWING_EXCHANGES)
    )
    return Found(exchange, _best_passage(exchange, weights), after, revises)


def following(store: Store, exchange: Exchange, most: int) -> list[Exchange]:
    """The next exchanges of the same session. An exclusion holds for a whole session, so they are readable too."""
    later = (exchanges.load(store, first) for first in exchanges.following(store, exchange, most))
    return list(filter(None, later))


def readable(store: Store, first_events: Iterable[int]) -> Iterator[Exchange]:
    """Load the exchanges that start at these events, without those that the config excludes."""
    is_excluded = exclusion_test(store)
    for event_id in first_events:
        exchange = exchanges.load(store, event_id)
        if exchange and not is_excluded(exchange.session_id):
            yield exchange


def exclusion_test(store: Store) -> Callable[[str], bool]:
    """A function that tells whether the config keeps the session with this name from being quoted."""
    return excluded.session_test(store, load_config().sources, by_touched_files=True)


def get(store: Store, exchange_id: str) -> Exchange:
    if not (number := ID.fullmatch(exchange_id.strip())):
        raise MinerError(f"{exchange_id!r} is not an exchange's id, such as x:7. A search shows the ids.")
    if not (exchange := next(readable(store, [int(number[1])]), None)):
        raise MinerError(f"there is no exchange x:{number[1]}, or it is excluded. A search shows the ids.")
    return exchange


def as_json(store: Store, exchange: Exchange, after: int = 0) -> dict[str, Any]:
    """Return the whole exchange, with so many of the next ones. `next` is the id of the first that is left out."""
    later = following(store, exchange, after + 1)
    return _whole(exchange) | {
        "after": list(map(_whole, later[:after])),
        "next": later[after].id if later[after:] else None,
    }


def _whole(exchange: Exchange) -> dict[str, Any]:
    steps = [event_as_json(event) | {"paths": list(event.paths)} for event in exchange.events if event.kind != "tasks"]
    return _heading(exchange) | {"events": steps}


def _best_passage(exchange: Exchange, weights: Weights) -> str:
    """Return the passage of the replies that has the most of these stems, and of equal ones that of the last reply."""
    return next(iter(passages.best_first(exchange.replies[::-1], weights)), "")


def _ending(exchange: Exchange) -> str:
    """How the agent's last reply begins, which is where it sums up."""
    return clipped(one_line("".join(exchange.replies[-1:])), SHOWN_ENDING)


def _said(exchange: Exchange) -> str:
    return "\n".join([exchange.prompt, *exchange.replies])


def _heading(exchange: Exchange) -> dict[str, Any]:
    return {name: getattr(exchange, name) for name in ("id", "project", "session_id", "timestamp", "path", "line")}


def _is_only_a_phrase(text: str) -> bool:
    return re.fullmatch(r'\s*"[^"]+"\s*', text) is not None


def _by_meaning(
    embedder: Embedder, text: str, candidates: list[Exchange], wording: dict[str, float], weights: Weights
) -> list[Exchange]:
    """Order the candidates by their outline and best passages. Drop those that only share a stray word."""
    question, cosines = embedder.embed([text])[0], dict[str, float]()
    views = {each.id: _views(each, weights) for each in candidates}
    best_wording = max(wording.values()) or 1

    def ordered(among: list[Exchange], seen: slice) -> list[Exchange]:
        if new := list(dict.fromkeys(view for each in among for view in views[each.id][seen] if view not in cosines)):
            cosines.update(zip(new, (embedder.embed(new) @ question).tolist(), strict=True))
        meaning = {each.id: _closeness([cosines[view] for view in views[each.id][seen]]) for each in among}
        return sorted(among, key=lambda each: -meaning[each.id] - WORDING_WEIGHT * wording[each.id] / best_wording)

    def is_related(exchange: Exchange) -> bool:
        is_near = any(cosines.get(view, 0) >= UNRELATED for view in views[exchange.id])
        return is_near or passages.share_of_words(text, _said(exchange)) == 1

    rough = ordered(candidates, slice(1))
    return list(filter(is_related, ordered(rough[:FINALISTS], slice(None)) + rough[FINALISTS:]))


def _closeness(cosines: list[float]) -> float:
    nearest = sorted(cosines)[-2:]
    return (cosines[0] + 2 * sum(nearest) / len(nearest)) / 3


def _views(exchange: Exchange, weights: Weights) -> list[str]:
    """What the model sees: what was asked together with how the last reply begins, and then the best passages."""
    outline = f"{gist(exchange.prompt, PROMPT_WORDS)} . {gist(''.join(exchange.replies[-1:]), REPLY_WORDS)}"
    best = passages.best_first([exchange.prompt, *exchange.replies], weights)[:PASSAGES_PER_EXCHANGE]
    return [outline, *(gist(each, PASSAGE_WORDS) for each in best)]


def _latest_revision(best: list[Exchange], question: str) -> Exchange | None:
    """The latest of the exchanges that may change what the best one decided."""
    later = (each for each in best[1:] if each.project_id == best[0].project_id and each.timestamp > best[0].timestamp)
    return max((each for each in later if _revises(each, question)), key=lambda each: each.timestamp, default=None)


def _revises(exchange: Exchange, question: str) -> bool:
    """Whether its main point, as the prompt and the last reply begin, is a change of mind on the question's subject."""
    outline = f"{exchange.prompt[:SHOWN_PROMPT]}\n{_ending(exchange)}"
    is_a_change = lexicon.has("changes a decision", outline) or lexicon.families_in(
        DECIDES, exchange.prompt[:SHOWN_PROMPT]
    )
    return bool(is_a_change) and passages.share_of_words(question, outline) >= SAME_MATTER


def _is_on_topic(earlier: Exchange, later: Exchange, weights: Weights) -> bool:
    """Whether the later one has enough of the question's words that the earlier one has."""
    shared = weights.keys() & set(passages.terms(_said(earlier)))
    return len(shared.intersection(passages.terms(_said(later)))) >= SAME_MATTER * len(shared) > 0
