"""Reads Claude Code's transcripts."""

from typing import NamedTuple

import msgspec

from miner.model import Event, Via
from miner.transcripts.brief import brief_command, brief_name, brief_prompt, brief_reply
from miner.transcripts.claude_records import (
    BOOKKEEPING,
    Arguments,
    Block,
    Message,
    Record,
    blocks_of,
    gist_of,
    outcome_of,
    target_of,
    text_of,
    typed_answers,
)
from miner.transcripts.reader import Conversation, Reader, Setting, Spot, event_key, finished, hold
from miner.transcripts.spoken import INTERRUPT, rejection_words, spoken


class Line(NamedTuple):
    """A record in its place."""

    record: Record
    spot: Spot
    conversation: Conversation

    def key(self, block: object) -> str:
        # A fork changes the session's id but keeps the uuids, so the last uuid stands in for the session.
        spot = self.spot
        name = self.record.uuid or f"{spot.anchor or self.conversation.name} {spot.at} {spot.rank}"
        return event_key("claude", name, block)


class ClaudeReader(Reader[Record]):
    decoder = msgspec.json.Decoder(Record)

    def __init__(self, file_name: str) -> None:
        super().__init__(file_name)
        self.calls: dict[str, tuple[Line, Event, Arguments]] = {}
        self.early_results: dict[str, tuple[Line, Block]] = {}
        self.queued: dict[str, tuple[Line, str]] = {}

    def waiting(self) -> list[Spot]:
        return [held[0].spot for group in (self.calls, self.early_results, self.queued) for held in group.values()]

    def take(self, record: Record, spot: Spot) -> str | None:
        if record.type in BOOKKEEPING:
            return None
        subagent = (record.agent_id or "sidechain") if record.is_sidechain else ""
        line = Line(record, spot, Conversation("claude", record.session_id or self.file_name, subagent))
        if record.cwd and line.conversation not in self.batch.settings:
            versioned = record.git_branch not in (None, "", "HEAD")
            self.batch.settings[line.conversation] = Setting(record.cwd, versioned, record.entrypoint == "sdk-cli")
        message = record.message if isinstance(record.message, Message) else Message(record.message)
        match record.type:
            case "assistant":
                if message.model != "<synthetic>":
                    self._assistant(line, blocks_of(message.content))
            case "user":
                self._user(line, blocks_of(message.content))
            case "attachment":
                attached = record.attachment
                if attached and attached.type == "queued_command" and attached.command_mode in (None, "prompt"):
                    self._words(line, text_of(attached.prompt), "queued")
            case "queue-operation":
                if record.operation == "enqueue":
                    self._enqueue(line, text_of(record.content))
            case _:
                return f'unknown record type "{record.type}"' if record.type else "a record without a type"
        return None

    def _assistant(self, line: Line, blocks: list[Block]) -> None:
        if (text := text_of(blocks)) and (text := brief_reply(text)):
            self.emit(Event("reply", line.spot.at, text, key=line.key("text")), line.spot, line.conversation)
        for index, block in enumerate(blocks):
            if block.type == "tool_use":
                self._call(line, block, index)

    def _call(self, line: Line, block: Block, index: int) -> None:
        arguments = block.input if isinstance(block.input, dict) else {}
        gist, target = gist_of(block.name or "", arguments), target_of(arguments)
        call = Event(
            "call",
            line.spot.at,
            tool=brief_name(block.name or ""),
            command=gist and brief_command(gist),
            paths=(brief_name(target),) if target else (),
            key=line.key(index),
        )
        self.emit(call, line.spot, line.conversation)
        hold(self.calls, block.id or "", (line, call, arguments))
        if early := self.early_results.pop(block.id or "", None):
            self._result(*early)

    def _user(self, line: Line, blocks: list[Block]) -> None:
        results = [block for block in blocks if block.type == "tool_result"]
        for result in results:
            self._result(line, result)
        texts = [block.text for block in blocks if block.text]
        if any(text.startswith(INTERRUPT) for text in texts) and not line.record.is_sidechain:
            self.emit(Event("interrupt", line.spot.at, key=line.key("interrupt")), line.spot, line.conversation)
        if text := "\n".join(text for text in texts if not text.startswith(INTERRUPT)):
            self._words(line, text, "comment" if results else "")

    def _result(self, line: Line, result: Block) -> None:
        call_id, output = result.tool_use_id or "", text_of(result.content)
        if call_id in self.calls:
            _, call, arguments = self.calls.pop(call_id)
        else:
            hold(self.early_results, call_id, (line, result))
            call, arguments = Event("call", line.spot.at), {}
        outcome = outcome_of(call.tool, result.is_error, output)
        if call.key:
            self.emit(finished(call, outcome, output, line.spot.at), line.spot, line.conversation)
        if line.record.is_sidechain:
            return
        if outcome == "rejected":
            self._prompt(line, call_id, rejection_words(output), "rejection", call.tool, call.command, call.paths)
        elif call.tool == "AskUserQuestion":
            for index, (question, answer) in enumerate(typed_answers(arguments, line.record.tool_use_result)):
                self._prompt(line, f"{call_id} {index}", answer, "answer", call.tool, brief_command(question))

    def _words(self, line: Line, text: str, via: Via) -> None:
        if not line.record.is_machine_made() and (said := spoken(text)):
            self._prompt(line, "text", said[0], via or said[1])

    def _enqueue(self, line: Line, text: str) -> None:
        """A queued prompt counts here until its delivery is written, which older versions never do."""
        if not line.record.is_machine_made() and (said := spoken(text)) and not said[0].startswith("/"):
            self._prompt(line, "text", said[0], "queued")
            hold(self.queued, line.key("text"), (line, said[0]))

    def _prompt(
        self,
        line: Line,
        block: str,
        words: str,
        via: Via,
        tool: str = "",
        command: str = "",
        paths: tuple[str, ...] = (),
    ) -> None:
        if not (text := brief_prompt(words)):
            return
        can_deliver = via not in ("answer", "comment")
        delivered = tuple(key for key, (_, queued) in self.queued.items() if can_deliver and queued in words)
        for key in delivered:
            del self.queued[key]
        event = Event("prompt", line.spot.at, text, via, tool, command, paths, key=line.key(block))
        self.emit(event, line.spot, line.conversation, delivered)
