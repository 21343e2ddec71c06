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

LOOK_SECONDS = 60
# After a run that made no call, such as at a cap, or whose last call failed.
REST_SECONDS = 900

log = logging.getLogger(__name__)


class JournalRunner:
    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._next_look = self._rested_at = 0.0
        self._last_call = 0

    def look_soon(self) -> None:
        self._next_look = 0.0

    def tick(self, config: Config) -> None:
        if config.scribe.backend == "offline" or (self._worker and not self._worker.is_done()):
            return
        if not self._worker and time.monotonic() < max(self._next_look, self._rested_at):
            return
        self._next_look = time.monotonic() + LOOK_SECONDS
        try:
            with closing(open_store(locations.database())) as store:
                if self._worker:
                    self._finish(in_vain=calls.latest(store) == self._last_call or bool(calls.last_error(store)))
                elif schedule.due_projects(store):
                    self._last_call, self._worker = calls.latest(store), Worker("--journal")
        except EXPECTED as error:
            self._finish(in_vain=True)
            log.warning("Could not start the language-model scribe: %s", explain(error))

    def stop(self) -> None:
        self._finish(in_vain=False)

    def _finish(self, in_vain: bool) -> None:
        if self._worker and (failure := self._worker.finish()):
            log.warning("The language-model scribe failed: %s", failure)
        self._worker, self._rested_at = None, time.monotonic() + REST_SECONDS if in_vain else 0.0
