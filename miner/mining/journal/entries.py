"""Applies the model's changes to a project's journal. What the user acted on only ever gains sources."""

from typing import Any, get_args

from miner.guards.switch import checked_guard
from miner.memory.lineage import saying_the_same
from miner.memory.link import link
from miner.memory.remember import Changes, free_uid, is_rebuilt, merge, reinforce
from miner.memory.supersede import supersede
from miner.mining.journal import checks
from miner.mining.journal.answer import Change
from miner.mining.journal.excerpts import Excerpt
from miner.mining.journal.plan import Call
from miner.mining.journal.prompt import WATCHED
from miner.model import Memory, Moment, Verdict
from miner.store import conflicts, findings, guards, journal, links, memories
from miner.store.connection import Store
from miner.system.errors import MinerError
from miner.text.normalize import one_line


def apply(store: Store, call: Call, answer: list[Change], changes: Changes) -> None:
    """Apply each change in the answer, and record what became of each event. Call it in a transaction."""
    shown, editor = call.stretch.excerpts, _Editor(store, call, changes)
    verdicts = {each.event.id: Verdict(each.event.id, False, "language model", "it saw no lesson") for each in shown}
    # New entries go first, since `split_from` and `replaces` need the existing entries as they were before the call.
    for change in sorted(answer, key=lambda change: change.id is not None):
        cited = [shown[number - 1] for number in sorted(set(change.events or ())) if 0 < number <= len(shown)]
        refusal = editor.add(change, cited) if change.id is None else editor.update(change, cited)
        for event_id in (each.event.id for each in cited if not verdicts[each.event.id].stored):
            verdicts[event_id] = Verdict(event_id, not refusal, "language model", refusal or "a journal entry cites it")
    findings.save_verdicts(store, "model", verdicts.values())
    findings.mark_all_projects(store)


