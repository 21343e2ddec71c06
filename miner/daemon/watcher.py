"""Notices changed transcripts. It can miss some, which the next scheduled pass then finds."""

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


class _Source(events.FileSystemEventHandler):
    """One configured folder or file. Changes are reported under that path, even if it is a symbolic link."""

    def __init__(self, path: str, on_change: Callable[[list[str]], None]) -> None:
        self.path, self.on_change = path, on_change
        self.real_path = os.path.realpath(path)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        changed = os.fsdecode(event.dest_path or event.src_path)
        if changed == self.real_path:
            self.on_change([self.path])
        elif changed.startswith(self.real_path + os.sep) and (event.is_directory or changed.endswith(ENDINGS)):
            self.on_change([self.path + changed.removeprefix(self.real_path)])


class Watcher:
    """Calls `on_change`, from another thread, with the transcripts or folders that may have changed."""

    def __init__(self, on_change: Callable[[list[str]], None]) -> None:
        self.on_change = on_change
        self.fault: str | None = None
        self._observer: BaseObserver | None = None
        self._watched: dict[str, int] = {}
        self._started = 0.0

    def follow(self, paths: Iterable[str]) -> bool:
        """Watch those of `paths` that exist by now. Call it often: it does nothing while all is well.

        Returns True if watching began anew, so that changes may have been missed.
        """
        present = {path: inode for path in paths if (inode := _inode(path))}
        waits_to_retry = self.fault and time.monotonic() - self._started < RETRY_SECONDS
        if present == self._watched and (self._is_working() or waits_to_retry):
            return False
        self.stop()
        self._watched, self._started = present, time.monotonic()
        self._observer = Observer()
        self._observer.start()
        try:
            for path in present:
                source, is_folder = _Source(path, self.on_change), os.path.isdir(path)
                folder = source.real_path if is_folder else os.path.dirname(source.real_path)
                self._observer.schedule(source, folder, recursive=is_folder, event_filter=CHANGES)
        except OSError as error:
            self._report(error)
            return False
        self.fault = None
        return True

    def stop(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
            self._observer = None

    def _is_working(self) -> bool:
        """A watch ends when its folder is deleted, and a new folder may get the same inode."""
        return not self.fault and (not self._observer or all(watch.is_alive() for watch in self._observer.emitters))

    def _report(self, error: OSError) -> None:
        fault = f"cannot watch the transcripts ({error.strerror or error}), so only scheduled passes read them."
        if error.errno in (errno.ENOSPC, errno.EMFILE):
            fault += " Raise fs.inotify.max_user_watches or max_user_instances."
        if fault != self.fault:
            log.warning("The daemon %s", fault)
        self.fault = fault


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None
