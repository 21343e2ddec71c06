"""Notices changed transcripts. It only gives hints: the scheduled scan is the truth."""

import errno
import logging
import os
import time
from collections.abc import Callable, Iterable

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from miner.transcripts.discovery import ENDINGS

CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
]
RETRY_SECONDS = 60

log = logging.getLogger(__name__)


class Watcher(events.FileSystemEventHandler):
    """Calls `on_change`, from another thread, when a transcript may have changed."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.on_change = on_change
        self.fault: str | None = None
        self._observer: BaseObserver | None = None
        self._watched: dict[str, int] = {}
        self._started = 0.0

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if event.is_directory or os.fsdecode(event.dest_path or event.src_path).endswith(ENDINGS):
            self.on_change()

    def follow(self, paths: Iterable[str]) -> None:
        """Watch those of `paths` that exist by now. Call it often: it does nothing while all is well."""
        present = {path: inode for path in paths if (inode := _inode(path))}
        if present == self._watched and (self._is_whole() or time.monotonic() - self._started < self._patience()):
            return
        self.stop()
        self._watched, self._started = present, time.monotonic()
        self._observer = Observer()
        self._observer.start()
        try:
            for path in present:
                folder = path if os.path.isdir(path) else os.path.dirname(path)
                self._observer.schedule(self, os.path.realpath(folder), recursive=folder == path, event_filter=CHANGES)
        except OSError as error:
            self._report(error)
        else:
            self.fault = None
            self.on_change()  # for whatever happened while nothing watched

    def stop(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
            self._observer = None

    def _is_whole(self) -> bool:
        """A watch ends when its folder is deleted, and a new folder may get the same inode."""
        return not self.fault and (not self._observer or all(watch.is_alive() for watch in self._observer.emitters))

    def _patience(self) -> float:
        return RETRY_SECONDS if self.fault else 0

    def _report(self, error: OSError) -> None:
        advice = " Raise fs.inotify.max_user_watches or max_user_instances." * (
            error.errno in (errno.ENOSPC, errno.EMFILE)
        )
        fault = f"cannot watch the transcripts ({error.strerror or error}), so only scheduled passes read them.{advice}"
        if fault != self.fault:
            log.warning("The daemon %s", fault)
        self.fault = fault


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None
