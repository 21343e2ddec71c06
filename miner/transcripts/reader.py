"""What the readers of all agents share: where a record lies, and the batch of events that they fill."""

import hashlib
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import msgspec

from miner.model import Event, Outcome
from miner.system.repository import remote_name
from miner.transcripts.brief import brief_failure

# Calls that never get a result, and the like, are dropped beyond this many.
MOST_WAITING = 100
# A rewind is noticed if it goes back at most this many prompts.
MOST_TURNS = 200
MOST_COMMITS = 100
# How `git log`, `git commit` and `git rev-parse` name a commit.
COMMIT = re.compile(r"(?m)^(?:commit |\[\S+ |\* )?([\da-f]{7})(?:[\da-f]{33}|[\da-f]{0,5})\b")

PUSHED_TO = re.compile(r"(?m)^To ((?:\w+://|[\w.@-]+:)[\w./@:~-]{3,300})$")
# Such a line may push from another folder, or to another remote than the origin.
PUSH_ELSEWHERE = re.compile(r"\b(?:cd|pushd|submodule|subtree)\s|git -C|git push(?: -\S+)* (?!origin\b|-|\d?>|[|&;])\S")


class Spot(msgspec.Struct, frozen=True, array_like=True, order=True, gc=False):
    """A record's position in its file.

    A record without an id is identified by the last id before it (`anchor`), its time, and its `rank` among the
    records with that time. `part` counts the records that share a line.
    """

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
    """Where a session runs, whether that folder is in git, and whether a script started the session."""

    folder: str = ""
    versioned: bool = False
    scripted: bool = False
    remote: str = ""  # the origin of its repository, where the transcript records that


class Sighting(NamedTuple):
    """An event on a line. It `replaces` the keys of its stand-ins, such as a queued copy of a prompt."""

    event: Event
    line: int
    conversation: Conversation
    setting: Setting
    replaces: tuple[str, ...] = ()
    workdir: str = ""


class Turn(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The line of a prompt, with hashes of its record's id and of its parent's, where it has those."""

    line: int
    id: str = ""
    parent: str = ""


class CarriedState(msgspec.Struct, array_like=True):
    """What a reader carries from one read to the next, besides its waiting records. It holds no text."""

    turns: list[Turn] = []
    last_reply_at: str = ""
    # Whether the records name their parents, so that one without a parent really starts the conversation.
    has_parents: bool = False
    # The lines of the latest replies, by a hash of their ids.
    replies: dict[str, int] = {}
    # The first digits of the latest commits that git named, which are therefore no secrets.
    commits: list[str] = []


@dataclass
class Batch:
    """What a stretch of a transcript held. `rewound` holds ranges of lines, and `retracted` keys to delete."""

    sightings: dict[str, Sighting] = field(default_factory=dict)
    rewound: list[tuple[int, int]] = field(default_factory=list)
    retracted: set[str] = field(default_factory=set)
    problems: dict[int, str] = field(default_factory=dict)
    skipped: int = 0


class Stamped(Protocol):
    @property
    def uuid(self) -> str | None: ...

    @property
    def timestamp(self) -> Any: ...


R = TypeVar("R", bound=Stamped)


class Reader(ABC, Generic[R]):
    """Turns one agent's records into events. Its state follows from `carried` and `waiting`."""

    decoder: "msgspec.json.Decoder[R]"

    def __init__(self, file_name: str) -> None:
        self.file_name = file_name
        self.batch = Batch()
        self.carried = CarriedState()
        self.setting = Setting()

    @classmethod
    def recognises(cls, file_name: str, start: bytes) -> bool:
        """Whether a file with this name and these first bytes is this agent's."""
        return False

    @classmethod
    def is_bookkeeping(cls, record: Any) -> bool:
        """Whether a record that does not fit the decoder is sure to hold no message."""
        return False

    @abstractmethod
    def take(self, record: R, spot: Spot) -> str | None:
        """Add the record's events to the batch. Returns why it was skipped, if it may have held a message."""

    @abstractmethod
    def waiting(self) -> list[Spot]:
        """The records that a later read must see again, such as a call without its result."""

    def emit(
        self, event: Event, spot: Spot, conversation: Conversation, replaces: tuple[str, ...] = (), workdir: str = ""
    ) -> None:
        """Add the event, or complete the one with its key."""
        if earlier := self.batch.sightings.get(event.key):
            replaces = tuple(dict.fromkeys(earlier.replaces + replaces))
        self.batch.sightings[event.key] = Sighting(event, spot.line, conversation, self.setting, replaces, workdir)

    def finished(self, call: Event, outcome: Outcome, output: str, at: str) -> Event:
        """The call with its result."""
        if "git " in call.command and (named := COMMIT.findall(output, 0, 20_000)):
            self.carried.commits = list(dict.fromkeys(named + self.carried.commits))[:MOST_COMMITS]
        seconds = (datetime.fromisoformat(at) - datetime.fromisoformat(call.at)).total_seconds()
        text = brief_failure(output, self.carried.commits) if outcome in ("failed", "hidden") else ""
        seconds = max(0, round(seconds, 1))
        return Event("call", call.at, text, "", call.tool, call.command, call.paths, outcome, seconds, call.key)

    def move(self, setting: Setting) -> None:
        """Note where the session runs from here on. Events that came before any folder was named get the first."""
        if not self.setting.folder:
            sightings = self.batch.sightings
            sightings.update({key: sighting._replace(setting=setting) for key, sighting in sightings.items()})
        self.setting = setting

    def note_push(self, call: Event, output: str) -> None:
        """Note the remote that git names after a push. It tells which repository a folder was, once that is gone."""
        is_a_push = self.setting.versioned and "git push" in call.command and call.key in self.batch.sightings
        if is_a_push and not PUSH_ELSEWHERE.search(call.command) and len(targets := {*PUSHED_TO.findall(output)}) == 1:
            sighting = self.batch.sightings[call.key]
            setting = sighting.setting._replace(remote=remote_name(targets.pop(), ""))
            self.batch.sightings[call.key] = sighting._replace(setting=setting)

    def note_turn(self, turn: Turn) -> None:
        self.carried.turns = [*self.carried.turns[1 - MOST_TURNS :], turn]

    def rewind(self, kept_turns: int, spot: Spot) -> None:
        """Note that the person took back all turns after the first `kept_turns`, up to this record."""
        if dropped := self.carried.turns[kept_turns:]:
            self.batch.rewound.append((dropped[0].line, spot.line - 1))
            del self.carried.turns[kept_turns:]


def event_key(*parts: object) -> str:
    """Hash the parts into an event's key. With 80 bits, a million events collide once in 10^12 stores."""
    return hashlib.blake2b("\n".join(map(str, parts)).encode(), digest_size=10).hexdigest()


def hold(waiting: dict[str, Any], name: str, value: Any) -> None:
    """Add an entry, and drop the oldest if there are too many."""
    waiting[name] = value
    if len(waiting) > MOST_WAITING:
        del waiting[next(iter(waiting))]


def utc(time: object) -> str:
    """An ISO time, or seconds or milliseconds since 1970, in the store's form. Empty if it is neither."""
    try:
        if isinstance(time, str):
            moment = datetime.fromisoformat(time)
            if len(time) == 24 and time[10::13] == "TZ":
                return time
        elif isinstance(time, int | float):
            moment = datetime.fromtimestamp(time / 1000 if time > 1e11 else time, UTC)
        else:
            return ""
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError, OSError):
        return ""
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"
