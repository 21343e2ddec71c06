"""The nouns: transcript -> events -> triggers -> candidates -> memories -> recalls."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from msgspec import Struct

EventKind = Literal["prompt", "reply", "call", "interrupt", "plan", "tasks"]
Via = Literal["", "typed", "command", "queued", "rejection", "answer", "comment"]
Outcome = Literal["", "ok", "failed", "hidden", "rejected", "noise"]
Doubt = Literal["", "rewound", "scripted"]
Moment = Literal["session", "file", "command", "error", "topic"]
TriggerKind = Literal["correction", "recovery", "reaction", "repeat", "instruction"]
Tier = Literal["patterns", "sentence model", "group judge", "gate", "language model"]
EntityKind = Literal["person", "project", "file", "tool"]
Origin = Literal["mined", "user", "agent"]
Status = Literal["active", "superseded", "archived", "forgotten", "withdrawn", "merged"]
Author = Literal["offline", "model", "retained", "import", "agent", "user"]
LessonKind = Literal["rule", "fix", "routine"]

# Stands on a line of its own before and after text that the person pasted rather than typed.
PASTE_FENCE = "```"
# The user's own words are nearly certain to be wanted, and nothing mined starts higher.
USERS_PROBABILITY = 0.95


class Reason(StrEnum):
    """A code that is stored, with the sentence that people read."""

    sentence: str

    def __new__(cls, code: str, sentence: str = "") -> Self:
        member = str.__new__(cls, code)
        member._value_, member.sentence = code, sentence
        return member


class Hold(Reason):
    """Why a lesson, or a change to one, waits for the user."""

    NONE = "", ""
    UNREVIEWED = "unreviewed", "it waits for your review"
    UNSTATED = "unstated", "it was not stated as a lasting rule"
    IN_A_BRIEF = "in a brief", "it stands in a long message, which may be the brief for one task"
    OCCASION = "occasion", "it may have been meant for one occasion"
    PASTED = "pasted", "the message may hold somebody else's words"
    COMPLAINT = "complaint", "it may be a complaint"
    REPORT = "report", "it may be a report or an answer"
    FRAGMENT = "fragment", "it may not make sense without its conversation"
    UNPROVEN = "unproven", "this step followed the failure, but is not known to be a harmless fix"
    AGENT = "agent", "an agent stored it"
    SHARED = "shared", "a teammate shared it"
    SHARED_DESTRUCTIVE = "shared destructive", "a teammate shared it, and it recommends a destructive step"
    EARLIER_VERSION = "earlier version", "an earlier version of miner worded it"
    ERASED = "erased", "a purge took its wording, so it only quotes another source"
    WATCHED = "watched", "the language model is waiting to see whether it comes up again"
    DESTRUCTIVE = "destructive", "it orders a step that cannot be undone"
    OUTWARD = "outward", "it is a standing order to deploy, release, send or push to the default branch"
    DOUBTED = "doubted", "it rests on words that were rewound, or that a program may have typed"
    UNSUPPORTED = "unsupported", "its sources do not bear its words out"
    FOREIGN_NAME = (
        "foreign name",
        "it names a program, package, path or address that neither you nor a working command did",
    )
    OLDER = "older", "the words that it cites are older than the entry's"
    USERS = "users", "you acted on this memory, so only you can change it"
    UNCITED = "uncited", "the language model cited nothing that bears on this entry"


class Withheld(Reason):
    """Why agents are not told a memory, and what would change that. `{id}` stands for the memory's id."""

    NONE = "", ""
    SUGGESTION = "suggestion", "It is only a suggestion. `miner confirm {id}` keeps it."
    VOTED_DOWN = "voted down", "You voted it down. `miner confirm {id}` brings it back."
    UNLIKELY = "unlikely", "Its confidence is below recall.minimum_confidence. `miner confirm {id}` keeps it."
    ARCHIVED = "archived", "It has not been needed for a long time. `miner confirm {id}` brings it back."
    SUPERSEDED = "superseded", "It was retired. `miner history {id}` says how, and `miner confirm {id}` brings it back."
    FORGOTTEN = "forgotten", "You forgot it. `miner undo {id}` takes your last act on it back."
    MERGED = "merged", "Another memory says the same. `miner history {id}` shows which."
    SETTLED = "settled", "The language model has read its sources instead. `miner confirm {id}` keeps it anyway."
    WITHDRAWN = "withdrawn", "Mining no longer finds it. `miner confirm {id}` keeps it anyway."


class Event(Struct, frozen=True, array_like=True, gc=False):
    """One step of a conversation, already redacted.

    A `prompt` holds only what the person wrote, and `via` says how it arrived. A `call` is a tool
    call together with its result: `text` is the output if it failed, and empty otherwise. Its
    `outcome` is `failed` when the result was flagged as an error, `hidden` when a pipe hid the exit
    code, `noise` for an error of the agent's own tools or the echo of another failure, and empty
    until the result arrives. Tools carry Claude Code's names (Bash, Read, Edit) for every agent.

    A `plan` is one that the person accepted, and `tasks` is a change to the agent's list of tasks. Both are the agent's
    words, which mining never reads.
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
class Verdict:
    """Whether an event went into a memory, which tier decided, and why."""

    event_id: int
    stored: bool
    tier: Tier
    reason: str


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
    """A short statement that an agent can act on. store/schema.sql explains each field."""

    id: int
    uid: str
    summary: str
    kind: LessonKind
    trigger: TriggerKind | None
    origin: Origin
    scribe: Author | None
    status: Status
    hold: Hold
    withheld: Withheld
    project: str | None
    project_id: int | None
    probability: float
    confidence: float  # the probability, moved by the votes
    votes: int
    user_votes: int
    sessions: int
    kept: bool
    pinned: bool
    edited: bool
    scoped: bool
    key: str | None
    signature: str | None
    moment: Moment | None
    cue: str
    steps: tuple[str, ...]
    superseded_by: int | None
    proposal_id: int | None
    first_seen: str
    last_seen: str
    touched_at: str | None
    entities: tuple[Entity, ...] = ()
    sources: tuple[Source, ...] = ()

    @property
    def told(self) -> bool:
        """Whether agents are told it. Every way out asks this, or the same column in SQL."""
        return not self.withheld

    @property
    def withheld_because(self) -> str:
        return self.withheld.sentence.format(id=self.id)

    @property
    def confirmed(self) -> bool:
        return not self.hold

    @property
    def held_because(self) -> str:
        return self.hold.sentence
