"""Checks the model's changes one by one, and appends each to the journal: as applied, or as waiting for review."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import get_args

from miner.guards import for_model
from miner.language.compare import compare
from miner.memory.account import Account, accounts
from miner.memory.derive import derive
from miner.memory.link import link
from miner.memory.sittings import sittings
from miner.mining.journal import bearing, checks, names
from miner.mining.journal.answer import Change
from miner.mining.journal.excerpts import Excerpt
from miner.mining.journal.plan import Call
from miner.model import Entity, Hold, Moment, TriggerKind, Verdict
from miner.recall import instruction_files
from miner.store import findings, guards, journal, lessons, links, tombstones
from miner.store.connection import Store
from miner.store.lessons import Revision
from miner.system import clock
from miner.text.normalize import one_line, printable

# A change with one of these faults says nothing about the sessions, so an answer that has no other is asked for again.
NO_CITATION, NO_ENTRY, NO_TEXT = "it cites no event", "it names no entry", "its text is empty or too long"
# An entry that another is merged into holds at least this share of each of its orders.
MERGED_SHARE = 0.51
TRIGGERS: tuple[TriggerKind, ...] = ("correction", "instruction", "repeat")


@dataclass
class Changes:
    """The ids of the entries that were added or changed, and of those with a change that waits for review."""

    new: set[int] = field(default_factory=set)
    updated: set[int] = field(default_factory=set)
    waiting: set[int] = field(default_factory=set)


def apply(store: Store, call: Call, answer: list[Change], changes: Changes) -> bool:
    """Apply each change, and record what became of each event. Call it in a transaction.

    Returns whether the answer was of any use. If not, nothing was written.
    """
    shown, editor, is_of_use = call.stretch.excerpts, _Editor(store, call, changes), not answer
    verdicts = {each.event.id: Verdict(each.event.id, False, "language model", "it saw no lesson") for each in shown}
    # New entries go first, since `split_from` and `replaces` need the existing entries as they were before the call.
    for change in sorted(answer, key=lambda change: change.id in call.shown):
        cited = [shown[number - 1] for number in sorted(set(change.events or ())) if 0 < number <= len(shown)]
        refusal = editor.take(change, cited)
        is_of_use |= refusal not in (NO_CITATION, NO_ENTRY, NO_TEXT)
        for event_id in (each.event.id for each in cited if not verdicts[each.event.id].stored):
            verdicts[event_id] = Verdict(event_id, not refusal, "language model", refusal or "a journal entry cites it")
    if is_of_use:
        findings.save_verdicts(store, "model", verdicts.values())
        derive(store)
        for memory_id, named in editor.named.items():
            link(store, memory_id, given=named)
    return is_of_use


class _Editor:
    """Writes one answer's revisions. `take` returns why a change was dropped, or None."""

    def __init__(self, store: Store, call: Call, changes: Changes) -> None:
        self.store, self.call, self.changes = store, call, changes
        self.named: dict[int, list[Entity]] = {}
        self._is_purged = tombstones.phrase_test(store)
        self._standing, self._group = cache(self._find_standing), ""
        self._parts: dict[int, list[str]] = {}  # what has been split from each entry, and is told if that was

    def take(self, change: Change, cited: list[Excerpt]) -> str | None:
        self._group = uuid.uuid4().hex
        if entry := self._entry(change.id):
            return self._update(entry, change, cited)
        return self._add(change, cited) if change.text else NO_ENTRY

    def _add(self, change: Change, cited: list[Excerpt]) -> str | None:
        parent = self._entry(change.split_from)
        blank = Revision(author="model", text="", project_id=self.call.project_id, probability=0)
        revision = self._worded(replace(blank, kind=parent.revision.kind) if parent else blank, change, cited)
        if refusal := self._refusal(revision) or (None if cited or parent else NO_CITATION):
            return refusal
        if revision.kind != "fix" and not parent and not _said(revision, cited, doubted=True):
            return "a rule comes only from what the person said"
        if same := self._saying(revision.text, cited):
            if parent and same.id != parent.id and _is_told(same):
                self._parts.setdefault(parent.id, []).append(same.summary)
            return self._update(same, change if same.revision.hold is Hold.ERASED else change.without_words(), cited)
        if change.state == "retired":
            return "it was reversed later"
        absorbed = list(filter(None, map(self._entry, change.absorbs or ())))
        if parent and not bearing.supports(cited, checks.words_of(parent.revision)):
            hold = Hold.UNCITED
        else:
            is_from_parent = parent and not _is_held(parent) and bearing.keeps([parent.summary], revision.text)
            hold = self._hold(revision, change, cited, revision.text if is_from_parent else "", parent)
        rivals = self._reversed_by(revision, change)
        if any(_is_told(each) and not self._may_overturn(each, revision, cited) for each in rivals):
            hold = hold or Hold.UNCITED
        chunks = ({each.event_id: each.chunk for each in parent.citations} if parent else {}) | _chunks(cited)
        seed = f"{cited[0].event.key if cited else ''} {revision.text}"
        memory_id = lessons.start_from(self.store, seed)
        lessons.cite(self.store, memory_id, chunks)
        hold = hold or (Hold.WATCHED if change.state == "watch" else Hold.NONE)
        revision = replace(revision, hold=hold, trigger="recovery" if revision.kind == "fix" else self._trigger(cited))
        self._write(memory_id, self._rated(memory_id, revision, change), cited)
        self.changes.new.add(memory_id)
        if parent and not (hold and _is_told(parent)):
            self._parts.setdefault(parent.id, []).append(checks.words_of(revision))
        self._describe(memory_id, revision, change, cited, is_reworded=True)
        self._absorb(memory_id, revision, absorbed, cited)
        for rival in rivals:
            self._replace(rival, memory_id, revision, cited)
        return None

    def _update(self, entry: Account, change: Change, cited: list[Excerpt]) -> str | None:
        if entry.is_forgotten:
            lessons.cite(self.store, entry.id, _chunks(cited))
            return "you forgot this lesson"
        current = replace(entry.revision, author="model", text=entry.summary)
        wanted = self._worded(current, change if entry.id not in self.call.cut else change.without_words(), cited)
        if self._refusal(wanted):
            wanted = current
        if change.state == "retired":
            return self._retire(entry, replace(current, state="retired"), cited)
        absorbed = [each for each in map(self._entry, change.absorbs or ()) if each and each.id != entry.id]
        is_reworded = (wanted.text, wanted.steps) != (current.text, current.steps)
        if not (cited or is_reworded or absorbed):
            return NO_CITATION
        wanted = self._with_state(entry, wanted, change, cited, absorbed if is_reworded else None)
        objection, is_drastic = self._objection(entry, wanted, cited)
        if not is_drastic or (not objection and self._is_open(entry)):
            lessons.cite(self.store, entry.id, _chunks(cited))
        self.changes.updated.add(entry.id)
        if objection or not self._is_open(entry):
            if is_drastic or (objection and self._is_open(entry)):
                self._write(entry.id, replace(wanted, waits=objection or Hold.USERS), cited)
            wanted = current
        else:
            self._write(entry.id, self._rated(entry.id, wanted, change), cited)
            self._describe(entry.id, wanted, change, cited, is_reworded)
        self._absorb(entry.id, wanted, absorbed, cited)
        if rival := self._entry(change.replaces):
            self._replace(rival, entry.id, wanted, cited)
        return None

    def _refusal(self, revision: Revision) -> str | None:
        is_purged = self._is_purged(f"{checks.words_of(revision)} {revision.cue}")
        return "it holds words that you purged" if is_purged else checks.refusal(revision)

    def _with_state(
        self, entry: Account, wanted: Revision, change: Change, cited: list[Excerpt], absorbed: list[Account] | None
    ) -> Revision:
        """The revision with its state and hold. `absorbed` is None unless the words change."""
        hold, is_said = entry.hold if entry.hold is not Hold.DOUBTED else entry.revision.hold, _said(wanted, cited)
        if absorbed is not None or (hold in (Hold.UNSUPPORTED, Hold.FOREIGN_NAME) and is_said):
            earlier = " ".join(
                checks.words_of(each.revision) for each in (entry, *(absorbed or ())) if not _is_held(each)
            )
            stays = hold if hold in (Hold.WATCHED, Hold.DESTRUCTIVE, Hold.OUTWARD, Hold.UNCITED) else Hold.NONE
            hold = self._hold(wanted, change, cited, earlier, None) or stays
        if hold in (Hold.NONE, Hold.WATCHED) and change.state and (is_said or change.state == "watch"):
            hold = Hold.WATCHED if change.state == "watch" else Hold.NONE
        if entry.state == "retired" and change.state == "keep" and is_said and not self._is_older(entry, cited):
            wanted = replace(wanted, state="keep", other_id=None)
        return replace(wanted, hold=hold)

    def _objection(self, entry: Account, wanted: Revision, cited: list[Excerpt]) -> tuple[Hold, bool]:
        """Why the change may not be applied, and whether it would remove or reverse the lesson."""
        before, said = checks.words_of(replace(entry.revision, text=entry.summary)), _said(wanted, cited)
        after = checks.words_of(wanted)
        if entry.revision.hold is Hold.ERASED and not entry.edited:
            return Hold.NONE, False
        taken = self._taken(entry, wanted, said) if after != before else []
        is_drastic = bool(taken)
        if is_drastic or (_is_told(entry) and wanted.hold is Hold.WATCHED):
            if self._is_older(entry, cited):
                return Hold.OLDER, True
            is_meant = all(bearing.overturns(said, each, after) for each in taken or [before])
            if not (is_meant or (not _is_told(entry) and bearing.supports(said, before))):
                return Hold.UNCITED, True
        elif (
            after != before
            and not (bearing.supports(said, before) or bearing.overturns(said, before, after))
            or wanted.state != entry.state
            and not bearing.supports(said, after)
        ):
            return Hold.UNCITED, False
        return wanted.hold if _is_told(entry) and wanted.hold is not Hold.WATCHED else Hold.NONE, is_drastic

    def _taken(self, entry: Account, new: Revision, said: list[Excerpt], is_merged: bool = False) -> list[str]:
        """What would no longer be said, if the revision and the parts that were split off stood for the entry."""
        parts = self._parts.get(entry.id, [])
        if entry.revision.kind == "fix":
            return [] if bearing.keeps([checks.words_of(new), *parts], entry.summary) else [entry.summary]
        wordings, share = [new.text, *new.steps, *parts], MERGED_SHARE if is_merged else bearing.KEEPS_AN_ORDER
        taken = bearing.taken(wordings, entry.summary, said, share) if new.text != entry.summary else []
        return taken + bearing.dropped([*(new.steps or [new.text]), *parts], entry.revision.steps)

    def _retire(self, entry: Account, retired: Revision, cited: list[Excerpt]) -> str:
        """The events that retract an entry do not become its sources."""
        if entry.state == "keep":
            is_allowed = not _is_told(entry) and cited or bearing.overturns(_said(retired, cited), entry.summary)
            waits = Hold.OLDER if self._is_older(entry, cited) else Hold.NONE if is_allowed else Hold.UNCITED
            self._write(entry.id, replace(retired, waits=waits or self._ownership(entry)), cited)
            self.changes.updated.add(entry.id)
        return "it retires an entry"

    def _replace(self, rival: Account, memory_id: int, revision: Revision, cited: list[Excerpt]) -> None:
        """Retire the older of two entries that reverse each other. If that is not allowed, review shows the pair."""
        if rival.id == memory_id or rival.state != "keep" or rival.is_forgotten:
            return
        if self._is_older(rival, cited):
            if memory_id in self.changes.new:
                self._write(memory_id, replace(revision, state="retired", other_id=rival.id), cited)
            return
        is_allowed = not _is_told(rival) or (not revision.hold and self._may_overturn(rival, revision, cited))
        waits = self._ownership(rival) if is_allowed else Hold.UNCITED
        retired = replace(rival.revision, author="model", state="retired", other_id=memory_id, waits=waits)
        self._write(rival.id, retired, cited)
        self.changes.updated.add(rival.id)

    def _absorb(self, memory_id: int, survivor: Revision, others: list[Account], cited: list[Excerpt]) -> None:
        text = checks.words_of(survivor)
        for other in (each for each in others if self._is_open(each) and each.state == "keep"):
            stays_told = not _is_told(other) or (not survivor.hold and survivor.state == "keep")
            is_alike = survivor.kind != "fix" or other.revision.kind == "fix"
            is_cited = bearing.supports(cited, other.summary) or bearing.supports(cited, text)
            is_allowed = stays_told and is_alike and is_cited and not self._taken(other, survivor, cited, True)
            merged = replace(other.revision, state="merged", other_id=memory_id)
            self._write(other.id, replace(merged, waits=Hold.NONE if is_allowed else Hold.UNCITED), cited)

    def _may_overturn(self, entry: Account, revision: Revision, cited: list[Excerpt]) -> bool:
        said = _said(entry.revision, cited)
        if not (taken := self._taken(entry, revision, said, is_merged=True)):
            return bearing.supports(said, revision.text)
        return all(bearing.overturns(said, each, revision.text) for each in taken)

    def _reversed_by(self, revision: Revision, change: Change) -> list[Account]:
        """The entries that a new one replaces, whether or not the model says so."""
        opposite = (m.id for m in self.call.shown.values() if compare(m.summary, revision.text).relation == "opposite")
        found = map(self._entry, {change.replaces, *(opposite if revision.kind != "fix" else ())})
        return [each for each in found if each and each.state == "keep" and not each.is_forgotten]

    def _saying(self, text: str, cited: list[Excerpt]) -> Account | None:
        """The entry that a new one would repeat, or whose wording a purge took."""
        written = accounts(self.store, self.changes.new).values()
        same = [each.id for each in written if each.project_id == self.call.project_id and each.summary == text]
        same += [m.id for m in self.call.shown.values() if compare(m.summary, text).relation == "same"]
        citing = lessons.citing(self.store, _chunks(cited))
        same += [m.id for m in self.call.shown.values() if m.id in citing and self._revision(m.id).hold is Hold.ERASED]
        return accounts(self.store, same[:1])[same[0]] if same else None

    def _worded(self, revision: Revision, change: Change, cited: list[Excerpt]) -> Revision:
        """The revision with the fields that the change gives."""
        is_new = not revision.text
        kind = change.kind if change.kind and (is_new or "fix" not in (change.kind, revision.kind)) else revision.kind
        steps = revision.steps if change.steps is None else tuple(filter(None, map(_clean, change.steps)))
        cue = revision.cue if change.asks is None else "\n".join(_clean(each)[:120] for each in change.asks[:6])
        return replace(
            revision,
            text=_clean(change.text or "") or revision.text,
            kind="fix" if kind == "fix" else "routine" if kind == "routine" and steps else "rule",
            steps=steps if kind == "routine" else (),
            cue=cue if kind == "routine" and steps else "",
            moment=next((each for each in get_args(Moment) if each == change.moment), revision.moment),
            signature=revision.signature or next((each.signature for each in cited if each.signature), None),
        )

    def _hold(
        self, revision: Revision, change: Change, cited: list[Excerpt], earlier: str, parent: Account | None
    ) -> Hold:
        if change.destructive:
            return Hold.DESTRUCTIVE
        if change.outward:
            return Hold.OUTWARD
        if parent and earlier:  # the parent vouches for its own names and words, and for no others
            earlier = checks.words_of(parent.revision)
            hold = checks.hold(revision, cited, earlier, self._standing)
            return Hold.NONE if hold is Hold.UNSUPPORTED else hold
        return checks.hold(revision, cited, earlier, self._standing)

    def _find_standing(self, name: str) -> names.Standing:
        if names.standing(name, [("prompt", "", "", line) for line in self._users_lines]) is names.Standing.VOUCHED:
            return names.Standing.VOUCHED
        return names.standing(name, journal.naming(self.store, self.call.project_id, names.bare(name)))

    @cached_property
    def _users_lines(self) -> list[str]:
        """What the user has written or kept outside the sessions."""
        kept = [each.summary for each in self.call.shown.values() if each.kept and each.told]
        return kept + [line for _, line in instruction_files.lines(self.store, self.call.project_id)]

    def _rated(self, memory_id: int, revision: Revision, change: Change) -> Revision:
        is_kept, count = (
            revision.hold is not Hold.WATCHED,
            sittings(lessons.citations(self.store, [memory_id])[memory_id]),
        )
        probability = checks.probability(is_kept, change.confidence, count)
        keeps_its_own = change.confidence is None and is_kept
        return replace(revision, probability=max(probability, revision.probability) if keeps_its_own else probability)

    def _write(self, memory_id: int, revision: Revision, cited: list[Excerpt]) -> None:
        said_at = max((each.event.at for each in cited), default=revision.said_at)
        rests_on = tuple(each.event.id for each in cited)
        lessons.write(
            self.store, replace(revision, said_at=said_at, event_ids=rests_on, group_id=self._group), memory_id
        )
        if revision.waits or revision.hold not in (Hold.NONE, Hold.WATCHED):
            self.changes.waiting.add(memory_id)

    def _describe(
        self, memory_id: int, revision: Revision, change: Change, cited: list[Excerpt], is_reworded: bool
    ) -> None:
        """Note the entry's people, files and tools, and its proposed guard. A list replaces the one before it."""
        given = {"person": change.people, "file": change.files, "tool": change.tools}
        kept = [each for each in links.given(self.store, memory_id) if given.get(each.kind) is None]
        known = [each for each in links.given(self.store, memory_id) if each.name in (given.get(each.kind) or ())]
        self.named[memory_id] = [*kept, *known, *checks.entities(change, checks.words_of(revision), cited)]
        if is_reworded:
            guards.set_proposed(self.store, memory_id, None)
        if _said(revision, cited) and (guard := for_model.accepted(change.guard)):
            guards.set_proposed(self.store, memory_id, guard)

    def _trigger(self, cited: list[Excerpt]) -> TriggerKind:
        kinds = {kind for found in journal.trigger_kinds(self.store, _chunks(cited)).values() for kind in found}
        return next((kind for kind in TRIGGERS if kind in kinds), "instruction")

    def _entry(self, memory_id: int | None) -> Account | None:
        """An entry that the model was shown, as it is now, or the one that this answer has merged it into."""
        if memory_id is None or memory_id not in self.call.shown:
            return None
        entry = accounts(self.store, [memory_id]).get(memory_id)
        return (
            accounts(self.store, [entry.other_id]).get(entry.other_id)
            if entry and entry.state == "merged" and entry.other_id
            else entry
        )

    def _revision(self, memory_id: int) -> Revision:
        return accounts(self.store, [memory_id])[memory_id].revision

    def _is_open(self, entry: Account) -> bool:
        """Whether the model may change the entry. One whose wording a purge took needs new words, whoever kept it."""
        is_free = not entry.touched_at or (entry.revision.hold is Hold.ERASED and not entry.edited)
        return is_free and entry.revision.author == "model" and entry.revision.project_id == self.call.project_id

    def _ownership(self, entry: Account) -> Hold:
        return Hold.NONE if self._is_open(entry) else Hold.USERS

    def _is_older(self, entry: Account, cited: list[Excerpt]) -> bool:
        """Whether the entry was said after all of these events. A time from a wrong clock shows nothing."""
        times = (entry.revision.said_at, *(each.at for each in entry.citations))
        said_at = max((time for time in times if time < clock.horizon()), default="")
        return bool(cited) and clock.EARLIEST <= max(each.event.at for each in cited) < said_at


def _said(revision: Revision, cited: Sequence[Excerpt], doubted: bool = False) -> list[Excerpt]:
    """The events that may speak for the entry. A tool's output can change a fix, but never a rule."""
    speaking = (each for each in cited if each.event.kind == "prompt" or revision.kind == "fix")
    return [each for each in speaking if doubted or not each.event.doubt]


def _is_told(entry: Account) -> bool:
    return not entry.hold and entry.state == "keep"


def _is_held(entry: Account) -> bool:
    return entry.hold not in (Hold.NONE, Hold.WATCHED)


def _clean(text: str) -> str:
    return one_line(printable(text))


def _chunks(cited: Sequence[Excerpt]) -> dict[int, str]:
    return {excerpt.event.id: excerpt.chunk for excerpt in cited}
