"""The hook's answer for guards. It is decided in the hook's own process, before recall and without a deadline."""

from __future__ import annotations

import os
import sqlite3

from miner import clients
from miner.clients.hook_event import PROBE, HookEvent
from miner.store import enforced
from miner.system import locations
from miner.system.session_files import SessionFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from miner.guards.check import Guard

WARNED = "warned"


def answer(event: HookEvent, payload: dict[str, Any]) -> dict[str, Any]:
    """Return a denial, a reason to go on working, a warning for the user or, most often, nothing."""
    db = None
    try:
        if not os.stat(locations.database()).st_size:
            raise FileNotFoundError
        db = enforced.connect(locations.database())
        rows = enforced.switched_on(db)
        if event.name == PROBE:
            return {"guards": sorted(row[1] for row in rows)}
        rows = [row for row in rows if row[5] or event.name == "PreToolUse"]
        return _decide(db, rows, event, payload) if rows and event.name != "SessionStart" else {}
    except FileNotFoundError:
        is_lost = any(map(os.path.exists, locations.witnesses(locations.database())))
        return _warning(event, "guards and recall are off, because the store is missing or empty") if is_lost else {}
    except (sqlite3.Error, OSError) as error:
        return _warning(event, f"guards are off, because the store cannot be read ({error})")
    finally:
        if db:
            db.close()


def _decide(db: sqlite3.Connection, rows: list[Any], event: HookEvent, payload: dict[str, Any]) -> dict[str, Any]:
    from miner.guards.call import Call
    from miner.guards.check import Guard
    from miner.guards.scope import Scope
    from miner.store.folders import project_of

    # Every project's guards are asked, since a call may reach into any of them.
    guards = [Guard(row[1], row[2], row[3], row[4], row[5], project_id=row[0]) for row in rows]
    client = clients.named(event.agent)
    scope = Scope(event.cwd, lambda folder: project_of(db, folder), client.folder)
    given = payload.get("tool_input")
    call = Call(event.tool, given if isinstance(given, dict) else {}, event.cwd, scope=scope)
    broken = []
    if event.name == "PreToolUse":
        names = dict.fromkeys([event.tool, str(payload.get("tool_name"))])
        calls = [call if name == call.tool else Call(name, {}, event.cwd, scope=scope) for name in names]
        broken = [guard for guard in guards if any(map(guard.forbids, calls))][:1]
    if not broken and (with_steps := [guard for guard in guards if guard.step]):
        from miner.guards.steps import Steps

        files = SessionFiles(event.session)
        steps = Steps(files, client, with_steps)
        where = [str(payload.get(name) or "") for name in ("tool_use_id", "transcript_path")]
        if event.name == "PreToolUse":
            broken = [guard] if (guard := steps.before(call, where[0], where[1])) else []
        elif event.name == "Stop":
            broken = steps.at_finish(call)
        else:
            steps.after(call, where[0], where[1], event.name == "PostToolUseFailure", event.text)
        if broken and not (files.write("probe", "") and files.remove("probe")):
            return _warning(event, "guards that require a step are off, because miner's folder takes no new file")
    if not broken or payload.get("stop_hook_active"):
        return {}
    for guard in broken:
        _log(db, guard, event, guard.project_id or scope.project(event.cwd))
    return _refusal(event, broken)


def _refusal(event: HookEvent, broken: list[Guard]) -> dict[str, Any]:
    from miner.text.normalize import inert
    from miner.text.redact import redact

    reason = "\n".join(
        f"[m:{guard.memory_id}] {inert(redact(guard.summary))}\n"
        f"The user switched on a miner guard for this rule, which {inert(guard.describe())}."
        + " The step counts once it has passed in that checkout, in the foreground. After a pipe, go on in a new call."
        * bool(guard.step)
        for guard in broken
    )
    switch = f"`miner guard off {broken[0].memory_id}` switches it off."
    if event.name == "Stop":
        return {"decision": "block", "reason": reason, "systemMessage": f"miner: a guard sent the agent back. {switch}"}
    denial = {"hookEventName": event.name, "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": denial, "systemMessage": f"miner: a guard stopped this call. {switch}"}


def _log(db: sqlite3.Connection, guard: Guard, event: HookEvent, project_id: int | None) -> None:
    from miner.system import clock

    row = {"memory": guard.memory_id, "project": project_id, "session": event.session, "subagent": event.subagent}
    row |= {"at": clock.now(), "kind": "guard", "cue": "", "match": None}
    if not enforced.log_denial(db, dict(row)):
        from miner.recall.context import Context

        with Context(event.session, event.subagent) as context:
            context.unlogged.append(row)


def _warning(event: HookEvent, text: str) -> dict[str, Any]:
    """Tell the user at the start of a session, or else once within it."""
    files = SessionFiles(event.session)
    if event.name != "SessionStart" and event.session and files.read(WARNED) is not None:
        return {}
    files.write(WARNED, "")
    return {"systemMessage": f"miner: {text}. Run `miner doctor`."}
