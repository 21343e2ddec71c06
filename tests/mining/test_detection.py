import pytest

from miner.mining import detection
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
