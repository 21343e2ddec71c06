"""The parts of Codex's records that miner reads, and its tools under Claude Code's names."""

import json
import os
import re
from typing import Any, ClassVar, NamedTuple
from urllib.parse import unquote

from msgspec import Struct

from miner.model import Outcome
from miner.transcripts.claude_records import outcome_of, text_of

KNOWN_TYPES = {"session_meta", "turn_context", "event_msg", "response_item", "compacted", "world_state"}
SHELLS = {"exec_command", "shell_command", "shell", "container.exec", None}
TOOLS = {
    "request_user_input": "AskUserQuestion",
    "request_user_input_async": "AskUserQuestion",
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
QUESTION_REPLY = re.compile(r"\s*<send_user_message_question_reply>(.*)</send_user_message_question_reply>", re.DOTALL)
# The tool that runs JavaScript, which calls the other tools.
SCRIPT = "exec"
MOST_PATHS = 20


class Item(Struct, gc=False):
    type: str | None = None
    id: Any = None
    content: Any = None
    text: Any = None
    command: Any = None
    cwd: Any = None
    source: Any = None
    status: Any = None
    exit_code: Any = None
    aggregated_output: Any = None
    changes: Any = None


class Step(NamedTuple):
    """A command or an edit that has ended."""

    tool: str
    command: str
    paths: list[str]
    workdir: str
    outcome: Outcome
    output: str


class Payload(Struct, gc=False):
    type: str | None = None
    id: Any = None
    cwd: str | None = None
    source: Any = None
    thread_source: Any = None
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
    content: Any = None
    timestamp: Any = None
    forked_from_id: Any = None
    history_mode: Any = None
    subagent_history_start_ordinal: Any = None
    turn_id: Any = None
    turn_attribution: Any = None
    started_at: Any = None
    num_turns: Any = None


class Record(Struct, gc=False):
    uuid: ClassVar[None] = None
    type: str | None = None
    timestamp: Any = None
    ordinal: Any = None
    payload: Payload | None = None


def call_of(payload: Payload, folder: str) -> tuple[str, str, list[str], dict[str, Any]]:
    """The call's tool, command, paths and arguments."""
    arguments = _object(payload.arguments or payload.action)
    source = text_of(payload.input or arguments.get("input"))
    if payload.name in SHELLS:
        return "Bash", _command_line(arguments.get("cmd") or arguments.get("command")), [], arguments
    if payload.name == SCRIPT and (commands := SCRIPTED_COMMAND.findall(source)):
        return "Bash", "\n".join(text_of(_parsed(command)) for command in commands), [], arguments
    if payload.name in ("apply_patch", SCRIPT) and (files := PATCHED_FILE.findall(source)):
        return "Edit", "", [os.path.join(folder, file) for file in dict.fromkeys(files)][:MOST_PATHS], arguments
    name = "__".join(filter(None, [payload.namespace, payload.name]))
    return TOOLS.get(name, name), "", [path] if (path := text_of(arguments.get("path"))) else [], arguments


def process_of(output: str) -> str:
    """The id of the process, if the command is still running."""
    running = RUNNING.search(_split(output)[0])
    return running[1] if running else ""


def step_of(item: Item) -> Step | None:
    """The command or edit that the item reports. None for other items, and for a command that never started."""
    if item.type == "FileChange":
        paths = list(item.changes)[:MOST_PATHS] if isinstance(item.changes, dict) else []
        # A patch that does not apply is the agent's own mistake.
        outcome: Outcome = "ok" if item.status == "completed" else "rejected" if item.status == "declined" else "noise"
        return Step("Edit", "", paths, "", outcome, "")
    if item.type != "CommandExecution" or item.source in ("user_shell", "unified_exec_interaction"):
        return None
    command, workdir = _command_line(item.command), unquote(text_of(item.cwd).removeprefix("file://"))
    if item.status == "declined":
        return Step("Bash", command, [], workdir, "rejected", "")
    if not isinstance(item.exit_code, int):
        return None
    return Step("Bash", command, [], workdir, *_ending("Bash", item.exit_code, text_of(item.aggregated_output)))


def lacks_exit_code(output: str) -> bool:
    """Whether this is a script's output that does not say how its commands ended."""
    return output.startswith("Script ") and not _command_results(output)


def result_of(tool: str, output: str, arguments: dict[str, Any]) -> tuple[Outcome, str]:
    """The call's outcome, and its output as Claude Code would word it. Codex has no error flag."""
    if output.startswith('{"output"') and isinstance(metadata := _object(output).get("metadata"), dict):
        output = f"Exit code: {metadata.get('exit_code')}\nOutput:\n{_object(output)['output']}"
    asked_first = arguments.get("sandbox_permissions") == "require_escalated"
    if REJECTED.match(output) or (asked_first and output.startswith("aborted by user")):
        return "rejected", ""
    if MISUSE.match(output):
        return "noise", ""
    header, body = _split(output)
    if results := _command_results(output):
        return _ending(tool, *next((result for result in results if result[0]), results[0]))
    if code := EXIT_CODE.search(header):
        return _ending(tool, int(code[1]), body)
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


def offered_options(tool: str | None, arguments: dict[str, Any]) -> list[str]:
    """The options of a question whose answer will come as a message."""
    if tool != "request_user_input_async":
        return []
    try:
        options = [option for question in arguments["questions"] for option in question.get("options") or []]
        return [text_of(option["label"] if isinstance(option, dict) else option) for option in options]
    except (AttributeError, KeyError, TypeError):  # the shape differs between versions
        return []


def question_replies(message: str) -> list[tuple[str, str]] | None:
    """Each question with its answer, if the message is the reply to questions."""
    if not (found := QUESTION_REPLY.match(message)):
        return None
    replies = _parsed(found[1])
    objects = [reply for reply in replies if isinstance(reply, dict)] if isinstance(replies, list) else []
    return [(text_of(reply.get("question")), answer) for reply in objects if (answer := text_of(reply.get("answer")))]


def _command_line(command: Any) -> str:
    if isinstance(command, list):
        command = command[-1] if command[1:2] in (["-lc"], ["-c"]) else " ".join(map(str, command))
    return text_of(command)


def _ending(tool: str, exit_code: int, output: str) -> tuple[Outcome, str]:
    return outcome_of(tool, bool(exit_code), output), f"Exit code {exit_code}\n{output}" if exit_code else output


def _command_results(output: str) -> list[tuple[int, str]]:
    """The exit code and output of each command whose whole result a script printed."""
    lines = output.split("\n") if output.startswith("Script completed") else []
    results = [_object(line) for line in lines if line.startswith('{"chunk_id"')]
    return [
        (each["exit_code"], text_of(each.get("output"))) for each in results if isinstance(each.get("exit_code"), int)
    ]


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
