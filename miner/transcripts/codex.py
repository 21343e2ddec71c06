"""Reads Codex's rollouts."""

import re
from typing import Any

import msgspec

from miner.model import Event, EventKind, Via
from miner.transcripts.brief import brief_command, brief_name, brief_prompt, brief_reply
from miner.transcripts.claude_records import text_of
from miner.transcripts.codex_records import KNOWN_TYPES, Payload, Record, call_of, process_of, result_of, typed_answers
from miner.transcripts.reader import Conversation, Reader, Setting, Spot, event_key, finished, hold
from miner.transcripts.spoken import spoken

REQUEST = "## My request for Codex:"
CANNED = re.compile(
    r"Implement the plan\.$|PLEASE IMPLEMENT THIS PLAN|# AGENTS\.md instructions|<skill>"
    r"|Review the (?:current )?code changes (?:against|introduced|\(staged)|Generate a file named AGENTS\.md"
)


class CodexReader(Reader[Record]):
    decoder = msgspec.json.Decoder(Record)

    def __init__(self, file_name: str) -> None:
        super().__init__(file_name)
        self.conversation = Conversation("codex", file_name)
        self.opening: list[Spot] = []
        self.folder = ""
        # Keyed by call id or, once a command runs on in the background, by "process N".
        self.calls: dict[str, tuple[list[Spot], Event, Any]] = {}
        self.polls: dict[str, tuple[list[Spot], str]] = {}

    def waiting(self) -> list[Spot]:
        return self.opening + [
            spot for group in (self.calls, self.polls) for held in group.values() for spot in held[0]
        ]

    def take(self, record: Record, spot: Spot) -> str | None:
        payload = record.payload or Payload()
        match record.type, payload.type:
            case "session_meta", _ if not self.opening:
                self._open(payload, spot)
            case "turn_context", _ if payload.cwd:
                self.batch.settings.setdefault(self.conversation, Setting(payload.cwd))
            case "event_msg", "user_message":
                self._prompt(spot, text_of(payload.message))
            case "event_msg", "agent_message":
                self._say(spot, "reply", brief_reply(text_of(payload.message)))
            case "event_msg", "item_completed" if payload.item:
                if payload.item.type == "UserMessage":
                    self._prompt(spot, text_of(payload.item.content))
                elif payload.item.type == "AgentMessage":
                    self._say(spot, "reply", brief_reply(text_of(payload.item.content)))
            case "event_msg", "turn_aborted" if payload.reason in (None, "interrupted"):
                self._say(spot, "interrupt", "")
            case "response_item", "function_call" | "custom_tool_call" | "local_shell_call":
                self._call(payload, spot)
            case "response_item", "function_call_output" | "custom_tool_call_output":
                self._output(payload, spot)
            case kind, _ if kind not in KNOWN_TYPES:
                return f'unknown record type "{kind}"' if kind else "a record without a type"
        return None

    def _open(self, meta: Payload, spot: Spot) -> None:
        self.opening, self.folder = [spot], meta.cwd or ""
        name = meta.id if isinstance(meta.id, str) else self.file_name
        is_subagent = isinstance(meta.source, dict) and "subagent" in meta.source
        self.conversation = Conversation("codex", name, name if is_subagent else "")
        if meta.cwd:
            self.batch.settings[self.conversation] = Setting(meta.cwd, bool(meta.git), meta.source == "exec")

    def _prompt(self, spot: Spot, message: str) -> None:
        said = spoken(message.rpartition(REQUEST)[2])
        if said and not self.conversation.subagent and not CANNED.match(said[0]):
            self._say(spot, "prompt", brief_prompt(said[0]), said[1])

    def _say(self, spot: Spot, kind: EventKind, text: str, via: Via = "") -> None:
        if text or kind == "interrupt":
            key = event_key("codex", self.conversation.name, spot.at, spot.rank)
            self.emit(Event(kind, spot.at, text, via, key=key), spot, self.conversation)

    def _call(self, payload: Payload, spot: Spot) -> None:
        tool, command, paths, arguments = call_of(payload, self.folder)
        if tool == "write_stdin":
            hold(self.polls, payload.call_id or "", ([spot], f"process {arguments.get('session_id')}"))
            return
        call = Event(
            "call",
            spot.at,
            tool=brief_name(tool),
            command=brief_command(command),
            paths=tuple(map(brief_name, paths)),
            key=event_key("codex", self.conversation.name, spot.at, spot.rank),
        )
        self.emit(call, spot, self.conversation)
        hold(self.calls, payload.call_id or "", ([spot], call, arguments))

    def _output(self, payload: Payload, spot: Spot) -> None:
        output = text_of(payload.output)
        _, name = self.polls.pop(payload.call_id or "", (None, payload.call_id or ""))
        if name not in self.calls:
            return
        if process := process_of(output):
            if name == payload.call_id:
                spots, call, arguments = self.calls.pop(name)
                hold(self.calls, f"process {process}", ([*spots, spot], call, arguments))
            return
        _, call, arguments = self.calls.pop(name)
        self.emit(finished(call, *result_of(call.tool, output), spot.at), spot, self.conversation)
        if call.tool == "AskUserQuestion" and not self.conversation.subagent:
            for index, (question, answer) in enumerate(typed_answers(arguments, output)):
                key = event_key(call.key, index)
                said = Event(
                    "prompt", spot.at, brief_prompt(answer), "answer", call.tool, brief_command(question), key=key
                )
                self.emit(said, spot, self.conversation)
