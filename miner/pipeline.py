"""One pass, from transcripts to memories, as a list of stages. Each stage resumes where it was stopped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from miner.config.settings import Config
from miner.memory.ageing import age
from miner.memory.derive import derive
from miner.memory.link import refresh_links
from miner.mining import stages
from miner.store import health, memories, rotation
from miner.store.connection import Store
from miner.store.locks import journal_lock, mining_lock
from miner.store.retention import expire
from miner.transcripts import discovery
from miner.transcripts.ingest import Intake, Progress, ingest


@dataclass
class Pass:
    """What a pass works on, and what its stages have found so far."""

    store: Store
    config: Config
    paths: Sequence[str] = ()
    progress: Progress | None = None
    intake: Intake = field(default_factory=Intake)
    tally: stages.Tally = field(default_factory=stages.Tally)
    last_old_memory: int | None = None


def check_store(run: Pass) -> None:
    health.check_before_writing(run.store)


def read_transcripts(run: Pass) -> None:
    run.intake = ingest(run.store, run.config, run.paths or discovery.configured(run.config.sources), run.progress)


def mine_sessions(run: Pass) -> None:
    run.last_old_memory = memories.last_id(run.store)
    run.tally = stages.mine(run.store, run.config)


def derive_memories(run: Pass) -> None:
    derive(run.store)


def link_memories(run: Pass) -> None:
    refresh_links(run.store, run.last_old_memory)


def age_memories(run: Pass) -> None:
    age(run.store)


def expire_conversations(run: Pass) -> None:
    expire(run.store, run.config.retention.days)
    rotation.expire(run.store, run.config.retention.days)


def note_the_time(run: Pass) -> None:
    health.note_pass(run.store)


STAGES = [
    check_store,
    read_transcripts,
    mine_sessions,
    expire_conversations,
    derive_memories,
    link_memories,
    age_memories,
    note_the_time,
]


def run_pass(
    store: Store,
    config: Config,
    paths: Sequence[str] = (),
    *,
    progress: Progress | None = None,
    on_busy: Callable[[], None] | None = None,
) -> Pass:
    """Read `paths`, or the configured sources, and mine what changed."""
    run = Pass(store, config, paths, progress)
    with mining_lock(store.path, on_busy):
        for stage in STAGES:
            stage(run)
    return run


def keep_journal(
    store: Store,
    config: Config,
    *,
    backfill: bool,
    on_call: Callable[[], None] | None = None,
    on_busy: Callable[[], None] | None = None,
) -> stages.Tally:
    """Let the language model read the sessions that are due or, in a backfill, all. It follows a pass."""
    if config.scribe.backend == "offline":
        return stages.Tally()
    from miner.mining.journal.keeping import Round

    with journal_lock(store.path, on_busy):
        kept = Round(store, config, on_call or (lambda: None))
        kept.run(backfill)
    return stages.Tally(new=len(kept.changes.new), updated=len(kept.changes.updated), notes=kept.notes)


def estimate_pass(
    store: Store,
    config: Config,
    paths: Sequence[str],
    progress: Progress | None,
    admits: Callable[[str], bool] = lambda path: True,
) -> dict[str, Any]:
    """Read the transcripts, and work out what the language-model scribe would be sent of those that it `admits`."""
    from miner.mining.journal.plan import Scope, estimate

    run = Pass(store, config, paths, progress=progress)
    with mining_lock(store.path):
        check_store(run)
        read_transcripts(run)
        mine_sessions(run)  # the prompts mark the triggers
        return estimate(store, config, Scope(admits=admits))
