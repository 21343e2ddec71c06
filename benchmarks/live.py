"""Plays a running session to a daemon."""

import json
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.sandbox import Sandbox

FOLDER = "/home/me/live"
LONGEST_WAIT_SECONDS = 60


class LiveSession:
    """A Claude Code transcript that grows."""

    def __init__(self, folder: Path) -> None:
        self.name = str(uuid.uuid4())
        self.path = folder / f"{self.name}.jsonl"

    def append(self, role: str, content: object) -> None:
        record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": self.name, "cwd": FOLDER}
        written = {"timestamp": datetime.now(UTC).isoformat(), "message": {"role": role, "content": content}}
        with self.path.open("a") as file:
            print(json.dumps(record | written), file=file)

    def run(self, command: str) -> None:
        call = str(uuid.uuid4())
        self.append("assistant", [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}])
        self.append("user", [{"type": "tool_result", "tool_use_id": call, "content": "src/cart.py:12: total"}])

    def seconds_to_teach(self, sandbox: Sandbox, rule: str, phrase: str) -> float:
        """State a rule, and wait until a new session hears `phrase` at its start."""
        self.append("user", rule)
        self.append("assistant", [{"type": "text", "text": "Understood."}])
        started = time.monotonic()
        while time.monotonic() - started < LONGEST_WAIT_SECONDS:
            event = {"hook_event_name": "SessionStart", "session_id": str(uuid.uuid4()), "cwd": FOLDER}
            if phrase in sandbox.run("miner-hook", input=json.dumps(event)).output:
                break
            time.sleep(0.25)
        return time.monotonic() - started
