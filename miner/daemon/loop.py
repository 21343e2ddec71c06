"""The daemon's main loop."""

import logging
import os
import signal
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import miner
from miner.config.settings import Config, load_config
from miner.daemon.agenda import Agenda
from miner.daemon.journal import JournalRunner
from miner.daemon.live import Need, read_changes
from miner.daemon.responder import Responder
from miner.daemon.server import serving
from miner.daemon.watcher import Watcher
from miner.daemon.worker import Worker
from miner.store.connection import Store
from miner.store.database_file import FORMAT, version
from miner.store.faults import EXPECTED, explain
from miner.store.locks import locked
from miner.store.opening import open_store
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.logs import log_to_file
from miner.transcripts import discovery

IDLE_TICK_SECONDS = 1.0
BUSY_TICK_SECONDS = 0.05

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, config: Config) -> None:
        self.config, self.config_time = config, _config_time()
        self.responder = Responder(config)
        self.agenda = Agenda(config.schedule)
        self.watcher = Watcher(self.agenda.note_changes)
        self.config_is_valid = True
        self.worker: Worker | None = None
        self.journal = JournalRunner()
        self.passes = 0
        self.fault: str | None = None

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if "event" in request:
            return self.responder.answer(request["event"])
        if "search" in request:
            return self.responder.search(request["search"])
        return {
            "pid": os.getpid(),
            "version": miner.__version__,
            "mining": self.worker is not None,
            "passes": self.passes,
            "next_pass": self.agenda.next_scheduled().strftime("%Y-%m-%dT%H:%M:%SZ"),
            "faults": [fault for fault in (self.fault, self.watcher.fault) if fault],
        }

    def tick(self) -> None:
        """Do whatever has come due."""
        self._reload_config()
        if self.watcher.follow(discovery.configured(self.config.sources)):
            self.agenda.request_pass()
        if self.worker and self.worker.is_done():
            self._after_pass(self.worker.finish(), time.monotonic() - self.worker.started)
        if self.config_is_valid and self.passes and not self.fault:
            self.journal.tick(self.config)
        if changed := self.agenda.take_changes():
            self._read(changed)
        if not self.worker and self.agenda.take_pass():
            try:
                self.worker = Worker("--no-journal")
            except OSError as error:
                self._after_pass(f"it could not be started: {explain(error)}", 0)

    def pause(self) -> float:
        return BUSY_TICK_SECONDS if self.worker else IDLE_TICK_SECONDS

    def stop(self) -> None:
        self.watcher.stop()
        self.agenda.stop()
        self.journal.stop()
        if self.worker:
            self.worker.finish()

    def _read(self, changed: set[str]) -> None:
        # After a fault or with an invalid config, reading is left to a pass, which checks the store and the config.
        is_healthy = self.config_is_valid and not self.fault
        match read_changes(self.config, changed) if is_healthy else Need.PASS:
            case Need.PASS:
                self.agenda.request_pass_after_rest()
            case Need.FOLLOW_UP:
                self.agenda.request_follow_up()
            case Need.READ_LATER:
                self.agenda.note_changes(changed)

    def _after_pass(self, failure: str | None, seconds: float) -> None:
        self.worker = None
        self.passes += 1
        self.journal.check_soon()
        self.agenda.note_pass(seconds, failed=bool(failure))
        fault = failure and f"the last pass failed: {failure}"
        if fault and fault != self.fault:
            log.warning("A pass failed, and will be tried again: %s", failure)
        self.fault = fault
        _refuse_newer_store()

    def _reload_config(self) -> None:
        if self.config_time == (changed := _config_time()):
            return
        self.config_time = changed
        try:
            config = load_config()
        except MinerError as error:
            log.warning("Keeping the earlier schedule: %s", error)
            self.config_is_valid = False
            return
        if config.embedding != self.config.embedding:
            self.responder = Responder(config)
        if (config.scribe, config.sources) != (self.config.scribe, self.config.sources):
            self.journal.stop()  # it must send nothing more under the old settings
        self.config, self.config_is_valid = config, True
        self.agenda.plan(config.schedule)


def run_daemon(on_ready: Callable[[], None]) -> None:
    """Run until SIGTERM or Ctrl-C."""
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN:  # as nohup leaves it
            signal.signal(number, lambda caught, _: signals.append(caught))
    os.umask(0o077)
    config = load_config()
    with locked(Path(locations.home(), "daemon.lock"), _refuse_second_daemon):
        with suppress(sqlite3.OperationalError):  # a locked store or full disk is temporary; each pass reports it
            open_store(locations.database()).close()
        log_to_file("daemon.log")
        daemon = Daemon(config)
        try:
            with serving(daemon.answer):
                log.info("miner %s started", miner.__version__)
                on_ready()
                while not signals:
                    daemon.tick()
                    daemon.agenda.wait(daemon.pause())
        finally:
            daemon.stop()
            log.info("Stopped")


def _refuse_second_daemon() -> None:
    raise MinerError(f"a daemon is already running on {locations.database()}. `miner status` shows it.")


def _refuse_newer_store() -> None:
    """Raise if a newer version has migrated the store. The service then restarts the daemon as that version."""
    try:
        with closing(Store(Path(locations.database()))) as store:
            found = version(store.conn)
    except EXPECTED:  # the pass has reported it
        return
    if found > FORMAT:
        raise MinerError(f"a newer version of miner has moved the store to format {found}, so this daemon stops.")


def _config_time() -> int | None:
    try:
        return os.stat(locations.config()).st_mtime_ns
    except OSError:
        return None
