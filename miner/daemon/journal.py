"""Runs the language model's calls in a process of their own, beside the passes, whenever some are due."""

import logging
import time
from contextlib import closing

from miner.config.settings import Config
from miner.daemon.worker import Worker
from miner.mining.journal import schedule
from miner.store import calls
from miner.store.faults import EXPECTED, explain
from miner.store.opening import open_store
from miner.system import locations

CHECK_SECONDS = 60
# The pause after a run that made no call, such as at a cap, or whose last call failed.
REST_SECONDS = 900

log = logging.getLogger(__name__)


class JournalRunner:
    """Starts the journal's process when calls are due, and collects it when it has ended."""

    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._next_check = self._rested_at = 0.0
        self._last_call = 0

    def check_soon(self) -> None:
        self._next_check = 0.0

    def tick(self, config: Config) -> None:
        if config.scribe.backend == "offline" or (self._worker and not self._worker.is_done()):
            return
        if not self._worker and time.monotonic() < max(self._next_check, self._rested_at):
            return
        self._next_check = time.monotonic() + CHECK_SECONDS
        try:
            with closing(open_store(locations.database())) as store:
                if self._worker:
                    self._finish(needs_rest=calls.latest(store) == self._last_call or bool(calls.last_error(store)))
                elif schedule.due_projects(store):
                    self._last_call, self._worker = calls.latest(store), Worker("--journal")
        except EXPECTED as error:
            self._finish(needs_rest=True)
            log.warning("Could not start the language-model scribe: %s", explain(error))

    def stop(self) -> None:
        self._finish(needs_rest=False)

    def _finish(self, needs_rest: bool) -> None:
        if self._worker and (failure := self._worker.finish()):
            log.warning("The language-model scribe failed: %s", failure)
        self._worker, self._rested_at = None, time.monotonic() + REST_SECONDS if needs_rest else 0.0
