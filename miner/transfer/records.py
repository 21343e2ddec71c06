"""The lines of an export. A later version must read them, so a change needs a new FORMAT and a conversion."""

import json
import re
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import IO, Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from miner.model import EntityKind, EventKind, Hold, LessonKind, Moment, Origin, Outcome, TriggerKind, Via
from miner.store.guards import GuardKind
from miner.system.errors import MinerError
from miner.text.decoding import decoded
from miner.text.normalize import printable
from miner.text.redact import redact
from miner.transcripts.reader import utc

FORMAT, RULES_FORMAT = 2, 1
TIME = r"^\d{4}-[01]\d-[0-3]\dT[0-2]\d:\d\d:\d\d(\.\d{1,9})?Z$"
Time = Annotated[str, Meta(pattern=TIME)]
LARGEST_FILE, MOST_RECORDS = 256 * 2**20, 50_000
TIMES = frozenset(["at", "timestamp", "undone_at", "said_at", "first_seen", "last_seen", "touched_at", "updated_at"])
Count = Annotated[int, Meta(ge=-(2**31), le=2**31)]
Text = Annotated[str, Meta(pattern=r"\S", max_length=4000)]
# These fields hold ids and names. They are not redacted, since a hash could be taken for a secret.
NAMES = frozenset(
    ["uid", "superseded_by", "event_key", "session_id", "session", "subagent", "path", "birth", "project"]
    + ["group_id", "scope", "other", "repository", "first_commit", "revision_uid", "events"]
)


class Header(Struct, tag="miner-export"):
    format: int


class Folder(Struct):
    path: Text
    kind: Literal["git", "versioned", "workspaces", "plain"]
    remote: str


class ProjectRecord(Struct, tag="project"):
    project: Text
    folders: list[Folder]


class EntityRecord(Struct):
    kind: EntityKind
    name: str


class SourceRecord(Struct):
    """A source together with its event, which the other machine may never have seen."""

    path: str
    line: Count
    session_id: str
    timestamp: Time
    chunk: str
    event_key: Text
    agent: str
    subagent: str
    project: str
    kind: EventKind
    text: str
    via: Via
    tool: str
    command: str
    paths: str
    outcome: Outcome
    seconds: float


class RecallRecord(Struct):
    project: str | None
    session: str
    subagent: str
    at: Time
    kind: Literal["start", "prompt", "file", "command", "failure", "guard"]
    cue: str
    match: float | None
    vote: Literal[-1, 0, 1]


class GuardRecord(Struct):
    kind: GuardKind
    patterns: Annotated[str, Meta(pattern=r"^([^\n]+(\n[^\n]+)*)?\Z")]
    step: Annotated[str, Meta(pattern=r"^(\S|$)")]
    active: bool


class ActRecord(Struct):
    """`scope` is a project's name, and `other` a memory's uid."""

    uid: Text
    group_id: Text
    kind: Literal[
        "add", "edit", "confirm", "pin", "unpin", "forget", "vote", "scope", "replace", "keep_both", "revert", "settle"
    ]  # fmt: skip
    at: Time
    origin: Literal["user", "agent"]
    project: str | None
    text: Annotated[str, Meta(max_length=4000)]
    vote: Literal[-1, 0, 1]
    scope: str | None
    other: str | None
    undone_at: Time | None
    revision_uid: str | None = None

    def __post_init__(self) -> None:
        datetime.fromisoformat(self.at)  # the next act's time may be computed from it
        if self.kind in ("add", "edit") and not self.text.strip():
            raise ValueError("an add or an edit needs its text")


class RevisionRecord(Struct):
    """`other` is a memory's uid, and `events` holds events' keys."""

    uid: Text
    group_id: Text
    at: Time
    author: Literal["model", "import", "agent", "user"]
    state: Literal["keep", "retired", "merged", "withdrawn"]
    other: str | None
    text: Annotated[str, Meta(max_length=4000)]
    hold: Hold
    waits: Hold
    kind: LessonKind
    trigger: TriggerKind | None
    project: str | None
    probability: Annotated[float, Meta(ge=0, le=1)]
    key: str | None
    signature: str | None
    moment: Moment | None
    cue: Annotated[str, Meta(max_length=4000)]
    steps: Annotated[str, Meta(max_length=8000)]
    said_at: Annotated[str, Meta(pattern=r"^(\d{4}-[\d-]{5}T[\d:.]+Z)?$")]
    events: list[str]

    def __post_init__(self) -> None:
        datetime.fromisoformat(self.at)  # the next revision's time may be computed from it


class OriginalRecord(Struct):
    """In format 1, a memory before the user's first act."""

    summary: Text
    probability: Annotated[float, Meta(ge=0, le=1)]
    confirmed: bool
    held_because: str
    status: Literal["active", "superseded", "archived", "forgotten", "withdrawn"]
    project: str | None
    pinned: bool
    edited: bool
    scoped: bool


