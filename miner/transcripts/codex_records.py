"""The parts of Codex's records that miner reads, and its tools under Claude Code's names."""

import json
import os
import re
from typing import Any, ClassVar

from msgspec import Struct

from miner.model import Outcome
from miner.transcripts.claude_records import outcome_of, text_of

KNOWN_TYPES = {"session_meta", "turn_context", "event_msg", "response_item", "compacted", "world_state"}
SHELLS = {"exec_command", "shell_command", "shell", "container.exec", None}
TOOLS = {
    "request_user_input": "AskUserQuestion",
    "view_image": "Read",
    "update_plan": "TodoWrite",
    "spawn_agent": "Task",
}
PATCHED_FILE = re.compile(r"\*\*\* (?:Add|Update|Delete) File: ([^\n\\]{1,400})")
SCRIPTED_COMMAND = re.compile(r'\bcmd"?: ?("(?:[^"\\]|\\.)*+")')
EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
RUNNING = re.compile(r"^Process running with session ID (\d{1,18})$", re.MULTILINE)
FAILED = re.compile(r"(?:exec_command|exec command|shell_command) failed|Script failed|failed in sandbox")
MISUSE = re.compile(r"apply_patch verification failed|failed to parse function arguments|write_stdin failed|aborted")
REJECTED = re.compile(r"(?:exec command|patch) rejected by user|exec_command failed[^\n]{0,2000}rejected by user")
MOST_PATHS = 20


class Item(Struct, gc=False):
    type: str | None = None
    content: Any = None


class Payload(Struct, gc=False):
    type: str | None = None
    id: Any = None
    cwd: str | None = None
    source: Any = None
    git: Any = None
    message: Any = None
    item: Item | None = None
    reason: Any = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: Any = None
    action: Any = None
    input: Any = None
    output: Any = None


class Record(Struct, gc=False):
    uuid: ClassVar[None] = None
    type: str | None = None
    timestamp: Any = None
    payload: Payload | None = None


def call_of(payload: Payload, folder: str) -> tuple[str, str, list[str], dict[str, Any]]:
    """The call's tool, command, paths and arguments."""
    arguments = _object(payload.arguments or payload.action)
    source = text_of(payload.input or arguments.get("input"))
    if payload.name in SHELLS:
        command = arguments.get("cmd") or arguments.get("command")
        if isinstance(command, list):
            command = command[-1] if command[1:2] in (["-lc"], ["-c"]) else " ".join(map(str, command))
        return "Bash", text_of(command), [], arguments
    if payload.name == "exec" and (commands := SCRIPTED_COMMAND.findall(source)):
        return "Bash", "\n".join(text_of(_parsed(command)) for command in commands), [], arguments
    if payload.name in ("apply_patch", "exec") and (files := PATCHED_FILE.findall(source)):
        return "Edit", "", [os.path.join(folder, file) for file in dict.fromkeys(files)][:MOST_PATHS], arguments
    name = "__".join(filter(None, [payload.namespace, payload.name]))
    return TOOLS.get(name, name), "", [path] if (path := text_of(arguments.get("path"))) else [], arguments


def process_of(output: str) -> str:
    """The id of the process, if the command is still running."""
    running = RUNNING.search(_split(output)[0])
    return running[1] if running else ""


def result_of(tool: str, output: str) -> tuple[Outcome, str]:
    """The call's outcome, and its output as Claude Code would word it. Codex has no error flag."""
    if output.startswith('{"output"') and isinstance(metadata := _object(output).get("metadata"), dict):
        output = f"Exit code: {metadata.get('exit_code')}\nOutput:\n{_object(output)['output']}"
    if REJECTED.match(output):
        return "rejected", ""
    if MISUSE.match(output):
        return "noise", ""
    header, body = _split(output)
    if (code := EXIT_CODE.search(header)) and int(code[1]):
        return outcome_of(tool, True, body), f"Exit code {code[1]}\n{body}"
    return outcome_of(tool, bool(FAILED.match(output)), body), body


def typed_answers(arguments: dict[str, Any], output: str) -> list[tuple[str, str]]:
    """Each question with what the person typed in reply, rather than picked."""
    try:
        replies = _object(output)["answers"]
        return [
            (text_of(question["question"]), answer.removeprefix("user_note: "))
            for question in arguments["questions"]
            for answer in replies.get(question["id"], {}).get("answers", [])
            if answer not in ["", "None of the above", *(option["label"] for option in question.get("options") or [])]
        ]
    except (AttributeError, KeyError, TypeError):  # the shape differs between versions
        return []


def _split(output: str) -> tuple[str, str]:
    """Codex's own header, and the program's output: only the first can tell the exit code."""
    header, marker, body = output.partition("Output:\n")
    return (header, body) if marker else (output[:300], output)


def _object(value: Any) -> dict[str, Any]:
    parsed = _parsed(value) if isinstance(value, str) else value
    return parsed if isinstance(parsed, dict) else {}


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
