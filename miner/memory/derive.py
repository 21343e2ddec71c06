"""Derives each memory from the lessons, the acts and the ages. Nothing else decides a memory's state."""

from collections import deque
from collections.abc import Iterable
from functools import cache
from typing import Any

from miner.language import cover
from miner.language.compare import compare, rivals, ruled_out
from miner.memory import relations
from miner.memory.account import Account, accounts
from miner.memory.link import link
from miner.memory.sittings import sittings
from miner.model import Status, Withheld
from miner.store import derived, memories
from miner.store.connection import Store, transaction
from miner.store.derived import Conflict
from miner.store.lessons import Citation
from miner.system import clock
from miner.text.guess import masked_strictly


def derive(store: Store) -> set[int]:
    """Bring the memories whose records have changed up to date, and those that they bear on. Returns which changed."""
    changed: set[int] = set()
    if not derived.is_due(store):
        return changed
    with transaction(store):
        due, view = derived.take_due(store), _View(store)
        reworded = {
            account.id  # first, so that they can find each other
            for account in view.load(due)
            if derived.save(
                store, account.id, {name: getattr(account, name) for name in ("summary", "project_id", "key")}
            )
        }
        waiting, seen, causes = deque(due), set(due), set(due)
        while waiting:
            memory_id = waiting.popleft()
            affected, columns = view.affected(memory_id), view.columns(memory_id)
            sources = {each.event_id: masked_strictly(each.chunk) for each in reversed(view.sources(memory_id))}
            has_moved = derived.save_sources(store, memory_id, sources) or memory_id in reworded
            names = derived.save(store, memory_id, columns)
            derived.save_conflicts(store, memory_id, view.conflicts(memory_id))
            has_new_status = "status" in names and columns["status"] != "forgotten"
            if (has_moved or has_new_status) and columns["status"] not in ("merged", "withdrawn"):
                link(store, memory_id)
            if has_moved or names:
                changed.add(memory_id)
            if memory_id in changed or memory_id in causes:
                waiting += sorted(affected - seen)
                seen |= affected
    return changed


