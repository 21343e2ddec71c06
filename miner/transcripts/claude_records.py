"""The parts of Claude Code's records that miner reads. Every field is optional, and the rest is never decoded."""

import re
import shlex
from typing import Any

from msgspec import Raw, Struct, json

from miner.model import Outcome
from miner.text.failures import is_hidden_failure
from miner.transcripts.spoken import INTERRUPT, REJECTION

_BOOKKEEPING = """
progress system summary file-history-snapshot file-history-delta last-prompt permission-mode mode ai-title custom-title
pr-link bridge-session agent-name agent-color agent-setting tag worktree-state attribution-snapshot content-replacement
api-request api-request-blob api-request-route api-request-shape atis-latch call-started cost-state declined-call
tools-used
"""
BOOKKEEPING = frozenset(_BOOKKEEPING.split())
# The agent misusing its own tools, or an echo of another failure. Neither says anything about the project.
NOISE = re.compile(
    r"<tool_use_error>(?!Unknown skill|Agent type|Permission|Error: No such tool)"
    r"|File does not exist|File content \(|EISDIR|File has (?:not been read|been (?:unexpectedly )?modified)"
)
MINERS_TOOLS = ("mcp__miner__", "mcp__plugin_miner_miner__")


Arguments = dict[str, Any]


class Block(Struct, gc=False):
    type: str | None = None
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    is_error: bool | None = None
    content: Any = None


Content = str | list[Block | str | None] | None


class Message(Struct, gc=False):
    content: Content = None
    model: str | None = None


class Attachment(Struct, rename="camel", gc=False):
    type: str | None = None
    prompt: Content = None
    command_mode: str | None = None


class Record(Struct, rename="camel", gc=False):
    type: str | None = None
    uuid: str | None = None
    parent_uuid: Any = ""  # None in the record that starts a conversation
    timestamp: Any = None
    session_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    prompt_source: str | None = None
    origin: Any = None
    message: Message | str | None = None
    attachment: Attachment | None = None
    operation: str | None = None
    content: Any = None
    user_feedback: Any = None
    tool_use_result: Raw = Raw(b"null")

    def is_machine_made(self) -> bool:
        """Whether the record is flagged as not the person's."""
        flagged = self.is_sidechain or self.is_meta or self.is_compact_summary
        return bool(flagged) or self.prompt_source == "system" or self.origin_kind() not in (None, "human")

    def origin_kind(self) -> Any:
        return self.origin.get("kind") if isinstance(self.origin, dict) else None

    def may_hold_a_message(self) -> bool:
        """For a record of an unknown type: whether it has a message, or text and a place in the conversation."""
        return bool(
            isinstance(self.message, Message) and self.message.content or self.uuid and (self.message or self.content)
        )


def blocks_of(content: Content) -> list[Block]:
    parts = [content] if isinstance(content, str) else content or []
    return [Block("text", part) if isinstance(part, str) else part for part in parts if part]


def text_of(content: Any) -> str:
    """The text of a string or of a list of blocks, typed or not."""
    if not isinstance(content, list):
        return _first_text(content)
    texts = (part.get("text") if isinstance(part, dict) else getattr(part, "text", part) for part in content)
    return "\n".join(text for text in texts if text and isinstance(text, str))


def gist_of(tool: str, arguments: Arguments) -> str:
    """What a call does, without bulk such as the content of a file."""
    if tool.startswith("mcp__"):
        words = ((name, str(value)) for name, value in arguments.items() if isinstance(value, str | int | float))
        return " ".join(
            f"{name}={shlex.quote(value)}" for name, value in words if len(value) <= 60 and "\n" not in value
        )
    return _first_text(*map(arguments.get, ("command", "skill", "subagent_type", "url", "pattern", "query")))


def target_of(arguments: Arguments) -> str:
    return _first_text(*map(arguments.get, ("file_path", "notebook_path", "path")))


def outcome_of(tool: str, is_error: bool | None, output: str) -> Outcome:
    if not is_error:
        return "hidden" if tool == "Bash" and is_hidden_failure(output) else "ok"
    if output.startswith(REJECTION):  # without the flag, it is only a file or a page that starts like one
        return "rejected"
    is_miners_own = tool.startswith(MINERS_TOOLS) or ("miner guard" in output and "[m:" in output)
    return "noise" if is_miners_own or output.startswith(INTERRUPT) or NOISE.match(output) else "failed"


def typed_answers(arguments: Arguments, result: Raw) -> list[tuple[str, str]]:
    """Each question with what the person typed in reply. Picking one of the agent's options is not their wording."""
    try:
        reply = json.decode(result)
        questions = reply.get("questions") or arguments.get("questions") or []
        labels = [str(option["label"]) for question in questions for option in question.get("options", [])]
        answers = [pair for pair in reply.get("answers", {}).items() if not _is_picked(pair[1], labels)]
        answers += [(question, note.get("notes")) for question, note in (reply.get("annotations") or {}).items()]
    except (AttributeError, KeyError, TypeError, ValueError):  # the shape differs between versions
        return []
    return [(question, answer) for question, answer in dict.fromkeys(answers) if answer and isinstance(answer, str)]


def _is_picked(answer: str, labels: list[str]) -> bool:
    for label in sorted(labels, key=len, reverse=True):
        answer = answer.replace(label, "")
    return not answer.strip(", ")


def _first_text(*values: Any) -> str:
    for value in values:
        if value and isinstance(value, str):
            return value
    return ""
