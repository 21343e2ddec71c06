"""Parses the JSON that an agent sends to a hook."""

from __future__ import annotations

import os
import re

from miner import clients
from miner.text.normalize import printable

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing typing would slow every prompt
    from typing import Any, Literal

    # An "output" is that of a command which may have failed without the agent saying so. "" is of no use to miner.
    Kind = Literal["start", "prompt", "file", "command", "failure", "output", ""]

EDITING_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
# No agent sends this event. `miner doctor` does, and the hook answers with the guards that it can read.
PROBE = "MinerProbe"
PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"
LONGEST_TEXT = 4000
LONGEST_COMMAND = 100_000


class HookEvent:
    """A hook's event, cut down to what recall needs. The hook sends its fields to the daemon as they are.

    `text` is the prompt, the edit, the error or the session's source, depending on `kind`.
    """

    def __init__(self, **fields: Any) -> None:
        self.name: str = fields.get("name", "")
        self.agent: str = fields.get("agent", clients.DEFAULT)
        self.session: str = fields.get("session", "")
        self.subagent: str = fields.get("subagent", "")
        self.subagent_type: str = fields.get("subagent_type", "")
        # The agent's variables that decide which files it loads. The daemon's own may differ.
        self.environment: dict[str, str] = fields.get("environment", {})
        self.cwd: str = fields.get("cwd", "")
        self.kind: Kind = fields.get("kind", "")
        self.text: str = fields.get("text", "")
        self.tool: str = fields.get("tool", "")
        self.command: str = fields.get("command", "")
        self.paths: list[str] = fields.get("paths", [])


def read(payload: dict[str, Any], agent: str = clients.DEFAULT) -> HookEvent:
    """Parse the JSON that the agent sent. Any field may be missing or of the wrong type."""
    given = payload.get("tool_input")
    given = given if isinstance(given, dict) else {}
    event = HookEvent(
        name=_text(payload, "hook_event_name"),
        agent=agent,
        session=_text(payload, "session_id")[:200],
        subagent=_text(payload, "agent_id")[:200],
        cwd=_text(payload, "cwd"),
        tool=_text(payload, "tool_name"),
    )
    if event.tool:
        event.tool = clients.named(agent).tool_names.get(event.tool, event.tool)
    if event.tool == "Bash":
        event.command = _text(given, "command", LONGEST_COMMAND)
    if event.name in ("SessionStart", "SubagentStart"):
        event.kind, event.text = "start", _text(payload, "source")
        event.environment = clients.named(agent).environment
        if event.name == "SubagentStart":
            event.subagent = event.subagent or "subagent"
            event.subagent_type = _text(payload, "agent_type")[:200] or "subagent"
    elif event.name == "UserPromptSubmit":
        event.kind, event.text = "prompt", _typed(_text(payload, "prompt", LONGEST_COMMAND))[:LONGEST_TEXT]
    elif event.name == "PreToolUse" and event.command:
        event.kind = "command"
    elif event.name == "PreToolUse" and event.tool in ("Read", *EDITING_TOOLS):
        event.kind, event.text = "file", _text(given, "new_string", 300) or _text(given, "content", 300)
        event.paths = [os.path.normpath(os.path.join(event.cwd, path)) for path in _paths(given)]
    elif event.name == "PostToolUseFailure" and not payload.get("is_interrupt"):
        event.kind, event.text = "failure", _text(payload, "error")
    elif event.name == "PostToolUse" and event.command:
        event.kind, event.text = _outcome(payload, event)
    return event


def _outcome(payload: dict[str, Any], event: HookEvent) -> tuple[Kind, str]:
    from miner.text.failures import is_hidden_failure

    response = payload.get("tool_response")
    streams = response if isinstance(response, dict) else {"stdout": response}
    stdout, stderr = _text(streams, "stdout"), _text(streams, "stderr")
    output = f"{stdout}\n{stderr}".strip()
    if is_hidden_failure(stdout) or is_hidden_failure(stderr):
        return "failure", output
    unflagged = any(sign in event.command for sign in "|;\n") or not clients.named(event.agent).reports_failures
    return ("output", output) if unflagged and output else ("", "")


def _paths(given: dict[str, Any]) -> list[str]:
    if path := _text(given, "file_path") or _text(given, "notebook_path"):
        return [path]
    patch = _text(given, "command", LONGEST_COMMAND) or _text(given, "input", LONGEST_COMMAND)
    return [path.strip() for path in re.findall(PATCHED_FILE, patch)[:100]]


def _typed(prompt: str) -> str:
    """The prompt without the tagged notices that a program put in front of it, or in its place."""
    while (prompt := prompt.lstrip()).startswith("<") and (tag := re.match(r"<([\w-]{1,40})", prompt)):
        _, closed, rest = prompt.partition(f"</{tag[1]}>")
        if not closed:
            break
        prompt = rest
    return prompt


def _text(fields: dict[str, Any], name: str, longest: int = LONGEST_TEXT) -> str:
    value = fields.get(name)
    if not isinstance(value, str):
        return ""
    # Both ends are kept, since the error may be at either end of a long output.
    return printable(value if len(value) <= longest else f"{value[: longest * 3 // 4]}\n{value[-longest // 4 :]}")
