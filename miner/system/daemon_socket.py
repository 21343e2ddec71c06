"""Asks the daemon over its Unix socket: one JSON line out, one back."""

import _socket  # the public module spends 2.5 ms on enums, which would take the hook past 3 times a bare Python
import json
import os
import time

from miner.system import locations

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing typing would slow every prompt
    from typing import Any


def ping() -> "dict[str, Any] | None":
    """Return the daemon's state, or None if it does not answer within a second."""
    return ask({"ping": True}, timeout=1)


def ask(request: "dict[str, Any]", timeout: float) -> "dict[str, Any] | None":
    """The daemon's answer, or None if it is down, is not this user's, or does not answer within `timeout` seconds."""
    deadline = time.monotonic() + timeout
    try:
        path = os.fspath(locations.socket())
        if os.stat(path).st_uid != os.getuid():
            return None
        daemon = _socket.socket(_socket.AF_UNIX)
        try:
            daemon.settimeout(timeout)
            daemon.connect(path)
            daemon.sendall(json.dumps(request).encode() + b"\n")
            received = b""
            while not received.endswith(b"\n"):
                daemon.settimeout(max(deadline - time.monotonic(), 0.001))
                if not (chunk := daemon.recv(65536)):
                    break
                received += chunk
        finally:
            daemon.close()
        answer = json.loads(received)
    except (OSError, ValueError):
        return None
    return answer if isinstance(answer, dict) else None
