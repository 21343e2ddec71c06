"""Lowers each memory's strength as time passes, and archives those that have faded."""

from bisect import bisect_right

from miner.memory.derive import derive
from miner.store import ages
from miner.store.ages import Age, AgeTier, Usage
from miner.store.connection import Store, transaction

# In days of work. A memory is archived after two half-lives: 30 days, or 180.
HALF_LIVES: dict[AgeTier, float] = {"ephemeral": 15.0, "active": 90.0, "durable": float("inf")}
FADED = 0.25
DURABLE_CONFIRMATIONS = 3


def age(store: Store) -> None:
    """Bring each memory's age up to date. New evidence renews an archived memory, which then comes back.

    Only days after a memory was stored count against it, so a backfill of old transcripts archives nothing.
    """
    worked = ages.worked_days(store)
    changes = []
    for usage in ages.usages(store):
        days, tier = worked.get(usage.project_id, []), _tier(usage)
        strength = round(0.5 ** (_days_worked_after(days, usage.renewed) / HALF_LIVES[tier]), 3)
        evidence = f"{usage.confirmations} {usage.renewed}"
        stays_faded = bool(usage.stored and usage.stored.faded and usage.stored.evidence in (evidence, ""))
        current = Age(
            tier, _days_worked_after(days, usage.last_seen), strength, evidence, stays_faded or strength <= FADED
        )
        if current != usage.stored:
            changes.append((usage.memory_id, current))
    if changes:
        with transaction(store):
            for change in changes:
                ages.save(store, *change)
            derive(store)


def _tier(usage: Usage) -> AgeTier:
    if usage.kept or usage.confirmations >= DURABLE_CONFIRMATIONS:
        return "durable"
    return "active" if usage.confirmations > 1 or usage.used else "ephemeral"


def _days_worked_after(days: list[str], moment: str) -> int:
    return len(days) - bisect_right(days, moment[:10])
