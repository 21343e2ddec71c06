"""One round of mining: events -> triggers -> candidates -> memories.

The stages are imported only when they have work, since importing numpy takes longer than a pass with nothing new.
"""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from typing import get_args

from miner.config.settings import Config
from miner.embedding import cache, load_embedder, model_name
from miner.memory.derive import derive
from miner.mining.learned import PARAMETERS
from miner.model import Tier
from miner.store import candidates, findings, memories, meta
from miner.store.connection import Store, transaction

# Raise this when detection or the candidates' features change. New parameters are noticed without it.
METHOD = 6


@dataclass
class Tally:
    """What a round changed."""

    sessions: int = 0
    triggers: int = 0
    new: int = 0
    updated: int = 0
    notes: list[str] = field(default_factory=list)

    def add(self, other: Tally) -> None:
        self.new += other.new
        self.updated += other.updated
        self.notes += other.notes


def mine(store: Store, config: Config) -> Tally:
    """Turn the sessions that changed into memories. Hold the mining lock."""
    tally = Tally()
    if meta.get(store, "method") != (method := _method()):
        _start_over(store, method)
    _detect(store, tally)
    _write(store, tally)
    _embed(store, config)
    return tally


def remine(store: Store, config: Config) -> Tally:
    """Apply today's offline method to every stored conversation. Hold the mining lock."""
    _start_over(store, _method())
    return mine(store, config)


def funnel(store: Store) -> dict[str, int]:
    """How many prompts and failures came in, how many each tier dropped, and how many a memory cites."""
    counts = findings.outcomes(store)
    dropped = {f"dropped by {tier}": counts.get(tier, 0) for tier in get_args(Tier)}
    return {"prompts and failures": sum(counts.values())} | dropped | {"stored": counts.get("stored", 0)}


def _method() -> str:
    return f"{METHOD} {zlib.crc32((PARAMETERS / 'judge.json').read_bytes()):08x}"


def _start_over(store: Store, method: str) -> None:
    with transaction(store):
        findings.mark_all_sessions(store)
        candidates.start_over(store)
        meta.replace(store, "method", method)


def _detect(store: Store, tally: Tally) -> None:
    if marks := findings.changed_sessions(store):
        from miner.mining.detection import detect

        for new_triggers in detect(store, marks):
            tally.triggers += new_triggers
            tally.sessions += 1


def _write(store: Store, tally: Tally) -> None:
    new = set[int]()
    if candidates.is_due(store):
        from miner.mining.offline import scribe

        scribe.group(store)
        new, repeats = scribe.write(store)
        tally.triggers += repeats
    changed = derive(store)
    listed = {memory.id for memory in memories.find(store, statuses=memories.LISTED, ids=new, detailed=False)}
    tally.new += len(listed)
    tally.updated += len(changed - new)


def _embed(store: Store, config: Config) -> None:
    """Keep a vector for each memory. The model is loaded only if one is missing."""
    wanted, summaries = model_name(config.embedding), memories.summaries(store)
    if (
        wanted != "none"
        and not cache.are_cached(store, wanted, summaries)
        and (embedder := load_embedder(config.embedding, download=True))
    ):
        cache.fill(store, embedder, summaries)
        cache.keep_only(store, embedder.name, summaries)
