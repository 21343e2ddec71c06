"""Asks the daemon over its Unix socket: one JSON line out, one back."""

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
        import socket  # here, since it takes 3 ms and there may be no daemon

        with socket.socket(socket.AF_UNIX) as daemon:
            daemon.settimeout(timeout)
            daemon.connect(path)
            daemon.sendall(json.dumps(request).encode() + b"\n")
            received = b""
            while not received.endswith(b"\n"):
                daemon.settimeout(max(deadline - time.monotonic(), 0.001))
                if not (chunk := daemon.recv(65536)):
                    break
                received += chunk
        answer = json.loads(received)
    except (OSError, ValueError):
        return None
    return answer if isinstance(answer, dict) else None
