import pytest

from miner.config.settings import Schedule
from miner.daemon import agenda as module


class Clocks:
    """Stands in for the time module, so that a test can let time pass, sleep, or set the clock."""

    steady = wall = 1000.0

    def monotonic(self):
        return self.steady

    def time(self):
        return self.wall

    def wait(self, seconds):
        self.steady += seconds
        self.wall += seconds


@pytest.fixture
def clocks(monkeypatch):
    monkeypatch.setattr(module, "time", fake := Clocks())
    return fake


@pytest.fixture
def agenda(clocks):
    made = module.Agenda(Schedule(interval=900, debounce=2))
    assert made.take()
    yield made
    made.stop()


def test_a_burst_of_changes_gives_one_pass_once_it_is_quiet(agenda, clocks):
    for _ in range(5):
        agenda.note_change()
        clocks.wait(1)
        assert not agenda.take()
    clocks.wait(1)
    assert (agenda.take(), agenda.take()) == (True, False)


def test_a_session_that_never_goes_quiet_is_still_read(agenda, clocks):
    due = []
    for _ in range(45):
        agenda.note_change()
        clocks.wait(1)
        due.append(agenda.take())
    assert sum(due) == 2


@pytest.mark.parametrize("jump", [8 * 3600, -8 * 3600])
def test_sleep_or_a_clock_jump_gives_one_pass_and_a_message(agenda, clocks, caplog, jump):
    clocks.wall += jump
    assert (agenda.take(), agenda.take()) == (True, False)
    assert "The clock jumped" in caplog.text


def test_a_failed_pass_is_tried_again_before_the_interval_is_over(agenda, clocks):
    agenda.note_pass(1, failed=True)
    assert not agenda.take()
    clocks.wait(module.RETRY_SECONDS)
    assert agenda.take()
