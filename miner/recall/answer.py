"""Answers one event: a recall block or, most often, nothing."""

from __future__ import annotations

import math
import os
import sqlite3
import time

from miner.clients.hook_event import HookEvent
from miner.config.recall import Settings
from miner.recall import block, match, routines
from miner.recall.context import Context, drop_old
from miner.recall.rank import Hit
from miner.recall.reminder import review_reminder
from miner.store.database_file import FORMAT, connect_for_hook, version
from miner.store.folders import project_of
from miner.store.recallable import MemoryLookup
from miner.system import clock, locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from miner.recall.rank import Meaning

# The part of a session's budget that only a failure may use, since a fix is the recall that is surest to help.
FAILURE_RESERVE = 0.1
# Every client passes this much on, in any script.
LONGEST_BLOCK = 3000


def answer(
    event: HookEvent, meaning: Meaning | None = None, task: str = "", until: float = math.inf
) -> dict[str, Any] | None:
    """Return the hook's output, or None if there is no store that this version can read.

    `task` is the session's latest prompt, which only the daemon remembers. After the time `until`, the hook has stopped
    waiting, so TimeoutError is raised rather than recording a recall that no agent received.
    """
    if not os.path.isfile(locations.database()):
        return None
    db = connect_for_hook(locations.database())
    try:
        if not 0 < version(db) <= FORMAT:
            return None
        return _output(db, event, meaning, task, until)
    finally:
        db.close()


def _output(
    db: sqlite3.Connection, event: HookEvent, meaning: Meaning | None, task: str, until: float
) -> dict[str, Any]:
    settings = Settings()
    lookup = MemoryLookup(db, project_of(db, event.cwd), settings.minimum_confidence)
    with Context(event.session, event.subagent) as context:
        output = {}
        if version(db) == FORMAT and not _is_excluded(db, event.cwd, settings):
            output = _recall(lookup, event, context, settings, meaning, task)
            if settings.notice and (event.kind, event.text) == ("start", "startup") and (line := review_reminder(db)):
                output["systemMessage"] = f"{output.get('systemMessage', '')}\n{line}".strip()
        if time.time() > until:
            raise TimeoutError
        if context.unlogged and lookup.log(context.unlogged):
            context.unlogged = []
    if not settings.notice:
        output.pop("systemMessage", None)
    return output


def _is_excluded(db: sqlite3.Connection, folder: str, settings: Settings) -> bool:
    if not (settings.exclude_projects or settings.exclude_paths):
        return False
    from miner.store.exclusions import Exclusions

    return Exclusions(settings.exclude_projects, settings.exclude_paths).covers_folder(db, folder)


def _recall(
    lookup: MemoryLookup, event: HookEvent, context: Context, settings: Settings, meaning: Meaning | None, task: str
) -> dict[str, Any]:
    kind = "failure" if event.kind == "output" else event.kind
    if kind == "start":
        shown, text = _at_start(lookup, event, context, settings)
    else:
        budget = settings.session_characters * (1 if kind == "failure" else 1 - FAILURE_RESERVE)
        room = min(int(budget) - context.spent, LONGEST_BLOCK)
        hits = _matches(lookup, event, meaning, task) if room > block.FRAME else []
        # The best hits are chosen before those already stated are dropped, or each repeat would bring weaker ones.
        fresh = [hit for hit in match.wanted(hits, kind) if _is_news(hit, kind, context)]
        shown = block.fitting(block.prepared(lookup, fresh), room)
        text = block.render(shown)
        context.at_their_moment.update(hit.memory.id for hit in shown if hit.with_steps or kind == "failure")
    if not shown:
        return {}
    context.spent += len(text)
    context.stated.update(hit.memory.id for hit in shown)
    if (kind, event.text) == ("start", "fork"):
        return {}  # a fork still holds the block that its parent was given
    for hit in shown:
        details = {"kind": kind, "cue": hit.matched, "match": hit.match}
        context.unlogged.append(_row(lookup, event, hit.memory.id) | details)
    return {
        "hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text},
        "systemMessage": block.notice(kind, shown),
    }


def _at_start(lookup: MemoryLookup, event: HookEvent, context: Context, settings: Settings) -> tuple[list[Hit], str]:
    from miner.recall.brief import compose

    drop_old()
    if event.text in ("clear", "compact"):
        context.restart()
    brief = compose(lookup, event, settings, context.spent, frozenset(context.stated))
    context.known = set(brief.in_files)
    return brief.shown, brief.text


def _is_news(hit: Hit, kind: str, context: Context) -> bool:
    """Nothing is said twice, except that a routine's steps and a fix come once more at their moment."""
    if hit.with_steps or (kind == "failure" and hit.memory.kind == "fix"):
        return hit.memory.id not in context.at_their_moment
    return hit.memory.id not in context.stated and (kind == "failure" or hit.memory.id not in context.known)


def _matches(lookup: MemoryLookup, event: HookEvent, meaning: Meaning | None, task: str) -> list[Hit]:
    if event.kind == "prompt":
        asked = routines.asked_for(lookup, meaning, event.text)
        others = match.on_prompt(lookup, meaning, event.text)
        return [*asked, *(hit for hit in others if hit.memory.kind != "routine")]
    if event.kind == "file":
        return match.on_file(lookup, meaning, event, task)
    if event.kind == "command":
        from miner.text import shell

        return match.on_command(lookup, meaning, shell.commands(event.command), task)
    return match.on_failure(lookup, event)


def _row(lookup: MemoryLookup, event: HookEvent, memory_id: int) -> dict[str, Any]:
    where = {"project": lookup.project_id, "session": event.session, "subagent": event.subagent}
    return where | {"memory": memory_id, "at": clock.now(), "cue": "", "match": None}
