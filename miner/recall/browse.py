"""Filters memories as one types, and gathers all that is known of one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import asdict

from miner.memory import history, review
from miner.memory.serial import act_as_json, as_json
from miner.model import Memory, Source
from miner.recall import passages
from miner.recall.match import BY_MEANING
from miner.store import acts, events, guards, recalls
from miner.store.connection import Store
from miner.store.recallable import SEARCHABLE, MemoryLookup
from miner.text.normalize import printable
from miner.text.terms import MAX_QUERY_CHARACTERS, MAX_QUERY_TERMS, in_another_script, root, stem, words

if TYPE_CHECKING:
    from miner.recall.rank import Meaning

Matched = Literal["words", "meaning"]

MOST_BY_MEANING, MOST_EXCHANGES, MOST_RECALLS = 10, 12, 50


def matching(
    store: Store, meaning: Meaning | None, text: str, among: list[Memory], project_id: int | None
) -> dict[int, Matched]:
    """The ids of the memories that have a word of the text, or its start, and then of those that are close in meaning.

    If some have every word, those with only a part of the words are left out.
    """
    text = printable(text)[:MAX_QUERY_CHARACTERS].strip()
    asked = list(dict.fromkeys(words(text)))[:MAX_QUERY_TERMS]
    shares = {memory.id: _share(text, asked, " ".join([memory.summary, *memory.steps])) for memory in among}
    lowest = 1 if 1 in shares.values() else 1e-9
    found: dict[int, Matched] = {m: "words" for m in sorted(shares, key=lambda m: -shares[m]) if shares[m] >= lowest}
    if meaning and asked and '"' not in text and not in_another_script(text):
        lookup = MemoryLookup(store.conn, project_id, states=SEARCHABLE, everywhere=project_id is None)
        cosines = meaning.nearest(text, lookup, len(found) + MOST_BY_MEANING)
        close = (m for m, cosine in cosines.items() if cosine >= BY_MEANING and m in shares and m not in found)
        found |= dict.fromkeys(list(close), "meaning")
    return found


def details(store: Store, memory: Memory) -> dict[str, Any]:
    """The memory's JSON with its past. The latest sources, and the one that it quotes, have their exchange."""
    detail, quoted = as_json(memory), review.quoted_source(memory)
    for source, entry in zip(memory.sources, detail["sources"], strict=True):
        entry["quoted"] = source == quoted
        if source == quoted or source in memory.sources[-MOST_EXCHANGES:]:
            entry["exchange"] = around(store, source)
    guard = guards.get(store, memory.id)
    return detail | {
        "history": [as_json(each) for each in history.chain(store, memory.id) if each.status != "merged"],
        "wordings": [wording.as_json() for wording in history.wordings(store, memory.id)],
        "guarded": bool(guard and guard.active),
        "recalls": [recall.as_json() for recall in recalls.latest(store, MOST_RECALLS, memory.id)],
        "acts": [act_as_json(store, act) for act in reversed(acts.of_memory(store, memory.id))],
    }


def around(store: Store, source: Source) -> list[dict[str, Any]]:
    """The cited event among its neighbours."""
    return [asdict(event) | {"cited": event.id == source.event_id} for event in events.exchange(store, source.event_id)]


def _share(text: str, asked: list[str], summary: str) -> float:
    if (phrase := text.strip('"').casefold()) and (not asked or text.startswith('"')):
        return float(phrase in summary.casefold())
    terms, starts = set(passages.terms(summary)), " " + " ".join(words(summary))
    return sum(f" {word}" in starts or stem(word) in terms or root(word) in terms for word in asked) / (len(asked) or 1)
