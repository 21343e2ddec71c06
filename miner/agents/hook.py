"""`miner-hook`: one JSON event in, at most one JSON object out, and always exit status 0.

It runs on every prompt and tool call, so it imports only the standard library and miner's light modules.
"""

from __future__ import annotations

import gc
import json
import os
import select
import sys
import time

import miner
from miner import clients

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from miner.clients.hook_event import HookEvent

DAEMON_SECONDS, DELIVERY_SECONDS = 0.6, 0.15
# For recall without the daemon, and for input that does not come. Guards have no deadline.
DEADLINE_SECONDS = 2


def main() -> None:
    # Developers often set PYTHONDONTWRITEBYTECODE. Compiling these modules on every call would double its time.
    sys.dont_write_bytecode = False
    gc.disable()  # the process is too short-lived to need it
    try:
        agent = next((name for name in clients.NAMES if f"--{name}" in sys.argv), clients.DEFAULT)
        if output := respond(_input(), agent, sys.argv[1:], _start_deadline):
            sys.stdout.write(json.dumps(output) + "\n")
            sys.stdout.flush()
    except BaseException as error:  # noqa: BLE001 - any other status shows an error, and 2 blocks the user's prompt
        _log(error)
    finally:
        os._exit(0)  # skips the interpreter's clean-up, a tenth of the hook's time


def respond(
    data: bytes, agent: str, flags: Sequence[str] = (), start_deadline: Callable[[], None] = lambda: None
) -> dict[str, Any]:
    """Return the hook's output: that of the guards or, if they have none, that of recall."""
    from miner.clients.hook_event import read

    text = data.decode(errors="replace").removeprefix("\ufeff")
    payload = json.loads(text, strict=False) if text.strip() else None
    if not isinstance(payload, dict) or os.environ.get("MINER_SCRIBE") == "1":
        return {}
    event = read(payload, agent)
    if event.name == "SessionStart":
        _remember_config_folder(agent)
    if "--plugin" in flags or "--plugin-guards" in flags:
        from miner.agents import plugin

        if plugin.handles(event, may_mine="--plugin" in flags):
            return {}
    if (event.kind == "prompt" and event.text and not event.subagent) or payload.get("is_interrupt"):
        from miner.system.session_files import EDITED, SessionFiles

        SessionFiles(event.session).remove(EDITED)  # the user has ended the turn, so no guard may send the agent back
    if event.name not in ("UserPromptSubmit", "SubagentStart"):
        from miner.agents import guarding

        if output := guarding.answer(event, payload):
            return output
    return _recall(event, start_deadline) if event.kind else {}


def _recall(event: HookEvent, start_deadline: Callable[[], None]) -> dict[str, Any]:
    """Ask the daemon, and read the store here if no answer comes in time."""
    from miner.system import daemon_socket

    request = {"hook_event": vars(event), "version": miner.__version__, "until": time.time() + DAEMON_SECONDS}
    reply = daemon_socket.ask({"event": request}, DAEMON_SECONDS + DELIVERY_SECONDS) or {}
    if "output" in reply:
        return dict(reply["output"])
    start_deadline()
    from miner.recall.answer import answer

    return answer(event) or {}


def _remember_config_folder(agent: str) -> None:
    """Record the agent's config folder, so that the daemon mines it even if `miner setup` did not add the hooks."""
    from contextlib import suppress

    from miner.clients import accounts
    from miner.system import locations

    if os.path.isdir(locations.home()):
        with suppress(OSError):  # the hook must still answer on a full or read-only disk
            accounts.remember(clients.named(agent))


def _input() -> bytes:
    """Only a wait for the agent counts against the deadline, and not one for the processor."""
    chunks = []
    while select.select([0], [], [], DEADLINE_SECONDS)[0] and (chunk := os.read(0, 1 << 20)):
        chunks.append(chunk)
    return b"".join(chunks)


def _start_deadline() -> None:
    import signal

    signal.signal(signal.SIGALRM, _give_up)
    signal.setitimer(signal.ITIMER_REAL, DEADLINE_SECONDS)


def _give_up(*_: object) -> None:
    raise SystemExit(f"no answer within {DEADLINE_SECONDS} seconds")


def _log(error: BaseException) -> None:
    import logging

    from miner.system.logs import log_to_file

    log_to_file("hook.log")
    logging.getLogger("miner.hook").warning("The hook stayed silent: %s: %s", type(error).__name__, error)
