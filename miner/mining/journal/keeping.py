"""Keeps the journals: sends each project's next sessions to the model, within the caps, and applies the answers.

No lock that mining needs is held during a call, so a slow model delays neither ingest nor a plainly stated rule.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from miner.config.settings import Config
from miner.memory.derive import derive
from miner.mining.journal import backends, entries, plan, schedule
from miner.mining.journal.answer import parse
from miner.mining.journal.backends.base import ANSWER_TOKENS, Answer, Backend, Unavailable, tokens
from miner.mining.journal.entries import Changes
from miner.store import calls, journal, memories
from miner.store.connection import Store, transaction
from miner.store.locks import mining_lock
from miner.system.clock import END_OF_TIME
from miner.text.normalize import one_line
from miner.text.redact import redact

CAP_REACHED = "The scribe reached a token cap. The daemon or a later `miner backfill` sends the rest."


@dataclass
class Round:
    """One run through the projects. `after_call` is called whenever an answer has been applied."""

    store: Store
    config: Config
    after_call: Callable[[], None]
    changes: Changes = field(default_factory=Changes)
    notes: list[str] = field(default_factory=list)

    def run(self, backfill: bool) -> None:
        """Make the calls that are due or, in a backfill, all. Hold the journal's lock.

        After any failure the offline result stands, and a later round tries again.
        """
        calls.fail_interrupted(self.store)
        since = calls.latest(self.store) if backfill else None
        due = (
            [each.project_id for each in journal.backlogs(self.store)]
            if backfill
            else schedule.due_projects(self.store)
        )
        try:
            for project_id in due:
                while self._read_next(project_id, since):
                    self.after_call()
                    if not backfill and project_id not in schedule.due_projects(self.store):
                        break
        except Unavailable as error:
            self._note(str(error))

    def _read_next(self, project_id: int, backfill_since: int | None) -> bool:
        """Send one call, and return whether it was answered."""
        settings = self.config.scribe
        quiet_since = schedule.quiet_since() if backfill_since is None else END_OF_TIME
        # An answer may have failed for its length, so each failure in a row halves the call.
        room = plan.STRETCH >> min(calls.history(self.store, project_id)[1], 2)
        if not (stretch := next(plan.stretches(self.store, self.config, project_id, quiet_since, room), None)):
            return False
        if not stretch.excerpts:
            with transaction(self.store):
                journal.mark_read(self.store, stretch.tokens)
            return False
        backend, call = self._backend(project_id), plan.call_for(self.store, project_id, stretch)
        most = tokens(call.prompt) + backend.added_tokens(settings), ANSWER_TOKENS
        if sum(most) > plan.allowance(self.store, settings, backfill_since):
            if CAP_REACHED not in self.notes:
                self.notes.append(CAP_REACHED)
            return False
        # The call's worst-case cost is recorded before it is sent, so that no crash can break a cap.
        call_id = calls.add(self.store, project_id, most, plan.price(settings, most))
        try:
            answer = backend.ask(settings, call.prompt)
        except Unavailable as error:
            self._settle(call_id, call, error.answer, error.answer.usage or most)
            raise
        return self._settle(call_id, call, answer, answer.usage or (most[0], tokens(answer.text)))

    def _backend(self, project_id: int) -> Backend:
        """Load the backend. If it lacks something, record a failed call, so that `miner status` names the problem."""
        try:
            backend = backends.load(self.config.scribe.backend)
            if problem := backend.problem(self.config.scribe):
                raise Unavailable(problem)
        except Unavailable as error:
            calls.close(self.store, calls.add(self.store, project_id, (0, 0), 0), str(error))
            raise
        return backend

    def _settle(self, call_id: int, call: plan.Call, answer: Answer, usage: tuple[int, int]) -> bool:
        """Apply the answer, mark its events as read and record its cost, all in one transaction.

        Returns whether the answer was usable.
        """
        problem = answer.problem
        try:
            changes = [] if problem else parse(answer.text)
        except ValueError as error:
            problem = str(error)
        with mining_lock(self.store.path), transaction(self.store):
            if not problem and not self._is_current(call):
                problem = "the store changed during the call"
            if not problem and not entries.apply(self.store, call, changes, self.changes):
                problem = "none of the reply's entries cites an event that it was shown"
            if not problem:
                journal.mark_read(self.store, call.stretch.tokens)
                derive(self.store)
            calls.close(self.store, call_id, one_line(redact(problem)))
            calls.correct(self.store, call_id, usage, plan.price(self.config.scribe, usage))
        if problem:
            self._note(problem)
        return not problem

    def _is_current(self, call: plan.Call) -> bool:
        """Whether the call's events and entries still exist.

        After a purge, its answer could bring purged words back.
        """
        keys = {excerpt.event.id: excerpt.event.key for excerpt in call.stretch.excerpts}
        statuses = (*memories.LISTED, "forgotten", "merged")
        now = {m.id: m.uid for m in memories.find(self.store, statuses=statuses, ids=call.shown, detailed=False)}
        return journal.all_exist(self.store, keys) and now == {m.id: m.uid for m in call.shown.values()}

    def _note(self, problem: str) -> None:
        note = f"The language-model scribe will try again later: {one_line(redact(problem))}."
        if note not in self.notes:
            self.notes.append(note)
