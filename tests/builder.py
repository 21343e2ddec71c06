"""Writes Claude Code transcripts, so that a test shows its story."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

REJECTED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the "
    "new_string was NOT written to the file). To tell you how to proceed, the user said:\n"
)


class Transcript:
    """One session. Each step appends to the file at once and returns the transcript, so steps can be chained."""

    def __init__(self, folder, cwd="/home/me/shop", day=1, name=None, branch="main"):
        self.name = name or str(uuid.uuid4())
        self.cwd, self.branch = str(cwd), branch
        self.path = Path(folder) / "".join(c if c.isalnum() else "-" for c in self.cwd)[-100:] / f"{self.name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.time = datetime(2026, 3, 1, 9, tzinfo=UTC) + timedelta(days=day - 1)
        self.line = 0
        self.call_id = None

    def record(self, type, **fields):
        """Append any record. A field that is None is left out."""
        self.time += timedelta(seconds=10)
        self.line += 1
        common = {
            "type": type,
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.name}/{self.line}")),
            "sessionId": self.name,
            "timestamp": self.time.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "cwd": self.cwd,
            "gitBranch": self.branch,
        }
        with self.path.open("a") as file:
            print(json.dumps({key: value for key, value in (common | fields).items() if value is not None}), file=file)
        return self

    def user_says(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def user_queues(self, text):
        return self.record("queue-operation", operation="enqueue", content=text, uuid=None, cwd=None, gitBranch=None)

    def user_interrupts(self):
        return self.user_says([{"type": "text", "text": "[Request interrupted by user]"}])

    def user_rejects(self, words):
        """Refuse the latest call, which has no result yet."""
        return self.tool_returns(REJECTED + words, error=True)

    def agent_says(self, text, **fields):
        return self.record("assistant", message={"content": [{"type": "text", "text": text}]}, **fields)

    def agent_calls(self, tool, **arguments):
        """A call without its result."""
        self.call_id = f"call-{self.line}"
        block = {"type": "tool_use", "id": self.call_id, "name": tool, "input": arguments}
        return self.record("assistant", message={"content": [block]})

    def tool_returns(self, output="", error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": output, "is_error": error}
        return self.user_says([block], **fields)

    def agent_runs(self, command, output=None, fails=None):
        """A shell command. It gets its result only if `output` or `fails` (the error text) is given."""
        self.agent_calls("Bash", command=command)
        if fails is not None:
            return self.tool_returns(f"Exit code 1\n{fails}", error=True)
        return self if output is None else self.tool_returns(output)

    def agent_edits(self, path):
        return self.agent_calls("Edit", file_path=path).tool_returns("The file has been updated.")

    @property
    def events(self):
        """The events, as the reader gives them."""
        from miner.transcripts.tail import read_events

        return tuple(read_events(self.path))
