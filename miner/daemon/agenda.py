"""Schedules the daemon's work: passes at each interval, retries, and reading transcripts once they go quiet."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from miner.config.settings import Schedule

# A transcript that never goes quiet is still read after this many debounce periods.
MOST_DEBOUNCES = 2
LONGEST_REST_SECONDS = 5
FOLLOW_UP_SECONDS = 30
RETRY_SECONDS = 30
CLOCK_JUMP_SECONDS = 30

log = logging.getLogger(__name__)


class Agenda:
    """Tracks which work is due. APScheduler's jobs only set flags, and the main loop does the work."""

    def __init__(self, schedule: Schedule) -> None:
        self._wake, self._pass_due, self._read_due = threading.Event(), threading.Event(), threading.Event()
        self._lock = threading.Lock()
        self._changed: set[str] = set()
        self._first_change = self._rested_at = self._next_follow_up = 0.0
        self._skew = time.time() - time.monotonic()
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": DebugExecutor()},  # runs the jobs in the scheduler's own thread
            job_defaults={"coalesce": True, "misfire_grace_time": None},
        )
        self._scheduler.start()
        self.plan(schedule)

    def plan(self, schedule: Schedule) -> None:
        """Ask for a pass now, and then at each interval."""
        self.schedule = schedule
        self.request_pass()
        self._scheduler.add_job(
            self.request_pass, "interval", seconds=schedule.interval, id="interval", replace_existing=True
        )

    def next_scheduled(self) -> datetime:
        moment: datetime = self._scheduler.get_job("interval").next_run_time
        return moment

    def request_pass(self) -> None:
        self._pass_due.set()
        self._wake.set()

    def request_pass_after_rest(self) -> None:
        """Ask for a pass after a pause as long as the last pass, so that a busy session cannot keep a core mining.

        The pause is at most LONGEST_REST_SECONDS.
        """
        self._run_once("rested", self.request_pass, self._rested_at - time.monotonic())

    def request_follow_up(self) -> None:
        """Ask for a pass that is not urgent. There is at most one of these every FOLLOW_UP_SECONDS."""
        if not self._scheduler.get_job("follow-up"):
            delay = max(0, self._next_follow_up - time.monotonic())
            self._next_follow_up = time.monotonic() + delay + FOLLOW_UP_SECONDS
            self._run_once("follow-up", self.request_pass_after_rest, delay)

    def note_changes(self, paths: Iterable[str]) -> None:
        """Have these paths read once nothing has changed for the debounce period. Any thread may call this."""
        with self._lock:
            if not self._changed:
                self._first_change = time.monotonic()
            self._changed.update(paths)
            latest = self._first_change + MOST_DEBOUNCES * self.schedule.debounce - time.monotonic()
        self._run_once("debounce", self._request_read, min(self.schedule.debounce, latest))

    def note_pass(self, seconds: float, failed: bool) -> None:
        self._rested_at = time.monotonic() + min(seconds, LONGEST_REST_SECONDS)
        if failed:
            self._run_once("retry", self.request_pass, RETRY_SECONDS)

    def wait(self, timeout: float) -> None:
        """Sleep until some work comes due, or for `timeout` seconds."""
        self._wake.wait(timeout)
        self._wake.clear()

    def take_pass(self) -> bool:
        """Return whether a pass is due. If so, the caller must start one."""
        self._notice_clock_jump()
        if is_due := self._pass_due.is_set():
            self._pass_due.clear()
        return is_due

    def take_changes(self) -> set[str]:
        """Return the changed paths that are due to be read, and forget them."""
        if not self._read_due.is_set():
            return set()
        self._read_due.clear()
        with self._lock:
            changed, self._changed = self._changed, set()
        return changed

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)

    def _request_read(self) -> None:
        self._read_due.set()
        self._wake.set()

    def _run_once(self, name: str, job: Callable[[], None], delay: float) -> None:
        """Run `job` after `delay` seconds, in place of a waiting job of that name."""
        moment = datetime.now(UTC) + timedelta(seconds=max(0, delay))
        self._scheduler.add_job(job, "date", run_date=moment, id=name, replace_existing=True)

    def _notice_clock_jump(self) -> None:
        """Plan again if the machine slept or the clock was set, since the scheduler's timers are then wrong."""
        before, self._skew = self._skew, time.time() - time.monotonic()
        if abs(jump := self._skew - before) > CLOCK_JUMP_SECONDS:
            log.warning("The clock jumped by %+.0f seconds, or the machine slept. Mining now.", jump)
            if self._scheduler.get_job("follow-up"):
                self._scheduler.modify_job("follow-up", next_run_time=datetime.now(UTC))
            self.plan(self.schedule)
