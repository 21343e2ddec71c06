"""Runs miner's programs for real."""

import json
import subprocess
import time
from contextlib import contextmanager

from miner.system import daemon_socket

PATIENCE_SECONDS = 90


def eventually(condition):
    """Wait until the condition gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)


def ping():
    return daemon_socket.ping() or {}


def hook(session="test", cwd="/home/me/shop", **event):
    done = run(
        "miner-hook", input=json.dumps({"hook_event_name": "SessionStart", "session_id": session, "cwd": cwd} | event)
    )
    assert done.returncode == 0
    return done.stdout


@contextmanager
def daemon(passes=1, command=("miner", "run")):
    """A daemon that has made this many passes."""
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: ping().get("passes", -1) >= passes or process.poll() is not None)
            assert process.poll() is None
            yield process
        finally:
            process.terminate()