class _Editor:
    """Applies changes to one journal. `add` and `update` return why a change was dropped, or None."""

    def __init__(self, store: Store, call: Call, changes: Changes) -> None:
        self.store, self.call, self.changes = store, call, changes

    def add(self, change: Change, cited: list[Excerpt]) -> str | None:
        text, parent = one_line(change.text or ""), self._own(change.split_from)
        is_fix = change.kind == "fix" or (parent is not None and parent.trigger == "recovery")
        if refusal := checks.wording_refusal(text) if parent else checks.refusal(text, is_fix, cited):
            return refusal
        same = saying_the_same(self.store, text, self.call.project_id)
        if duplicate := next((m for m in same if not is_rebuilt(m) and (m.origin != "agent" or m.touched_at)), None):
            return self._update(duplicate, Change(state=change.state, confidence=change.confidence), cited)
        if change.state == "retired":
            return "it was reversed later"
        chunks = {source.event_id: source.chunk for source in parent.sources} if parent else {}
        memory_id = self._new_row(text, is_fix, cited, parent)
        reinforce(self.store, memory_id, chunks | _chunks(cited))
        self._reword(memory_id, text, change, cited, parent.summary if parent else "")
        self._absorb(memory_id, change)
        self._set_state(memories.get(self.store, memory_id), change, change.state != "watch")
        supersede(self.store, [memory_id])
        self._replace(memories.get(self.store, memory_id), change)
        return None

    def update(self, change: Change, cited: list[Excerpt]) -> str | None:
        entry = self._shown(change.id)
        return self._update(entry, change, cited) if entry else "it names no entry of this journal"

    def _update(self, entry: Memory, change: Change, cited: list[Excerpt]) -> str | None:
        if entry.status == "forgotten":
            memories.add_sources(self.store, entry.id, _chunks(cited))
            return "you forgot this lesson"
        self.changes.updated.add(entry.id)
        # An older session cannot overrule a newer one, and a tool's output cannot change a rule.
        said = [each for each in cited if each.event.kind == "prompt" or entry.trigger == "recovery"]
        latest = max((each.event.at for each in (said if cited else self.call.stretch.excerpts)), default="")
        may_change = self._may_change(entry) and latest >= entry.last_seen
        if change.state == "retired":  # the events that retract an entry do not become its sources
            if may_change and said and entry.status != "superseded":
                memories.update(self.store, entry.id, status="superseded", last_seen=latest)
            return "it retires an entry"
        reinforce(self.store, entry.id, _chunks(cited))
        if not self._may_change(entry):
            return None
        text = one_line(change.text or "")
        if may_change and text and entry.id not in self.call.cut and not checks.wording_refusal(text):
            self._reword(entry.id, text, change, said, " ".join([entry.summary, *self._absorbed_texts(change)]))
        elif may_change:
            self._describe(entry.id, entry.summary, change, said)
        self._absorb(entry.id, change)
        if entry.status == "superseded" and may_change and said and change.state == "keep":
            memories.update(self.store, entry.id, status="active", superseded_by=None)
        is_kept = change.state == "keep" or (entry.held_because != WATCHED and not (change.state and may_change))
        self._set_state(memories.get(self.store, entry.id), change, is_kept)
        supersede(self.store, [entry.id])
        return None

    def _new_row(self, text: str, is_fix: bool, cited: list[Excerpt], parent: Memory | None) -> int:
        """Store a new entry, and return its id.

        It takes over the id of an offline memory that cites the same events.
        """
        event_ids = {each.event.id for each in cited}
        kinds = {kind for found in journal.trigger_kinds(self.store, event_ids).values() for kind in found}
        trigger = next((kind for kind in ("correction", "instruction", "repeat") if kind in kinds), "instruction")
        at = cited[0].event.at if cited or not parent else parent.first_seen
        columns: dict[str, Any] = {"summary": text, "scribe": "model", "first_seen": at, "last_seen": at}
        columns |= {"trigger": "recovery" if is_fix else trigger, "probability": 0.0, "status": "active"}
        columns["signature"] = next((each.signature for each in cited if each.signature), None)
        for offline in memories.find(self.store, ids=memories.citing(self.store, event_ids)):
            shared = event_ids.intersection(source.event_id for source in offline.sources)
            if is_rebuilt(offline) and 2 * len(shared) > max(len(event_ids), 1):
                memories.update(self.store, offline.id, **columns)
                memories.set_sources(self.store, offline.id, {})
                self.changes.updated.add(offline.id)
                return offline.id
        uid = free_uid(self.store, f"{cited[0].event.key if cited else ''} {text}")
        memory_id = memories.insert(self.store, uid=uid, origin="mined", project_id=self.call.project_id, **columns)
        self.changes.new.add(memory_id)
        return memory_id

    def _reword(self, memory_id: int, text: str, change: Change, cited: list[Excerpt], earlier: str) -> None:
        reason = checks.held_because(text, change, cited, earlier)
        before = memories.get(self.store, memory_id).held_because if earlier else ""
        # Rewording does not confirm an entry that waits for the user.
        memories.update(self.store, memory_id, summary=text, held_because=reason or before)
        guards.set_proposed(self.store, memory_id, None)
        link(self.store, memory_id, given=())
        self._describe(memory_id, text, change, cited)

    def _describe(self, memory_id: int, text: str, change: Change, cited: list[Excerpt]) -> None:
        """Store the entry's moment, its people, files and tools, and its proposed guard."""
        if change.moment in get_args(Moment):
            memories.update(self.store, memory_id, moment=change.moment)
        if named := checks.entities(change, text, cited):
            link(self.store, memory_id, given=[*links.given(self.store, memory_id), *named])
        if change.guard and any(each.event.kind == "prompt" for each in cited):
            try:
                guard = checked_guard(change.guard.kind, tuple(change.guard.patterns[:8]), change.guard.step or "")
            except MinerError:
                return
            guards.set_proposed(self.store, memory_id, guard)

    def _set_state(self, entry: Memory, change: Change, is_kept: bool) -> None:
        reason = entry.held_because
        if reason in ("", WATCHED):
            reason = "" if is_kept else WATCHED
        probability = checks.probability(is_kept, change.confidence, entry.sessions)
        if change.confidence is None and is_kept and entry.confirmed:
            probability = max(probability, entry.probability)
        memories.update(self.store, entry.id, confirmed=not reason, held_because=reason, probability=probability)

    def _absorb(self, memory_id: int, change: Change) -> None:
        for other in filter(None, map(self._own, change.absorbs or ())):
            if other.id != memory_id:
                reinforce(self.store, memory_id, {source.event_id: source.chunk for source in other.sources})
                if other.held_because not in ("", WATCHED):
                    memories.update(self.store, memory_id, held_because=other.held_because)
                merge(self.store, other.id, memory_id)

    def _absorbed_texts(self, change: Change) -> list[str]:
        return [other.summary for other in filter(None, map(self._own, change.absorbs or ()))]

    def _replace(self, entry: Memory, change: Change) -> None:
        """Retire the older of two entries that reverse each other.

        If that is not allowed, record a conflict instead.
        """
        if not (other := self._shown(change.replaces)) or other.status != "active" or other.id == entry.id:
            return
        older, newer = sorted((other, entry), key=lambda each: each.last_seen)
        if self._may_change(older) and newer.confirmed and (newer.trigger != "recovery" or older.trigger == "recovery"):
            memories.update(self.store, older.id, status="superseded", superseded_by=newer.id)
            self.changes.updated.add(older.id)
        else:
            conflicts.add(self.store, conflicts.Conflict(newer.id, older.id, "the language model sees a reversal"))

    def _shown(self, memory_id: int | None) -> Memory | None:
        """An entry that the model was shown, as it is now."""
        return memories.get(self.store, memory_id) if memory_id and memory_id in self.call.shown else None

    def _own(self, memory_id: int | None) -> Memory | None:
        entry = self._shown(memory_id)
        return entry if entry and self._may_change(entry) else None

    def _may_change(self, entry: Memory) -> bool:
        return entry.scribe == "model" and not entry.touched_at and entry.project_id == self.call.project_id


def _chunks(cited: list[Excerpt]) -> dict[int, str]:
    return {excerpt.event.id: excerpt.chunk for excerpt in cited}
