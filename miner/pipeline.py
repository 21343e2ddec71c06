"""One pass: transcripts -> events -> memories."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from miner import mining
from miner.config import Config
from miner.core import clock
from miner.store import meta
from miner.store.connection import Store
from miner.store.locks import mining_lock
from miner.transcripts import sources
from miner.transcripts.ingest import Intake, Progress, ingest


@dataclass(frozen=True)
class Pass:
    """What a pass read, and what it made of that."""

    intake: Intake
    tally: mining.Tally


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
        intake = ingest(store, config, paths or sources.configured(config.sources), progress)
        tally = mining.mine(store, config, backfill)
        meta.replace(store, "last_pass", clock.now())
    return Pass(intake, tally)
