import time

import pytest

from miner.config.settings import Schedule
from miner.daemon import agenda as module
from tests.processes import eventually


@pytest.fixture
def agenda():
    made = module.Agenda(Schedule(interval=900, debounce=0.05))
    assert made.take_pass()
    yield made
    made.stop()


def test_changes_are_read_together_once_they_are_quiet(agenda):
    agenda.schedule = Schedule(debounce=900)
    agenda.note_changes(["a"])
    assert agenda.take_changes() == set()
    agenda.schedule = Schedule(debounce=0.05)
    agenda.note_changes(["b"])
    assert eventually(agenda.take_changes) == {"a", "b"}
    assert (agenda.take_changes(), agenda.take_pass()) == (set(), False)


def test_a_session_that_never_goes_quiet_is_still_read(agenda):
    agenda.schedule = Schedule(debounce=0.3)
    assert eventually(lambda: agenda.note_changes(["a"]) or agenda.take_changes()) == {"a"}


def test_the_first_follow_up_comes_at_once_and_the_next_waits(agenda):
    agenda.request_follow_up()
    assert eventually(agenda.take_pass)
    agenda.request_follow_up()
    time.sleep(0.2)
    assert not agenda.take_pass()


@pytest.mark.parametrize("jump", [8 * 3600, -8 * 3600])
def test_sleep_or_a_clock_jump_gives_one_pass_and_a_message(agenda, monkeypatch, caplog, jump):
    monkeypatch.setattr(time, "time", lambda real=time.time: real() + jump)
    assert (agenda.take_pass(), agenda.take_pass()) == (True, False)
    assert "The clock jumped" in caplog.text


def test_a_failed_pass_is_tried_again_before_the_interval_is_over(agenda, monkeypatch):
    monkeypatch.setattr(module, "RETRY_SECONDS", 0.05)
    agenda.note_pass(1, failed=True)
    assert eventually(agenda.take_pass)
