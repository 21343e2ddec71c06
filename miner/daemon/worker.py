"""Runs one pass in a process of its own, at low priority. Its RAM is freed when it ends."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

from miner.config.settings import load_config
from miner.store import rotation
from miner.store.faults import EXPECTED, explain
from miner.store.locks import mining_lock, refuse_to_wait
from miner.store.opening import open_store
from miner.system import locations
from miner.system.logs import log_to_file, log_to_terminal

NICENESS = 10
STOP_SECONDS = 5

log = logging.getLogger("miner.worker")


class Worker:
    """The daemon's handle on a running pass."""

    def __init__(self, *arguments: str) -> None:
        self.started = time.monotonic()
        # -P keeps a folder named miner in the working directory from being imported.
        command = [sys.executable, "-P", "-m", "miner.daemon.worker", *arguments]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)

    def is_done(self) -> bool:
        return self.process.poll() is not None

    def finish(self) -> str | None:
        """End the pass if it still runs, with all that it started. Returns why it failed, if it did."""
        if not self.is_done():
            self.process.terminate()
            try:
                self.process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(self.process.pid, signal.SIGKILL)
        reason = self.process.communicate()[0].decode(errors="replace").strip()
        if status := self.process.returncode:
            return reason or f"the pass ended with status {status}. See {locations.logs()}."
        return None


def work(mine: bool = True, journal: bool = True) -> None:
    """Make one pass at low priority, and then the calls to a language model and the backup that are due."""
    from miner.pipeline import Pass, keep_journal, run_pass

    os.nice(NICENESS)
    log_to_file("mining.log")
    config = load_config()
    with closing(open_store(locations.database())) as store:
        done = run_pass(store, config) if mine else Pass(store, config)
        if journal:
            with suppress(BlockingIOError):  # another process is calling the model
                done.tally.add(keep_journal(store, config, backfill=False, on_busy=refuse_to_wait))
        with mining_lock(store.path):  # a purge must not pass between the copy and its place in the folder
            rotation.back_up_if_due(store)
    if done.intake.events or done.tally.new or done.tally.updated:
        log.info("%d new events, %d new memories, %d updated", done.intake.events, done.tally.new, done.tally.updated)
    for note in done.tally.notes:
        log.warning("%s", note)


def _end_with_the_daemon() -> None:
    """Stop this process when its standard input closes, which happens however the daemon dies."""
    os.read(0, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _main() -> None:
    log_to_terminal()
    # SIGTERM becomes an exception, so that clean-up code can end the scribe's child processes too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    threading.Thread(target=_end_with_the_daemon, daemon=True).start()
    sys.excepthook = lambda *crash: log.error("The pass crashed", exc_info=crash)
    try:
        work(mine="--journal" not in sys.argv, journal="--no-journal" not in sys.argv)
    except EXPECTED as error:
        print(explain(error)[:1000])
        sys.exit(1)


if __name__ == "__main__":
    _main()
