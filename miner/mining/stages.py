"""One round of mining: events -> triggers -> candidates -> memories.

The stages are imported only when they have work, since importing numpy takes longer than a pass with nothing new.
"""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from functools import partial
from typing import get_args

from miner.config.settings import Config
from miner.embedding import Embedder, cache, load_embedder, model_name
from miner.mining.learned import PARAMETERS
from miner.model import Tier
from miner.store import findings, memories, meta
from miner.store.connection import Store, transaction

# Raise this when detection or the candidates' features change. New parameters are noticed without it.
METHOD = 4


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
        with transaction(store):
            findings.mark_all_sessions(store)
            findings.drop_candidates(store)  # their features may be laid out differently
            meta.replace(store, "method", method)
    _detect(store, tally)
    _remember(store, config, tally)
    return tally


def remine(store: Store, config: Config) -> Tally:
    """Apply today's offline method to every stored conversation. Hold the mining lock."""
    with transaction(store):
        findings.mark_all_sessions(store)
    return mine(store, config)


def funnel(store: Store) -> dict[str, int]:
    """How many prompts and failures came in, how many each tier dropped, and how many a memory cites."""
    counts = findings.outcomes(store)
    dropped = {f"dropped by {tier}": counts.get(tier, 0) for tier in get_args(Tier)}
    return {"prompts and failures": sum(counts.values())} | dropped | {"stored": counts.get("stored", 0)}


def _method() -> str:
    return f"{METHOD} {zlib.crc32((PARAMETERS / 'judges.json').read_bytes()):08x}"


def _detect(store: Store, tally: Tally) -> None:
    if marks := findings.changed_sessions(store):
        from miner.mining.detection import detect

        for new_triggers in detect(store, marks):
            tally.triggers += new_triggers
            tally.sessions += 1


def _remember(store: Store, config: Config, tally: Tally) -> None:
    """Regroup if candidates changed or the embedding model did, and keep a vector for each memory."""
    wanted, marks = model_name(config.embedding), findings.changed_projects(store)
    is_current = not marks and meta.get(store, "grouped_with") in (wanted, None)
    if is_current and (wanted == "none" or cache.are_cached(store, wanted, memories.summaries(store))):
        return
    embedder = load_embedder(config.embedding, download=True)
    if marks or (embedder.name if embedder else "none") != meta.get(store, "grouped_with"):
        _regroup(store, embedder, marks, tally)
    if embedder:
        cache.fill(store, embedder, memories.summaries(store))


def _regroup(store: Store, embedder: Embedder | None, marks: list[tuple[int, int]], tally: Tally) -> None:
    from miner.memory.remember import remember
    from miner.mining.learned.models import judges
    from miner.mining.offline import groups, sayings, scribe

    candidates, basis = findings.candidates(store), embedder.name if embedder else "none"
    said = sayings.sayings(candidates)
    texts = [saying.text for saying in said]
    if embedder:
        cache.fill(store, embedder, texts)
        embedder.release()  # otherwise the model would add to the peak RAM use of grouping
    found = groups.groups(candidates, partial(cache.vectors_for, store, embedder) if embedder else None, said)
    writing = scribe.write(found, judges())
    writing.skip(candidates, "sentence model", "it is about the task at hand")  # those that were never grouped
    with transaction(store):
        changes = remember(store, writing.drafts)
        decided = writing.skipped | {v.event_id: v for v in sorted(changes.verdicts, key=lambda v: v.stored)}
        findings.save_verdicts(store, "offline", decided.values())
        tally.triggers += findings.save_repeats(store, writing.repeats)
        findings.clear_projects(store, marks)
        meta.replace(store, "grouped_with", basis)
        if embedder:
            cache.keep_only(store, basis, [*texts, *memories.summaries(store)])
    tally.new += len(changes.new)
    tally.updated += len(changes.updated)
