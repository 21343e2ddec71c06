"""Reads Codex's rollouts."""

import re
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from miner.model import Doubt, Event, EventKind, Via
from miner.store.sessions import COPY_PREFIX
from miner.system.repository import remote_name
from miner.transcripts import codex_records as records
from miner.transcripts import plans
from miner.transcripts.brief import brief_command, brief_name, brief_plan, brief_prompt, brief_reply
from miner.transcripts.claude_records import text_of
from miner.transcripts.codex_forks import Ancestry, turn_start
from miner.transcripts.codex_records import Item, Payload, Record
from miner.transcripts.reader import Conversation, Reader, Setting, Spot, Turn, event_key, hold
from miner.transcripts.spoken import spoken

FIRST_RECORD = re.compile(rb'"type": ?"(?:session_meta|event_msg|response_item|turn_context)"|\A[^[]{0,80}"payload":')
REQUEST = "## My request for Codex:"
ACCEPTED = "Implement the plan."
CANNED = re.compile(
    r"Implement the plan\.$|PLEASE IMPLEMENT THIS PLAN|# AGENTS\.md instructions|<skill>"
    r"|Review the (?:current )?code changes (?:against|introduced|\(staged)|Generate a file named AGENTS\.md"
)
# The values of a thread's `source` or `thread_source`, or a turn's trigger, when a program gives the prompts.
PROGRAMS = ("exec", "mcp", "automation")


class OpenCall(NamedTuple):
    """A call that waits for its result, with the records that a later read needs to restore it."""

    spots: list[Spot]
    event: Event
    arguments: dict[str, Any]


