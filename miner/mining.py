"""One round of mining: events -> triggers -> candidates -> memories."""

from dataclasses import dataclass

from miner.config import Config
from miner.store.connection import Store


@dataclass(frozen=True)
class Tally:
    """What a round changed."""

    sessions: int = 0
    triggers: int = 0
    new: int = 0
    updated: int = 0
    notes: tuple[str, ...] = ()


def mine(store: Store, config: Config, backfill: bool = False) -> Tally:
    return Tally()


def funnel(store: Store) -> dict[str, int]:
    return {}
