"""The nouns: transcript -> events -> triggers -> candidates -> memories -> recalls."""

from dataclasses import dataclass
from typing import Literal

EventKind = Literal["prompt", "reply", "call", "interrupt"]
Via = Literal["", "typed", "command", "queued", "rejection", "answer", "comment"]
Outcome = Literal["", "ok", "failed", "hidden", "rejected", "noise"]
Doubt = Literal["", "rewound", "scripted"]
Moment = Literal["session", "file", "command", "error", "topic"]
TriggerKind = Literal["correction", "recovery", "reaction", "repeat", "instruction"]
Tier = Literal["patterns", "sentence model", "group judge", "gate", "language model"]
EntityKind = Literal["person", "project", "file", "tool"]
Origin = Literal["mined", "user", "agent"]
Status = Literal["active", "superseded", "archived", "forgotten", "withdrawn", "merged"]

# Stands on a line of its own before and after text that the person pasted rather than typed.
PASTE_FENCE = "```"


@dataclass(frozen=True, slots=True)
class Event:
    """One step of a conversation, already redacted.

    A `prompt` holds only what the person wrote, and `via` says how it arrived. A `call` is a tool
    call together with its result: `text` is the output if it failed, and empty otherwise. Its
    `outcome` is `failed` when the result was flagged as an error, `hidden` when a pipe hid the exit
    code, `noise` for an error of the agent's own tools or the echo of another failure, and empty
    until the result arrives. Tools carry Claude Code's names (Bash, Read, Edit) for every agent.
    """

    kind: EventKind
    at: str
    text: str = ""
    via: Via = ""
    tool: str = ""
    command: str = ""
    paths: tuple[str, ...] = ()
    outcome: Outcome = ""
    seconds: float = 0.0
    key: str = ""
    id: int = 0
    doubt: Doubt = ""


@dataclass(frozen=True, slots=True)
class Session:
    """A conversation, with its events in the order of its transcript."""

    id: int
    project_id: int
    events: tuple[Event, ...]
    scripted: bool = False


@dataclass(frozen=True, slots=True)
class Trigger:
    """A moment of surprise at one event, with how sure the detector is and why."""

    event_id: int
    kind: TriggerKind
    score: float
    reason: str


@dataclass(frozen=True, slots=True)
class Candidate:
    """A statement or a failure that may turn out to be an occurrence of a lesson.

    `text` is what is compared: the person's sentence, or the failing command with its error. `summary` is what a
    memory would say, and `held_because` why that could only be a suggestion. A failure also has a `topic` and the
    error's `signature`, and its `remedy` names the change that followed. `features` are for the judges.
    """

    event_id: int
    text: str
    features: bytes
    summary: str
    held_because: str = ""
    topic: str = ""
    signature: str = ""
    remedy: str = ""
    key: str = ""
    at: str = ""
    session: str = ""
    project_id: int = 0


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether an event went into a memory, which tier decided, and why."""

    event_id: int
    stored: bool
    tier: Tier
    reason: str


@dataclass(frozen=True, slots=True)
class Draft:
    """A lesson as the offline scribe wrote it, before it is matched with the stored memories.

    `quoted` is the member that the summary comes from. With `held_because`, the draft is only a suggestion.
    """

    quoted: Candidate
    summary: str
    trigger: TriggerKind
    probability: float
    project_id: int | None
    members: tuple[Candidate, ...]
    held_because: str = ""


@dataclass(frozen=True, slots=True)
class Entity:
    """Something that a memory is about, under its normalised name."""

    kind: EntityKind
    name: str


@dataclass(frozen=True, slots=True)
class Source:
    """One occurrence of a lesson in a transcript."""

    event_id: int
    path: str
    line: int
    session_id: str
    timestamp: str
    chunk: str


@dataclass(frozen=True, slots=True)
class Memory:
    """A short statement that an agent can act on. docs/schema.md explains each field."""

    id: int
    uid: str
    summary: str
    trigger: TriggerKind | None
    origin: Origin
    scribe: str | None
    status: Status
    project: str | None
    project_id: int | None
    probability: float
    votes: int
    sessions: int
    pinned: bool
    edited: bool
    scoped: bool
    confirmed: bool
    key: str | None
    signature: str | None
    superseded_by: int | None
    first_seen: str
    last_seen: str
    touched_at: str | None
    moment: Moment | None = None
    held_because: str = ""
    entities: tuple[Entity, ...] = ()
    sources: tuple[Source, ...] = ()
    user_votes: int = 0
    confidence: float = 0.0  # the probability, moved by the votes