class CodexReader(Reader[Record]):
    decoder = msgspec.json.Decoder(Record)

    def __init__(self, file_name: str) -> None:
        super().__init__(file_name)
        self.conversation = Conversation("codex", file_name)
        self.ancestry: Ancestry | None = None
        self.meta = Payload()
        # The latest record of each kind that the lines after it depend on.
        self.context: dict[str, Spot] = {}
        self.turn_id = self.turn_started = self.proposed_plan = ""
        self.doubt: Doubt = ""
        self.is_inherited = False
        # Keyed by call id or, once a command runs on in the background, by "process N".
        self.calls: dict[str, OpenCall] = {}
        self.polls: dict[str, tuple[Spot, str]] = {}
        self.questions: dict[str, tuple[Spot, list[str]]] = {}

    @classmethod
    def recognises(cls, file_name: str, start: bytes) -> bool:
        return file_name.startswith("rollout-") or bool(FIRST_RECORD.search(start))

    def waiting(self) -> list[Spot]:
        held = [spot for spot, _ in (*self.polls.values(), *self.questions.values())]
        return [*self.context.values(), *held, *(spot for call in self.calls.values() for spot in call.spots)]

    def take(self, record: Record, spot: Spot) -> str | None:
        payload = record.payload or Payload()
        ordinal = record.ordinal if isinstance(record.ordinal, int) else spot.line - 1
        first_own = self.meta.subagent_history_start_ordinal
        self.is_inherited = isinstance(first_own, int) and ordinal < first_own
        match record.type, payload.type:
            case "session_meta", _:
                self._open(payload, spot)
            case "turn_context", _:
                self._start_turn(payload, spot, "folder")
            case "event_msg", "task_started" | "turn_started":
                self._start_turn(payload, spot, "turn")
            case "event_msg", "user_message":
                self._prompt(spot, text_of(payload.message))
            case "event_msg", "agent_message":
                self._say(spot, "reply", brief_reply(text_of(payload.message), self.carried.commits))
            case "event_msg", "item_completed" if payload.item:
                self._item(payload.item, spot)
            case "event_msg", "turn_aborted" if payload.reason in (None, "interrupted"):
                self._say(spot, "interrupt", "")
            case "event_msg", "thread_rolled_back" if isinstance(payload.num_turns, int):
                self.rewind(max(0, len(self.carried.turns) - payload.num_turns), spot)
            case "response_item", "function_call" | "custom_tool_call" | "local_shell_call":
                self._call(payload, spot)
            case "response_item", "function_call_output" | "custom_tool_call_output":
                self._output(payload, spot)
            case None, _:
                return "a record without a type"
            case kind, _ if kind not in records.KNOWN_TYPES and (payload.message or payload.content or payload.item):
                return f'unknown record type "{kind}"'
        return None

    def _open(self, meta: Payload, spot: Spot) -> None:
        if not self.ancestry:
            self.meta, self.ancestry = meta, Ancestry(meta, self.file_name, spot.at)
            self.conversation = self.ancestry.own.conversation
            self.setting = Setting(meta.cwd or "", bool(meta.git), meta.source == "exec", _remote(meta))
            self.doubt = "scripted" if meta.source in PROGRAMS or meta.thread_source in PROGRAMS else ""
        elif not self.ancestry.add(meta):
            return
        self.context[f"thread {meta.id}"] = spot

    def _start_turn(self, payload: Payload, spot: Spot, kind: str) -> None:
        self.context[kind] = spot
        if payload.cwd and payload.cwd != self.setting.folder:
            versioned = bool(self.meta.git) and payload.cwd == self.meta.cwd
            self.move(Setting(payload.cwd, versioned, self.setting.scripted, _remote(self.meta) if versioned else ""))
        if (turn_id := text_of(payload.turn_id)) != self.turn_id and (turn_id or kind == "turn"):
            self.turn_id, self.turn_started = turn_id, turn_start(payload)
        if isinstance(payload.turn_attribution, dict) and (trigger := payload.turn_attribution.get("turn_trigger")):
            self.doubt = "" if trigger == "user" else "scripted" if trigger in PROGRAMS else self.doubt

    def _item(self, item: Item, spot: Spot) -> None:
        if item.type == "UserMessage":
            self._prompt(spot, text_of(item.content))
        elif item.type == "AgentMessage":
            self._say(spot, "reply", brief_reply(text_of(item.content), self.carried.commits))
        elif item.type == "Plan":
            self.context["plan"], self.proposed_plan = spot, text_of(item.text)
        elif step := records.step_of(item):
            self._step(step, text_of(item.id), spot)

    def _prompt(self, spot: Spot, message: str) -> None:
        self.note_turn(Turn(spot.line))
        if self.conversation.subagent:
            return
        if (replies := records.question_replies(message)) is not None:
            offered = {option for _, options in self.questions.values() for option in options}
            self._answers(spot, self._key(spot), [reply for reply in replies if reply[1] not in offered])
        elif (said := spoken(message.rpartition(REQUEST)[2])) and not CANNED.match(said[0]):
            self._say(spot, "prompt", brief_prompt(said[0], self.carried.commits), said[1])
        elif plan := self.proposed_plan if message.strip() == ACCEPTED else plans.handed_over(message):
            self._say(spot, "plan", brief_plan(plan, self.carried.commits))

    def _answers(self, spot: Spot, key: str, answers: list[tuple[str, str]]) -> None:
        for index, (question, answer) in enumerate(answers):
            said = Event(
                "prompt",
                spot.at,
                brief_prompt(answer, self.carried.commits),
                "answer",
                "AskUserQuestion",
                brief_command(question, self.carried.commits),
            )
            self._emit(replace(said, key=event_key(key, index), doubt=self.doubt), spot)

    def _say(self, spot: Spot, kind: EventKind, text: str, via: Via = "") -> None:
        if text or kind == "interrupt":
            doubt = self.doubt if kind == "prompt" else ""
            self._emit(Event(kind, spot.at, text, via, key=self._key(spot), doubt=doubt), spot)

    def _call(self, payload: Payload, spot: Spot) -> None:
        tool, command, paths, arguments = records.call_of(payload, self.setting.folder)
        call_id = payload.call_id or ""
        if tool == "write_stdin":
            hold(self.polls, call_id, (spot, f"process {arguments.get('session_id')}"))
            return
        if options := records.offered_options(payload.name, arguments):
            hold(self.questions, call_id, (spot, options))
        call = self._new_call(spot, tool, command, paths)
        self._emit(call, spot, text_of(arguments.get("workdir")))
        hold(self.calls, call_id, OpenCall([spot], call, arguments))
        if payload.name == records.SCRIPT:
            tool, arguments = "TodoWrite", plans.scripted_arguments(text_of(payload.input))
        if tasks := plans.tasks(tool, arguments):
            self._emit(
                Event(
                    "tasks",
                    spot.at,
                    brief_plan(tasks, self.carried.commits),
                    tool=tool,
                    key=event_key(call.key, "tasks"),
                ),
                spot,
            )

    def _new_call(self, spot: Spot, tool: str, command: str, paths: list[str]) -> Event:
        names = tuple(map(brief_name, paths))
        return Event(
            "call",
            spot.at,
            "",
            "",
            brief_name(tool),
            brief_command(command, self.carried.commits),
            names,
            key=self._key(spot),
        )

    def _step(self, step: records.Step, item_id: str, spot: Spot) -> None:
        """Take Codex's own report on a command or an edit. The output of the script that ran it can say anything."""
        done = self._new_call(spot, step.tool, step.command, step.paths)
        if name := self._caller(done, item_id):
            call = self.calls.pop(name).event
            done = replace(done, at=call.at, key=call.key)
        elif not item_id.startswith("exec-"):
            return  # a plain tool call, which its output has ended already
        self._emit(self.finished(done, step.outcome, step.output, spot.at), spot, step.workdir)

    def _caller(self, done: Event, item_id: str) -> str | None:
        """The open call that ran this step: the one with its id, else with its command, else a script of this turn."""
        if item_id in self.calls:
            return item_id
        turn = self.context.get("turn", Spot())
        latest_first = list(reversed(self.calls.items()))
        same = (
            name for name, call in latest_first if call.event.tool == done.tool and done.command in call.event.command
        )
        scripts = (name for name, call in latest_first if call.event.tool == records.SCRIPT and call.spots[0] > turn)
        return next(same, None) or next(scripts, None)

    def _output(self, payload: Payload, spot: Spot) -> None:
        output = text_of(payload.output)
        _, name = self.polls.pop(payload.call_id or "", (None, payload.call_id or ""))
        if name not in self.calls:
            return
        if process := records.process_of(output):
            if name == payload.call_id:
                call = self.calls.pop(name)
                hold(self.calls, f"process {process}", call._replace(spots=[*call.spots, spot]))
            return
        _, event, arguments = self.calls[name]
        outcome, text = records.result_of(event.tool, output, arguments)
        has_items = self.meta.history_mode == "paginated"
        if has_items and event.tool == "Bash" and outcome == "ok" and records.lacks_exit_code(output):
            return  # the command still runs, and its item will say how it ended
        del self.calls[name]
        self._emit(self.finished(event, outcome, text, spot.at), spot, text_of(arguments.get("workdir")))
        if event.tool == "AskUserQuestion" and not self.conversation.subagent:
            self._answers(spot, event.key, records.typed_answers(arguments, output))

    def _key(self, spot: Spot) -> str:
        return event_key("codex", self.conversation.name, spot.at, spot.rank)

    def _emit(self, event: Event, spot: Spot, workdir: str = "") -> None:
        """A copy goes to the thread that it comes from, under a key that all forks share. Its original replaces it."""
        origin = self.ancestry.origin(self.turn_started, event.at) if self.ancestry else None
        if self.is_inherited or origin:
            self.batch.retracted.add(event.key)  # older versions stored a copy as the fork's own
        if self.is_inherited:
            return
        conversation, at = origin or (self.conversation, event.at)
        content = (event.command, event.paths) if event.kind == "call" else event.text
        copy_key = COPY_PREFIX + event_key(conversation.name, self.turn_id, event.kind, content)
        if origin:
            self.emit(replace(event, key=copy_key, at=at), spot, conversation, (event.key,), workdir)
        else:
            self.emit(event, spot, conversation, (copy_key,), workdir)


def _remote(meta: Payload) -> str:
    url = meta.git.get("repository_url") if isinstance(meta.git, dict) else None
    return remote_name(url, meta.cwd or "") if isinstance(url, str) else ""


READER = CodexReader
