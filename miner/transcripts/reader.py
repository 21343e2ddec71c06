"""What the readers of all agents share: where a record lies, and the batch of events that they fill."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import msgspec

from miner.model import Event, Outcome
from miner.transcripts.brief import brief_failure

# Calls that never get a result, and the like, are let go beyond this many.
MOST_WAITING = 100


class Spot(msgspec.Struct, frozen=True, array_like=True, order=True, gc=False):
    """Where a record lies, with what names it if it has no id: the last id before it, its time and its rank."""

    offset: int = 0
    line: int = 0
    part: int = 0
    anchor: str = ""
    at: str = ""
    rank: int = 0


class Conversation(NamedTuple):
    """The session that a record belongs to."""

    agent: str
    name: str
    subagent: str = ""


class Setting(NamedTuple):
    """Where and how a session ran."""

    folder: str
    versioned: bool = False
    scripted: bool = False


class Sighting(NamedTuple):
    """An event on a line. It `replaces` the keys of its own queued copies."""

    event: Event
    line: int
    conversation: Conversation
    replaces: tuple[str, ...] = ()


@dataclass
class Batch:
    """What a stretch of a transcript held."""

    sightings: dict[str, Sighting] = field(default_factory=dict)
    settings: dict[Conversation, Setting] = field(default_factory=dict)
    problems: dict[int, str] = field(default_factory=dict)
    skipped: int = 0


class Stamped(Protocol):
    @property
    def uuid(self) -> str | None: ...

    @property
    def timestamp(self) -> Any: ...


R = TypeVar("R", bound=Stamped)


class Reader(ABC, Generic[R]):
    """Turns one agent's records into events. Its whole state follows from the records that it is `waiting` on."""

    decoder: "msgspec.json.Decoder[R]"

    def __init__(self, file_name: str) -> None:
        self.file_name = file_name
        self.batch = Batch()

    @abstractmethod
    def take(self, record: R, spot: Spot) -> str | None:
        """Add the record's events to the batch. Returns why the record was skipped, if its type is unknown."""

    @abstractmethod
    def waiting(self) -> list[Spot]:
        """The records that a later read must see again, such as a call without its result."""

    def emit(self, event: Event, spot: Spot, conversation: Conversation, replaces: tuple[str, ...] = ()) -> None:
        """Add the event, or complete the one with its key."""
        earlier = self.batch.sightings.get(event.key)
        self.batch.sightings[event.key] = Sighting(
            event, spot.line, conversation, earlier.replaces if earlier else replaces
        )


def event_key(*parts: object) -> str:
    """80 bits: a million events collide once in 10^12 stores."""
    return hashlib.blake2b("\n".join(map(str, parts)).encode(), digest_size=10).hexdigest()


def finished(call: Event, outcome: Outcome, output: str, at: str) -> Event:
    """The call with its result."""
    seconds = (datetime.fromisoformat(at) - datetime.fromisoformat(call.at)).total_seconds()
    text = brief_failure(output) if outcome in ("failed", "hidden") else ""
    return Event(
        "call", call.at, text, "", call.tool, call.command, call.paths, outcome, max(0, round(seconds, 1)), call.key
    )


def hold(waiting: dict[str, Any], name: str, value: Any) -> None:
    waiting[name] = value
    if len(waiting) > MOST_WAITING:
        del waiting[next(iter(waiting))]
