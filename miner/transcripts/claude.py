"""Reads Claude Code's transcripts."""

from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from miner.model import Doubt, Event, EventKind, Via
from miner.transcripts import plans
from miner.transcripts.brief import brief_command, brief_name, brief_plan, brief_prompt, brief_reply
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
from miner.transcripts.reader import Conversation, Reader, Setting, Spot, Turn, event_key, hold
from miner.transcripts.spoken import INTERRUPT, rejection_words, spoken

MESSAGE_TYPES = ("user", "assistant", "attachment", "queue-operation")
# Nobody reads a reply and types an answer in less time.
QUICKEST_ANSWER_SECONDS = 2


class Line(NamedTuple):
    """A record, with its position and its session."""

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

    @classmethod
    def is_bookkeeping(cls, record: Any) -> bool:
        kind = record.get("type") if isinstance(record, dict) else None
        return isinstance(kind, str) and kind not in MESSAGE_TYPES and (kind in BOOKKEEPING or "message" not in record)

    def waiting(self) -> list[Spot]:
        return [held[0].spot for group in (self.calls, self.early_results, self.queued) for held in group.values()]

    def take(self, record: Record, spot: Spot) -> str | None:
        if record.type in BOOKKEEPING:
            return None
        subagent = (record.agent_id or "sidechain") if record.is_sidechain else ""
        line = Line(record, spot, Conversation("claude", record.session_id or self.file_name, subagent))
        if record.cwd:
            self.move(Setting(record.cwd, record.git_branch not in (None, "", "HEAD"), record.entrypoint == "sdk-cli"))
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
            case None:
                return "a record without a type"
            case _ if record.may_hold_a_message():
                return f'unknown record type "{record.type}"'
        return None

    def _assistant(self, line: Line, blocks: list[Block]) -> None:
        if not line.record.is_sidechain:
            self.carried.last_reply_at = line.spot.at
            self.carried.has_parents |= bool(line.record.parent_uuid)
        if (text := text_of(blocks)) and (text := brief_reply(text, self.carried.commits)):
            if not line.record.is_sidechain:
                hold(self.carried.replies, _short_id(line.record.uuid), line.spot.line)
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
            command=gist and brief_command(gist, self.carried.commits),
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
            if not results:
                self._follow_branch(line)
            self._words(line, text, "comment" if results else "")

    def _follow_branch(self, line: Line) -> None:
        """A prompt that goes on from an earlier point of the conversation replaces all prompts since that point."""
        record, turns = line.record, self.carried.turns
        if record.is_machine_made() or not record.uuid:
            return
        turn = Turn(line.spot.line, _short_id(record.uuid), _short_id(record.parent_uuid or record.session_id))
        if any(earlier.id == turn.id for earlier in turns):  # the same record, written again
            return
        if record.parent_uuid or (record.parent_uuid is None and self.carried.has_parents):
            reply_line = self.carried.replies.get(turn.parent, line.spot.line)
            dropped = (i for i, each in enumerate(turns) if each.parent == turn.parent or each.line > reply_line)
            self.rewind(next(dropped, len(turns)), line.spot)
        self.note_turn(turn)

    def _doubt(self, line: Line, via: Via, sent_at: str) -> Doubt:
        """Whether a program wrote the prompt.

        People also type through apps that are built on the SDK. There, only the opening prompt is in doubt, and one
        that follows the agent's reply too quickly for a person.
        """
        record, replied_at = line.record, self.carried.last_reply_at
        is_typed = record.origin_kind() == "human" or record.prompt_source in ("typed", "queued")
        if is_typed or via not in ("typed", "command") or not (record.entrypoint or "").startswith("sdk"):
            return ""
        if record.entrypoint == "sdk-cli" or not replied_at:
            return "scripted"
        pause = datetime.fromisoformat(sent_at) - datetime.fromisoformat(replied_at)
        return "scripted" if 0 <= pause.total_seconds() < QUICKEST_ANSWER_SECONDS else ""

    def _result(self, line: Line, result: Block) -> None:
        call_id, output = result.tool_use_id or "", text_of(result.content)
        if call_id in self.calls:
            _, call, arguments = self.calls.pop(call_id)
        else:
            hold(self.early_results, call_id, (line, result))
            call, arguments = Event("call", line.spot.at), {}
        outcome = outcome_of(call.tool, result.is_error, output)
        if call.key:
            self.emit(self.finished(call, outcome, output, line.spot.at), line.spot, line.conversation)
            self.note_push(call, output)
        if line.record.is_sidechain:
            return
        if outcome == "rejected":
            words = rejection_words(output) or text_of(line.record.user_feedback)
            self._prompt(line, call_id, words, "rejection", call.tool, call.command, call.paths)
        elif call.tool == "AskUserQuestion":
            for index, (question, answer) in enumerate(typed_answers(arguments, line.record.tool_use_result)):
                self._prompt(
                    line,
                    f"{call_id} {index}",
                    answer,
                    "answer",
                    call.tool,
                    brief_command(question, self.carried.commits),
                )
        elif outcome == "ok" and call.tool == "ExitPlanMode":
            self._plan(line, call_id, "plan", plans.approved(arguments, output))
        elif outcome == "ok":
            self._plan(line, call_id, "tasks", plans.tasks(call.tool, arguments, output), call.tool)

    def _plan(self, line: Line, block: str, kind: EventKind, text: str, tool: str = "") -> None:
        if text and (text := brief_plan(text, self.carried.commits)):
            event = Event(kind, line.spot.at, text, tool=tool, key=line.key(f"{block} {kind}"))
            self.emit(event, line.spot, line.conversation)

    def _words(self, line: Line, text: str, via: Via) -> None:
        if not line.record.is_machine_made() and (said := spoken(text)):
            self._prompt(line, "text", said[0], via or said[1])
        elif not line.record.is_sidechain:
            self._plan(line, "text", "plan", plans.handed_over(text))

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
        if not (text := brief_prompt(words, self.carried.commits)):
            return
        can_deliver = via not in ("answer", "comment")
        delivered = tuple(key for key, (_, queued) in self.queued.items() if can_deliver and queued in words)
        sent_at = min([line.spot.at, *(self.queued.pop(key)[0].spot.at for key in delivered)])
        doubt = self._doubt(line, via, sent_at)
        event = Event("prompt", line.spot.at, text, via, tool, command, paths, key=line.key(block), doubt=doubt)
        self.emit(event, line.spot, line.conversation, delivered)


def _short_id(uuid: object) -> str:
    return event_key(uuid)[:10]


READER = ClaudeReader
