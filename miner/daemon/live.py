"""Stores what running sessions have just written, and decides whether that is worth a pass.

A pass takes a new process and about a second of processor time. Most of what an agent writes is tool calls that
worked, which teach nothing, so the daemon stores small additions itself and leaves those to the next scheduled pass.
"""

from collections.abc import Iterable
from contextlib import closing
from enum import Enum, auto
from pathlib import Path

from miner.config.settings import Config
from miner.store import events
from miner.store.faults import EXPECTED
from miner.store.locks import mining_lock, refuse_to_wait
from miner.store.opening import open_store
from miner.system import locations
from miner.transcripts.ingest import ingest_additions

# Reading more than this in the daemon would delay its answers to hooks.
LARGEST_ADDITION = 2_000_000
# A fix is looked for in this many events after a failure.
EVENTS_AFTER_FAILURE = 10


class Need(Enum):
    """What the daemon should do next about a change."""

    NOTHING = auto()
    PASS = auto()
    FOLLOW_UP = auto()  # a pass, but there is no hurry
    READ_LATER = auto()  # another process is mining


def read_changes(config: Config, paths: Iterable[str]) -> Need:
    """Store the additions to `paths`. Whatever cannot be done here is left to a pass, which also reports faults."""
    try:
        with (
            mining_lock(Path(locations.database()), refuse_to_wait),
            closing(open_store(locations.database())) as store,
        ):
            before = events.last_id(store)
            is_whole = ingest_additions(store, config, paths, LARGEST_ADDITION)
            if not is_whole or events.has_prompt_after(store, before):
                return Need.PASS
            return Need.FOLLOW_UP if events.has_follow_up_after(store, before, EVENTS_AFTER_FAILURE) else Need.NOTHING
    except BlockingIOError:
        return Need.READ_LATER
    except EXPECTED:
        return Need.PASS
