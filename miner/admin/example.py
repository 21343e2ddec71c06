"""Nine invented days of work on two projects, written out as Claude Code transcripts."""

import json
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

SCRIPT = Path(__file__).with_name("example.txt")
REJECTION = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def write_example(folder: str, script: str = "", on_line: Callable[[Path, int, str], None] | None = None) -> str:
    """Write the transcripts of the bundled script, or of another, into `folder`, dated up to yesterday, and return it.

    `on_line` is told each line's file, its number and the step that it came from.
    """
    sessions = (script or SCRIPT.read_text(encoding="utf-8")).split("\n== ")[1:]
    today = datetime.now(UTC).replace(hour=9, minute=0, second=0, microsecond=0)
    for number, session in enumerate(sessions):
        project, *steps = session.strip().splitlines()
        name, cwd = uuid.uuid5(uuid.NAMESPACE_OID, f"miner example {number}"), f"/home/you/{project}"
        start = today - timedelta(days=len(sessions) - number)
        path = Path(folder, cwd.replace("/", "-"), f"{name}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            for line, (step, role, block) in enumerate(_messages(steps, cwd)):
                if on_line:
                    on_line(path, line + 1, step)
                record = {
                    "type": role,
                    "uuid": str(uuid.uuid5(name, str(line))),
                    "sessionId": str(name),
                    "timestamp": (start + timedelta(seconds=25 * line)).isoformat(),
                    "cwd": cwd,
                    "gitBranch": "main",
                    "message": {"role": role, "content": [block]},
                }
                print(json.dumps(record), file=file)
    return folder


def _messages(steps: list[str], cwd: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each message, with its step and role. example.txt explains the steps. A step may end with a label after ##."""
    numbers, call = count(), ""
    for step in steps:
        verb, _, text = step.partition(" ## ")[0].replace("\\n", "\n").partition(": ")
        if verb in ("you", "agent"):
            yield step, "user" if verb == "you" else "assistant", {"type": "text", "text": text}
        elif verb in ("run", "edit"):
            call = f"call-{next(numbers)}"
            tool = {"name": "Bash", "input": {"command": text}}
            edit = {"name": "Edit", "input": {"file_path": f"{cwd}/{text}"}}
            yield step, "assistant", {"type": "tool_use", "id": call} | (tool if verb == "run" else edit)
        if verb in ("ok", "edit", "fails", "rejected"):
            content = {"fails": "Exit code 1\n", "rejected": REJECTION}.get(verb, "") + text
            is_error = verb in ("fails", "rejected")
            yield step, "user", {"type": "tool_result", "tool_use_id": call, "content": content, "is_error": is_error}
