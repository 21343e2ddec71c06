"""Tells a Codex thread's own turns from those that a fork copied from its ancestors.

A fork repeats its parent's lines under the time of the fork. But the ids of threads and turns are UUIDs of version 7,
which begin with the time at which they were made, so a turn that is older than the thread is a copy.
"""

import re
from datetime import datetime
from typing import NamedTuple

from miner.transcripts.codex_records import Payload
from miner.transcripts.reader import Conversation, utc

VERSION_7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-")
# Without ids for turns, the copies are the lines that were written this soon after the fork's first line.
COPYING_SECONDS = 1


class Thread(NamedTuple):
    conversation: Conversation
    created: str

    @classmethod
    def of(cls, meta: Payload, default_name: str, at: str) -> "Thread":
        name = meta.id if isinstance(meta.id, str) else default_name
        is_subagent = isinstance(meta.source, dict) and "subagent" in meta.source
        created = time_in_id(name) or utc(meta.timestamp) or at
        return cls(Conversation("codex", name, name if is_subagent else ""), created)


class Ancestry:
    """The threads that a rollout names: its own, and those that it was forked from."""

    def __init__(self, meta: Payload, file_name: str, at: str) -> None:
        self.own, self._opened_at = Thread.of(meta, file_name, at), at
        self._ancestors: dict[str, Thread] = {}
        self.described = {self.own.conversation.name}
        if isinstance(meta.forked_from_id, str):
            self._ancestors[meta.forked_from_id] = Thread.of(Payload(id=meta.forked_from_id), "", "")

    def add(self, meta: Payload) -> bool:
        """Take note of a later `session_meta`. Returns whether it describes another thread than those before."""
        thread = Thread.of(meta, self.own.conversation.name, "")
        if not self._ancestors or thread.conversation.name in self.described:
            return False
        self.described.add(thread.conversation.name)
        self._ancestors[thread.conversation.name] = thread
        return True

    def origin(self, turn_started: str, written_at: str) -> tuple[Conversation, str] | None:
        """For a copied line, the thread that it comes from and the time of its turn. None for the thread's own."""
        if not self._ancestors:
            return None
        ancestors = sorted(self._ancestors.values(), key=lambda thread: thread.created)
        if turn_started:
            if turn_started >= self.own.created:
                return None
            earlier = [thread for thread in ancestors if thread.created <= turn_started] or ancestors[:1]
            return earlier[-1].conversation, turn_started
        waited = datetime.fromisoformat(written_at) - datetime.fromisoformat(self._opened_at)
        if waited.total_seconds() >= COPYING_SECONDS:
            return None
        return ancestors[-1].conversation, ancestors[-1].created or written_at


def turn_start(payload: Payload) -> str:
    """When the turn that this record opens really began, or an empty string if it does not say."""
    if from_id := time_in_id(payload.turn_id):
        return from_id
    # Whole seconds: the turn may have begun up to a second later.
    return utc(payload.started_at + 0.999) if isinstance(payload.started_at, int) else ""


def time_in_id(uuid: object) -> str:
    found = VERSION_7.match(uuid) if isinstance(uuid, str) else None
    return utc(int(found[1] + found[2], 16) / 1000) if found else ""
