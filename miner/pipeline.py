"""One pass: transcripts -> events -> memories."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from miner.config.settings import Config
from miner.memory.ageing import age
from miner.mining import stages
from miner.store import health
from miner.store.connection import Store
from miner.store.locks import mining_lock
from miner.store.retention import expire
from miner.transcripts import discovery
from miner.transcripts.ingest import Intake, Progress, ingest


@dataclass(frozen=True)
class Pass:
    """What a pass read, and what it made of that."""

    intake: Intake
    tally: stages.Tally


def run_pass(
    store: Store,
    config: Config,
    paths: Sequence[str] = (),
    *,
    backfill: bool = False,
    progress: Progress | None = None,
    on_busy: Callable[[], None] | None = None,
) -> Pass:
    """Ingest `paths`, or the configured sources, and mine what changed. Each stage resumes where it was stopped."""
    with mining_lock(store.path, on_busy):
        health.check_before_writing(store)
        intake = ingest(store, config, paths or discovery.configured(config.sources), progress)
        tally = stages.mine(store, config, backfill)
        age(store)
        expire(store, config.retention.days)
        health.note_pass(store)
    return Pass(intake, tally)


def estimate_pass(store: Store, config: Config, paths: Sequence[str], progress: Progress | None) -> dict[str, Any]:
    """Ingest, and work out what the language-model scribe would be sent."""
    from miner.mining.journal.plan import estimate

    with mining_lock(store.path):
        health.check_before_writing(store)
        ingest(store, config, paths or discovery.configured(config.sources), progress)
        return estimate(store, config)
