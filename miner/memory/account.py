"""What the two records say of one lesson by itself, before it is compared with any other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from miner.model import USERS_PROBABILITY, Hold, Origin
from miner.store import acts, derived, lessons
from miner.store.acts import Act
from miner.store.connection import Store
from miner.store.lessons import Citation, Revision
from miner.text.guess import masked_strictly

# With these the user says that the memory should be told.
KEEPING = ("add", "edit", "confirm", "pin")
# These choose a revision. Any other act holds the memory at the revision that the user saw.
CHOOSING = ("revert", "settle")
PURGED = "[purged]"


@dataclass
class Account:
    """A lesson's `revision` in force, with the user's acts applied to it in time order."""

    id: int
    revisions: Sequence[Revision]
    revision: Revision
    citations: Sequence[Citation]
    has_faded: bool
    summary: str
    project_id: int | None
    probability: float
    hold: Hold
    is_forgotten: bool
    state: lessons.State
    other_id: int | None
    replaced_at: str = ""
    kept_at: str = ""
    worded_at: str = ""
    added_at: tuple[str, ...] = ()
    touched_at: str | None = None
    pinned: bool = False
    edited: bool = False
    scoped: bool = False
    guarded: bool = False
    votes: int = 0
    user_votes: int = 0
    votes_since_kept: int = 0

    @property
    def origin(self) -> Origin:
        author = self.revisions[0].author
        return author if author == "user" or author == "agent" else "mined"

    @property
    def is_users_own(self) -> bool:
        return self.origin == "user" or self.edited

    @property
    def is_voted_down(self) -> bool:
        return not self.pinned and self.user_votes < 0 and self.votes_since_kept < 0

    @property
    def key(self) -> str | None:
        return next((each.key for each in reversed(self.revisions) if each.key), None)

    @cached_property
    def event_ids(self) -> frozenset[int]:
        return frozenset(citation.event_id for citation in self.citations)

    @property
    def last_said(self) -> str:
        return self.citations[-1].at if self.citations else self.revision.said_at

    @property
    def proposal(self) -> Revision | None:
        """The change that waits for the user. A later act or a later change settles it."""
        for revision in reversed(self.revisions):
            if revision.waits and revision.text:
                return revision if revision.at > (self.touched_at or "") else None
            if not revision.waits and revision.gist != self.revision.gist:
                break
        return None


def accounts(store: Store, memory_ids: Iterable[int]) -> dict[int, Account]:
    revisions = lessons.of(store, memory_ids)
    ids = list(revisions)
    acted, citations, faded = acts.of_memories(store, ids), lessons.citations(store, ids), derived.faded(store, ids)
    cited = {event_id for each in revisions.values() for revision in each[1:] for event_id in revision.event_ids}
    rewound = lessons.rewound(store, cited) if cited else set()
    found = {}
    for memory_id in ids:
        in_force = [act for act in acted[memory_id] if not act.undone_at]
        revision = _chosen(revisions[memory_id], in_force) or _latest(revisions[memory_id], rewound)
        found[memory_id] = _before_acts(revisions[memory_id], revision, citations[memory_id], memory_id in faded)
        for act in in_force:
            _apply(found[memory_id], act)
    return found


def _chosen(revisions: Sequence[Revision], in_force: Sequence[Act]) -> Revision | None:
    """The revision that the user chose last or, if they chose none, the one on which they first acted."""
    own = [act for act in in_force if act.origin == "user"]
    deciding = [act for act in own if act.kind in CHOOSING][-1:] or own[:1]
    return next((each for each in revisions for act in deciding if each.uid == act.revision_uid and each.text), None)


def _latest(revisions: Sequence[Revision], rewound: set[int]) -> Revision:
    """The latest applied revision. A model's change that rests only on rewound words no longer counts."""
    current, void = revisions[0], set[tuple[object, ...]]()
    for revision in revisions[1:]:
        if revision.event_ids and rewound.issuperset(revision.event_ids):
            void.add(revision.gist)
        elif not revision.waits and (revision.gist not in void or revision.gist == current.gist):
            current = revision
    return current


def _wording(revision: Revision) -> str:
    """A lesson from before today's rules may hold a secret. The record keeps it, since the guess may be wrong."""
    return revision.text if revision.author == "user" else masked_strictly(revision.text)


def _before_acts(
    revisions: Sequence[Revision], revision: Revision, citations: Sequence[Citation], has_faded: bool
) -> Account:
    is_doubted = revision.author == "model" and bool(citations) and all(citation.doubt for citation in citations)
    return Account(
        revision.memory_id,
        revisions,
        revision,
        citations,
        has_faded,
        summary=_wording(revision) or PURGED,
        project_id=revision.project_id,
        probability=revision.probability,
        hold=Hold.DOUBTED if is_doubted else revision.hold,
        is_forgotten=revisions[0].author == "user",  # until its `add`, so that undoing that act hides it
        state=revision.state if revision.text else "withdrawn",
        other_id=revision.other_id,
    )


def _apply(account: Account, act: Act) -> None:
    if act.kind == "vote":
        account.votes += act.vote
    if act.origin == "agent":
        return
    account.touched_at = act.at
    if act.kind in KEEPING:
        account.hold, account.kept_at, account.votes_since_kept = Hold.NONE, act.at, 0
        account.is_forgotten, account.state, account.other_id, account.replaced_at = False, "keep", None, ""
    if act.kind in ("add", "edit"):
        account.summary, account.probability, account.worded_at = act.text, USERS_PROBABILITY, act.at
    match act.kind:
        case "add":
            account.added_at += (act.at,)
        case "edit":
            account.edited = True
        case "pin" | "unpin":
            account.pinned = act.kind == "pin"
        case "forget":
            account.is_forgotten, account.pinned = True, False
        case "vote":
            account.user_votes += act.vote
            account.votes_since_kept += act.vote
        case "scope":
            account.project_id, account.scoped = act.scope_id, True
        case "replace":
            account.state, account.other_id = "retired", act.other_id
            account.replaced_at, account.pinned = act.at, False
        case "guard_on" | "guard_off":
            account.guarded = act.kind == "guard_on"
        case "revert" | "settle" if act.revision_uid == account.revision.uid:
            revision = account.revision
            account.summary, account.probability, account.edited = _wording(revision), revision.probability, False
            account.hold = revision.hold if revision.waits else account.hold
            account.state, account.other_id, account.replaced_at = revision.state, revision.other_id, ""
