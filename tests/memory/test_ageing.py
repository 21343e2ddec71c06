from datetime import timedelta

import pytest

from miner.memory import actions
from miner.memory.ageing import age
from miner.memory.derive import derive
from miner.store import memories
from tests.recalling import came_up

STORED = "2026-03-01T10:00:00.000Z"


@pytest.fixture
def work(store, new_transcript, ingest):
    def on(days, cwd="/home/me/shop"):
        session = new_transcript(cwd=cwd)
        start = session.time
        for day in days:
            session.time = start + timedelta(days=day)
            session.user_says("go on")
        ingest()
        age(store)

    return on


def statuses(store, *ids):
    return [memories.get(store, memory_id).status for memory_id in ids]


def test_each_tier_fades_at_its_own_pace(store, remember, work):
    tiers = [
        remember(f"Rule {number}.", created_at=STORED, **columns)
        for number, columns in enumerate(({}, {"sessions": 2}, {"sessions": 3}, {"pinned": 1}))
    ]
    work(range(1, 30))
    assert statuses(store, *tiers) == ["active"] * 4
    work([30])
    assert statuses(store, *tiers) == ["archived", "active", "active", "active"]
    work(range(31, 400))
    assert statuses(store, *tiers) == ["archived", "archived", "active", "active"]


def test_a_holiday_and_work_elsewhere_archive_nothing(store, remember, work):
    rule = remember("A.", created_at=STORED)
    work([900])
    work(range(1, 60), cwd="/home/me/blog")
    assert statuses(store, rule) == ["active"]


def test_a_backfill_of_old_transcripts_archives_nothing(store, remember, work):
    rule = remember("A.", created_at="2027-01-01T00:00:00.000Z")
    work(range(1, 200))
    assert statuses(store, rule) == ["active"]


def test_a_memory_that_was_used_is_not_ephemeral(store, remember, work, agent):
    rule = remember("A.", created_at=STORED)
    agent.starts()
    work(range(1, 60))
    assert statuses(store, rule) == ["active"]


def test_an_archived_memory_comes_back_with_new_evidence_or_a_vote(store, remember, work):
    seen, voted, untouched = (remember(text, created_at=STORED) for text in "ABC")
    work(range(1, 40))
    came_up(store, seen, 2, "2026-04-09T09:00:00.000Z", None)
    derive(store)
    actions.vote(store, voted, up=True)
    age(store)
    assert statuses(store, seen, voted, untouched) == ["active", "active", "archived"]


def test_a_pass_without_a_new_day_writes_nothing(store, remember, work):
    remember("A.", created_at=STORED)
    work([1, 2])
    before = store.conn.total_changes
    age(store)
    assert store.conn.total_changes == before
