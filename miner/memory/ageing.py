"""Lets memories fade by tier, and archives those that have."""

from bisect import bisect_right

from miner.store import ages
from miner.store.ages import Age, Life
from miner.store.connection import Store, transaction

# In days of work. A memory is archived after two half-lives: 30 days, or 180.
HALF_LIVES = {"ephemeral": 15.0, "active": 90.0, "durable": float("inf")}
FADED = 0.25
AGAIN_AND_AGAIN = 3


def age(store: Store) -> None:
    """Bring each memory's age up to date. New evidence renews an archived memory, which then comes back.

    Only days after a memory was stored count against it, so a backfill of old transcripts archives nothing.
    """
    worked = ages.worked_days(store)
    changes = []
    for life in ages.lives(store):
        days, tier = worked.get(life.project_id, []), _tier(life)
        strength = round(0.5 ** (_after(days, life.renewed) / HALF_LIVES[tier]), 3)
        current = Age(tier, _after(days, life.last_seen), strength, f"{life.confirmations} {life.renewed}")
        rests = life.status == "archived" and current.evidence == (life.stored or current).evidence
        status = "archived" if rests or strength <= FADED else "active"
        if (current, status) != (life.stored, life.status):
            changes.append((life.memory_id, current, status))
    if changes:
        with transaction(store):
            for change in changes:
                ages.save(store, *change)


def _tier(life: Life) -> str:
    if life.kept or life.confirmations >= AGAIN_AND_AGAIN:
        return "durable"
    return "active" if life.confirmations > 1 or life.used else "ephemeral"


def _after(days: list[str], moment: str) -> int:
    return len(days) - bisect_right(days, moment[:10])
