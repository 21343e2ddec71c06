"""What the hook has said in a session so far.

It is kept in a small file per session rather than in the store, so that the hook never waits for a write lock
that mining holds.
"""

from __future__ import annotations

import fcntl
import json
import os
import time
from contextlib import suppress

from miner.system import session_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEPT_SECONDS = 30 * 86400  # as long as Claude Code keeps a session that could be resumed


class Context:
    """What one agent or subagent has been told. The session's file is locked for the length of a `with` block.

    If the file cannot be written, the state starts empty each time: better to repeat a memory than to say nothing.
    """

    def __init__(self, session: str, subagent: str) -> None:
        self._session, self._subagent = session, subagent
        self._file: int | None = None
        self._saved = b""
        self._state: dict[str, Any] = {}

    def __enter__(self) -> Context:
        try:
            if self._session:
                self._file = _locked(self._session)
                self._saved = os.read(self._file, 1 << 24)
                self._state = dict(json.loads(self._saved or b"{}"))
        except (OSError, ValueError, TypeError):
            self._state = {}
        own = self._state.setdefault("agents", {}).get(self._subagent, {})
        self.stated: set[int] = set(own.get("stated", ()))
        self.known: set[int] = set(own.get("known", ()))  # the instruction files say these already
        self.at_their_moment: set[int] = set(own.get("at_their_moment", ()))  # fixes and routines, beyond the brief
        self.spent: int = own.get("spent", 0)
        self.unlogged: list[dict[str, Any]] = self._state.get("unlogged", [])
        return self

    def __exit__(self, *error: object) -> None:
        if self._file is None:
            return
        own = {name: sorted(getattr(self, name)) for name in ("stated", "known", "at_their_moment")} | {
            "spent": self.spent
        }
        self._state["agents"][self._subagent] = own
        data = json.dumps(self._state | {"unlogged": self.unlogged}).encode()
        if data != self._saved and not error[0]:
            with suppress(OSError):  # a full disk
                os.ftruncate(self._file, os.pwrite(self._file, data, 0))
        os.close(self._file)

    def restart(self) -> None:
        """Forget what was said, because the conversation was cleared or compacted."""
        self.stated, self.known, self.at_their_moment, self.spent = set(), set(), set(), 0


def drop_old() -> None:
    """Delete the state of sessions that ended long ago."""
    with suppress(OSError):  # there are none yet, or another session got there first
        for entry in os.scandir(session_files.folder()):
            if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                os.unlink(entry.path)


def _locked(session: str) -> int:
    os.makedirs(session_files.folder(), mode=0o700, exist_ok=True)
    file = os.open(session_files.path_of(session), os.O_RDWR | os.O_CREAT, 0o600)
    # Bounded, since a daemon that was stopped while it held the lock would hold it for good.
    for _ in range(100):
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            time.sleep(0.005)
    return file