class MemoryRecord(Struct, tag="memory"):
    """A memory with its records. The fields up to `touched_at` are for other readers: an import derives them anew."""

    uid: Text
    summary: Text
    trigger: TriggerKind | None
    origin: Origin
    status: Literal["active", "superseded", "archived", "forgotten", "merged"]
    project: str | None
    probability: Annotated[float, Meta(ge=0, le=1)]
    votes: Count
    sessions: Annotated[int, Meta(ge=0, le=2**31)]
    pinned: bool
    edited: bool
    scoped: bool
    confirmed: bool
    key: str | None
    signature: str | None
    superseded_by: str | None
    first_seen: Time
    last_seen: Time
    touched_at: Time | None
    entities: list[EntityRecord] = []
    sources: list[SourceRecord] = []
    recalls: list[RecallRecord] = []
    guard: GuardRecord | None = None
    acts: list[ActRecord] | None = None  # None in an export that is older than the record of acts
    revisions: list[RevisionRecord] = []
    # Only format 1 has the rest. legacy.py turns them into revisions.
    moment: Moment | None | UnsetType = UNSET
    held_because: str | UnsetType = UNSET
    scribe: str | None | UnsetType = UNSET
    original: OriginalRecord | None | UnsetType = UNSET


class NoteRecord(Struct, tag="note"):
    project: str | None
    path: Annotated[str, Meta(pattern="^/memories/.")]
    text: str
    updated_at: Time
    parts: list[str]


class RulesHeader(Struct, tag="miner-rules"):
    """Opens a file of rules for a teammate, and says which repository they are for."""

    format: int
    repository: Annotated[str, Meta(pattern=r"\S", max_length=255)]
    remote: Annotated[str, Meta(max_length=1000)] = ""
    first_commit: str = ""


class RuleRecord(Struct, tag="rule", omit_defaults=True):
    text: Text
    guard: GuardRecord | None = None


Record = Header | ProjectRecord | MemoryRecord | NoteRecord | RulesHeader | RuleRecord


def write(records: list[Record]) -> str:
    return "".join(json.dumps(msgspec.to_builtins(record)) + "\n" for record in records)


def read(source: IO[bytes], name: str) -> list[Record]:
    """Every record, checked, and redacted by this version's rules."""
    data = source.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE or max(data.count(b"\n"), data.count(b"\r")) > MOST_RECORDS:
        raise MinerError(
            f"{name} is past the limit of an import, {LARGEST_FILE // 2**20} MiB and {MOST_RECORDS:,} lines. "
            "Nothing was imported. Export one project at a time, or move the store with `miner backup`."
        )
    try:
        lines = re.split("\r\n?|\n", decoded(data))
    except UnicodeDecodeError as error:
        raise MinerError(f"{name} is not a miner export: it is neither UTF-8 nor UTF-16.") from error
    records: list[Record] = []
    for number, line in enumerate(lines, 1):
        if not (line := line.strip().lstrip("\ufeff")):
            continue
        try:
            record = msgspec.convert(_clean(json.loads(line), ""), Record)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            problem = f"line {number} is not a record of a miner export ({error})"
            raise MinerError(f"{name}: {problem}. Nothing was imported.") from error
        if isinstance(record, Header | RulesHeader) and record.format > (
            FORMAT if isinstance(record, Header) else RULES_FORMAT
        ):
            raise MinerError(
                f"{name} was exported by a newer version of miner (format {record.format}). Upgrade miner."
            )
        if not _belongs(record, records):
            raise MinerError(
                f"{name}: line {number} does not belong there. Nothing was imported. "
                "A teammate's rules must be a file of their own, as `miner export --share` wrote it."
            )
        records.append(record)
    if not records:
        raise MinerError(f"{name} is empty. `miner export FILE` writes an export.")
    return records


def _belongs(record: Record, earlier: list[Record]) -> bool:
    """Whether the record may come next. A file of rules has one header, and nothing but rules after it."""
    if earlier and isinstance(earlier[0], RulesHeader):
        return isinstance(record, RuleRecord)
    return not isinstance(record, RuleRecord) and not (earlier and isinstance(record, RulesHeader))


def _clean(value: Any, name: str) -> Any:
    if isinstance(value, dict):
        return {key: _clean(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_clean(each, name) for each in value]
    if name in TIMES and value:
        return _time(value, name)
    if isinstance(value, str):
        return printable(value) if name in NAMES else redact(printable(value))
    return value


def _time(value: object, name: str) -> str:
    """The time in the store's form. One without a zone is taken as UTC."""
    text = str(value).strip()
    if re.match(TIME, text):
        return text
    iso = re.sub(r" ?(?:UTC|GMT|Z)$| (?=[+-]\d\d:?\d\d$)", "", re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text.upper()))
    with suppress(ValueError):
        if found := utc(float(text) if re.fullmatch(r"\d{9,13}(?:\.\d+)?", text) else iso):
            return found
        return utc(parsedate_to_datetime(text).isoformat())
    raise ValueError(f'"{name}" is {text[:40]!r}, which is not a time such as 2026-03-04T10:12:09Z')
