"""When the next pass is due: on schedule, or once changed transcripts have gone quiet."""

import logging
import math
import threading
import time
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler

from miner.config.settings import Schedule

# A session that never goes quiet is still read after this many debounce periods.
MOST_DEBOUNCES = 10
RETRY_SECONDS = 30
CLOCK_JUMP_SECONDS = 30

log = logging.getLogger(__name__)


class Agenda:
    """Any thread may ask for a pass. Times are monotonic, so no change of the clock can postpone one."""

    def __init__(self, schedule: Schedule) -> None:
        self._lock = threading.Lock()
        self._first_change = self._last_change = self._wanted = math.inf
        self._rested = 0.0
        self._skew = time.time() - time.monotonic()
        self._scheduler = BackgroundScheduler(timezone=UTC)
        self._scheduler.start()
        self.plan(schedule)

    def plan(self, schedule: Schedule) -> None:
        """A pass now, and then one at each interval."""
        self.schedule = schedule
        self.want(0)
        self._scheduler.add_job(
            self.want,
            "interval",
            args=[0],
            seconds=schedule.interval,
            id="pass",
            replace_existing=True,
            coalesce=True,
            misfire_grace_time=None,
        )

    def next_scheduled(self) -> datetime:
        moment: datetime = self._scheduler.get_job("pass").next_run_time
        return moment

    def want(self, delay: float) -> None:
        with self._lock:
            self._wanted = min(self._wanted, time.monotonic() + delay)

    def note_change(self) -> None:
        with self._lock:
            self._last_change = time.monotonic()
            self._first_change = min(self._first_change, self._last_change)

    def note_pass(self, seconds: float, failed: bool) -> None:
        """Rest as long as the pass took, within reason, so that a busy session cannot keep a core mining."""
        self._rested = time.monotonic() + min(seconds, MOST_DEBOUNCES * self.schedule.debounce)
        if failed:
            self.want(RETRY_SECONDS)

    def take(self) -> bool:
        """Whether a pass is due. If so, all that asked for it counts as served."""
        self._catch_up()
        with self._lock:
            debounce = self.schedule.debounce
            quiet = min(self._last_change + debounce, self._first_change + MOST_DEBOUNCES * debounce)
            if time.monotonic() < min(self._wanted, max(quiet, self._rested)):
                return False
            self._first_change = self._last_change = self._wanted = math.inf
            return True

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)

    def _catch_up(self) -> None:
        """The scheduler's timer stands still during sleep, and its dates go wrong when the clock is set back."""
        before, self._skew = self._skew, time.time() - time.monotonic()
        if abs(jump := self._skew - before) > CLOCK_JUMP_SECONDS:
            log.warning("The clock jumped by %+.0f seconds, or the machine slept. Mining now.", jump)
            self.plan(self.schedule)