class _View:
    """Answers questions about the records as they are now. It reads no derived state, only who is near whom."""

    def __init__(self, store: Store) -> None:
        self._store, self._accounts = store, dict[int, Account]()
        self._near, self._twin, self.sources = cache(self._find_near), cache(self._find_twin), cache(self._sources)
        self._outcome, self._horizon = cache(self._find_outcome), clock.horizon()

    def load(self, memory_ids: Iterable[int]) -> list[Account]:
        ids = sorted(memory_ids)
        if missing := [each for each in ids if each not in self._accounts]:
            self._accounts |= accounts(self._store, missing)
        return [self._accounts[each] for each in ids if each in self._accounts]

    def columns(self, memory_id: int) -> dict[str, Any]:
        """The memory's row."""
        account, (status, other_id) = self._accounts[memory_id], self._outcome(memory_id)
        revision, sources, times = account.revision, self.sources(memory_id), self._times(account)
        proposal = account.proposal
        return {
            "summary": account.summary,
            "origin": account.origin,
            "scribe": revision.author if account.origin == "mined" else None,
            "status": status,
            "withheld": self._withheld(account, status),
            "superseded_by": other_id if status == "superseded" else None,
            "merged_into": other_id if status == "merged" else None,
            "proposal_id": proposal.id
            if proposal and not (proposal.state == "retired" and proposal.other_id)
            else None,
            "kept": bool(account.kept_at),
            "sessions": sittings(sources) or int(account.origin == "mined"),
            "first_seen": min(times),
            "last_seen": max(times),
            "steps": "\n".join(map(masked_strictly, _steps(account))),
            "cue": masked_strictly(revision.cue),
            **{name: getattr(revision, name) for name in ("kind", "trigger", "signature", "moment")},
            **{name: getattr(account, name) for name in ("hold", "project_id", "probability", "key", "touched_at")},
            **{name: getattr(account, name) for name in ("votes", "user_votes", "pinned", "edited", "scoped")},
        }

    def conflicts(self, memory_id: int) -> list[Conflict]:
        """The pairs in which it may be contradicted. Readers skip a pair while either is not current."""
        account, found = self._accounts[memory_id], []
        for other in self._near(memory_id):
            if relations.conflict(account, other) or relations.conflict(other, account):
                older, newer = sorted((account, other), key=lambda each: (self._said_at(each), each.id))
                if reason := relations.conflict(newer, older):
                    found.append(Conflict(newer.id, older.id, reason))
        return found

    def affected(self, memory_id: int) -> set[int]:
        """The memories whose state may depend on this one's."""
        account = self.load([memory_id])[0]
        tied = derived.tied_to(self._store, memory_id, account.key)
        return {other.id for other in self._near(memory_id) if other.id in tied or _may_depend(account, other)}

    def _withheld(self, account: Account, status: Status) -> Withheld:
        if status == "withdrawn" and account.state == "keep":
            return Withheld.SETTLED
        if status != "active":
            return Withheld(status)
        if account.is_voted_down:
            return Withheld.VOTED_DOWN
        return Withheld.SUGGESTION if account.hold else Withheld.NONE

    def _find_outcome(self, memory_id: int) -> tuple[Status, int | None]:
        """The memory's status, with the memory that took its place."""
        account = self._accounts[memory_id]
        if account.is_forgotten:
            return "forgotten", None
        if survivor := self._survivor(account):
            return "merged", survivor.id
        if account.state == "withdrawn" or self._is_settled(account):
            return "withdrawn", None
        successors = [other for other in self._near(memory_id) if self._retires(other, account)]
        if self._stays_retired(account):
            return "superseded", account.other_id and self._listed_for(account.other_id).id
        if successors:
            return "superseded", min(successors, key=lambda other: (self._said_at(other), other.id)).id
        is_wanted = (account.kept_at and not account.is_voted_down) or account.guarded
        return "archived" if account.has_faded and not is_wanted else "active", None

    def _stays_retired(self, account: Account) -> bool:
        """A retired memory comes back if what replaced it is gone, or if the user replaced it and says it again."""
        if account.state != "retired" or not account.other_id:
            return account.state == "retired"
        successor = self._listed_for(account.other_id)
        if successor.id == account.id or not self._stands(successor):
            return False
        return not account.replaced_at or self._said_at(account) <= max(self._said_at(successor), account.replaced_at)

    def _retires(self, later: Account, earlier: Account) -> bool:
        if not _may_depend(later, earlier) or not self._stands(later) or later.is_voted_down:
            return False
        if later.state == "retired" and later.other_id in (None, earlier.id):
            return False
        return relations.retires(later, earlier, self._said_at(later), self._said_at(earlier))

    def _stands(self, account: Account) -> bool:
        """Whether the lesson is listed, as current or as retired."""
        is_gone = account.is_forgotten or account.state == "withdrawn"
        return not (is_gone or self._survivor(account) or self._is_settled(account))

    def _is_settled(self, account: Account) -> bool:
        """Whether the journal speaks for an offline lesson. A plainly stated rule stands until an entry says it."""
        revision = account.revision
        if revision.author != "offline" or account.touched_at or (revision.kind == "rule" and not account.hold):
            return False
        if account.citations and all(citation.is_read for citation in account.citations):
            return True
        return bool(account.hold) and any(other.revision.author == "model" for other in self._beside(account))

    def _listed_for(self, memory_id: int) -> Account:
        account = self.load([memory_id])[0]
        return self._survivor(account) or account

    def _survivor(self, account: Account) -> Account | None:
        """The lesson that is listed in this one's place, at the end of any chain of merges."""
        chain = [account]
        while (twin := self._twin(chain[-1].id)) and all(twin is not each for each in chain):
            chain.append(twin)
        if twin:  # two imports have merged them into each other
            chain = [account, min(chain[chain.index(twin) :], key=lambda each: each.id)]
        return chain[-1] if chain[-1] is not account else None

    def _find_twin(self, memory_id: int) -> Account | None:
        account = self._accounts[memory_id]
        if account.state == "merged" and account.other_id:
            return next((other for other in self.load([account.other_id]) if other.state != "withdrawn"), None)
        if account.touched_at or account.state == "withdrawn":
            return None
        beside = self._beside(account)
        twins = [other for other in self._near(memory_id) if relations.gives_way(account, other, beside)]
        return max(twins, key=lambda other: (not other.is_forgotten, bool(other.touched_at), -other.id), default=None)

    def _sources(self, memory_id: int) -> list[Citation]:
        """Its own citations, and then those of each lesson that is merged into it."""
        account = self._accounts[memory_id]
        if self._survivor(account):
            return []
        members = [account]
        for member in members:
            members += [
                other
                for other in self._near(member.id)
                if _may_join(other, member) and self._twin(other.id) is member and all(other is not m for m in members)
            ]
        return [citation for member in members for citation in member.citations]

    def _times(self, account: Account) -> list[str]:
        """When the lesson was said."""
        times = [citation.at for citation in self.sources(account.id) or account.citations]
        return [*times, *account.added_at] or [account.revision.said_at or account.revision.at]

    def _said_at(self, account: Account) -> str:
        return max([account.worded_at, *(time for time in self._times(account) if time < self._horizon)])

    def _beside(self, account: Account) -> list[Account]:
        return [other for other in self._near(account.id) if not other.event_ids.isdisjoint(account.event_ids)]

    def _find_near(self, memory_id: int) -> list[Account]:
        """The lessons that share this one's wording, events, key or history."""
        account = self._accounts[memory_id]
        words = " ".join({*rivals(account.summary), account.summary, account.revision.text})
        alike = memories.matching(self._store, words, account.project_id)
        return self.load({*alike, *derived.tied_to(self._store, memory_id, account.key)} - {memory_id})


def _steps(account: Account) -> tuple[str, ...]:
    """A routine's steps belong to the model's wording. If the user's own takes something back, none stays."""
    text, steps = account.revision.text, account.revision.steps
    if not (steps and account.edited):
        return steps
    found = cover.gaps([account.summary], text)
    takes_back = found.lost or found.turned or found.exceptions or ruled_out(account.summary) - ruled_out(text)
    return () if takes_back else steps


def _may_depend(one: Account, other: Account) -> bool:
    if one.key and one.key == other.key:
        return True
    pairs = ((a, b) for a in {one.summary, one.revision.text} for b in {other.summary, other.revision.text})
    return any(found.relation in ("same", "opposite") for a, b in pairs for found in (compare(a, b), compare(b, a)))


def _may_join(other: Account, member: Account) -> bool:
    """A quick test that spares looking for most lessons' twins."""
    return other.other_id == member.id or not other.event_ids.isdisjoint(member.event_ids) or _may_depend(other, member)
