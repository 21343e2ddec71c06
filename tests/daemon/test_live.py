from miner.config.settings import Config
from miner.daemon import live
from miner.daemon.live import Need
from miner.store.locks import mining_lock


def need(transcript):
    return live.read_changes(Config(), [str(transcript.path)])


def test_only_what_may_teach_something_asks_for_a_pass(transcript):
    assert need(transcript.user_says("Add a footer.")) == Need.PASS
    assert need(transcript.agent_says("Understood.")) == Need.FOLLOW_UP
    assert need(transcript.agent_runs("ls").agent_says("Building.")) == Need.NOTHING
    assert need(transcript.agent_runs("make", fails="make: not found")) == Need.NOTHING
    assert need(transcript.agent_runs("just build")) == Need.FOLLOW_UP


def test_a_large_addition_is_left_to_a_pass(transcript, store, monkeypatch):
    monkeypatch.setattr(live, "LARGEST_ADDITION", 3000)
    assert need(transcript.agent_says("word " * 1000)) == Need.PASS
    assert store.value("SELECT count(*) FROM events") == 0


def test_it_does_not_wait_for_another_process_that_mines(transcript, store):
    with mining_lock(store.path):
        assert need(transcript.user_says("Add a footer.")) == Need.READ_LATER
