from datetime import timedelta

import pytest

from miner.mining import detection
from miner.mining.offline import scribe
from miner.store import findings
from miner.system.helpers import Helper


@pytest.mark.parametrize("helpers_work", [True, False])
def test_helper_processes_find_what_the_parent_finds_and_may_fail(teach, store, monkeypatch, helpers_work):
    teach("Always squash commits before merging.", "No, use pnpm instead.", "Never log customer emails.")
    rows = "SELECT event_id, kind, score FROM triggers WHERE kind != 'repeat'"
    alone = store.execute(rows).fetchall()
    store.execute("DELETE FROM triggers")
    findings.mark_all_sessions(store)
    monkeypatch.setattr(detection, "PARALLEL_SESSIONS", 1)
    monkeypatch.setattr(detection, "helper_count", lambda most: 2)
    if helpers_work:
        monkeypatch.setattr(detection, "_find", None)
    else:
        monkeypatch.setattr(detection, "Helper", lambda module, work: Helper(module, b""))
    assert sum(detection.detect(store, findings.changed_sessions(store))) == len(alone) > 2
    assert store.execute(rows).fetchall() == alone


def test_grouping_beside_the_helpers_takes_the_candidates_in_the_order_in_which_they_were_said(
    new_transcript, cli, monkeypatch
):
    long = new_transcript(day=1).user_says("Build the cart page").agent_says("Done.")
    new_transcript(day=2).user_says("Never log customer emails.")
    new_transcript(day=3).user_says("Always squash commits before merging.")
    long.time += timedelta(days=5)
    long.user_says("Please check the totals once more")
    placed, real = [], scribe.place
    monkeypatch.setattr(scribe, "place", lambda store, new: (placed.append(new.at), real(store, new)))
    monkeypatch.setattr(detection, "PARALLEL_SESSIONS", 1)
    monkeypatch.setattr(detection, "SESSIONS_PER_COMMIT", 1)
    monkeypatch.setattr(detection, "helper_count", lambda most: 2)
    cli("backfill")
    assert placed == sorted(placed) and len(placed) == 4
