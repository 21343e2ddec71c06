"""Keeps the journals: sends each project's next sessions to the model, within the caps, and applies the answers.

No lock that mining needs is held during a call, so a slow model delays neither ingest nor a plainly stated rule.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from miner.config.settings import Config, load_config
from miner.memory.derive import derive
from miner.mining.journal import backends, consent, entries, plan, schedule
from miner.mining.journal.answer import parse
from miner.mining.journal.backends.base import (
    ANSWER_TOKENS,
    Crashed,
    Refused,
    Request,
    TooLong,
    Trouble,
    Unavailable,
    Usage,
    tokens,
)
from miner.mining.journal.consent import Consent
from miner.mining.journal.entries import Changes
from miner.store import calls, journal, meta
from miner.store.connection import Store, transaction
from miner.store.locks import mining_lock
from miner.system.clock import END_OF_TIME
from miner.text.normalize import one_line
from miner.text.redact import redact

CAP_REACHED = "The scribe reached a token cap. The daemon or a later `miner backfill` sends the rest."
# Narrowing down one or two refused events never takes more failures in a row. More mean that every call fails.
MOST_FAILURES_IN_A_ROW = 4
# The shortest answer that is worth asking for, when a cap or the context leaves no room for a full one.
SHORTEST_ANSWER = 1000


class _Stale(Trouble):
    """A purge or a restore came between a call and its answer, which could bring erased words back."""


class _Stop(Exception):
    """No further call is made in this round."""


@dataclass
class Round:
    """One run through the projects. `after_call` is called whenever an answer has been applied."""

    store: Store
    config: Config
    after_call: Callable[[], None]
    changes: Changes = field(default_factory=Changes)
    notes: list[str] = field(default_factory=list)
    _failures: int = 0
    _backfill_since: int | None = None
    _context: int = plan.LARGE_CONTEXT
    _crashed_on: set[int] = field(default_factory=set)
    _blocked: list[str] = field(default_factory=list)

    def run(self, backfill: bool) -> None:
        """Make the calls that are due or, in a backfill, all. Hold the journal's lock.

        After any failure the offline result stands, and a later round tries again.
        """
        store, settings = self.store, self.config.scribe
        calls.fail_interrupted(store)
        if meta.replace(store, "journal model", f"{settings.backend} {settings.model}"):
            journal.forget_refusals(store)  # another model may answer what this one refused
        # A backfill tries the full size again, since the user may have given the server more.
        self._context = plan.LARGE_CONTEXT if backfill else int(meta.get(store, "context") or plan.LARGE_CONTEXT)
        self._backfill_since = calls.latest(store) if backfill else None
        due = [each.project_id for each in journal.backlogs(store)] if backfill else schedule.due_projects(store)
        try:
            for agreed in _distinct(consent.load()):
                self._read_projects(due, agreed)
        except _Stop:
            pass
        if due:
            meta.replace(store, "context", str(self._context))
            meta.replace(store, "blocked", json.dumps(self._blocked))
        if (skipped := journal.skipped(store)) and backfill:
            self._say(f"The language model kept refusing {skipped:,} of the prompts and failures. They are skipped.")

    def _read_projects(self, due: list[int], agreed: Consent) -> None:
        """Send the sessions that may go to one destination."""
        try:
            for project_id in due:
                while self._read_next(project_id, agreed):
                    is_due = self._backfill_since is not None or self._failures
                    if not (is_due or project_id in schedule.due_projects(self.store)):
                        break
        except Unavailable as error:
            self._blocked.append(one_line(redact(str(error))))
            self._note(str(error))

    def _read_next(self, project_id: int, agreed: Consent) -> bool:
        """Send one call, and return whether there may be more to send. The user's latest choices count for each."""
        config, consents = load_config(), consent.load()
        if config.scribe != self.config.scribe or not agreed.destination:
            return False
        quiet_since = schedule.quiet_since() if self._backfill_since is None else END_OF_TIME
        scope = plan.Scope(
            quiet_since,
            lambda path: consent.covering(consents, path) == agreed,
            agreed.instruction_files,
            self._context,
        )
        erasures = journal.erasures(self.store)
        if not (stretch := next(plan.stretches(self.store, config, project_id, scope), None)):
            return False
        if not stretch.excerpts:
            with transaction(self.store):
                journal.mark_read(self.store, stretch.tokens, ())
            return True
        if stretch.excerpts[0].event.id in self._crashed_on:
            return False
        environment = consent.reproduce(config.scribe, agreed.destination)
        self._send(plan.call_for(self.store, config, project_id, stretch, scope), environment, erasures)
        return True

    def _send(self, call: plan.Call, environment: Mapping[str, str], erasures: str) -> None:
        settings, backend = self.config.scribe, backends.load(self.config.scribe.backend)
        left, answer_tokens = (
            plan.allowance(self.store, settings, self._backfill_since),
            min(ANSWER_TOKENS, self._context // 4),
        )
        while sum(most := backend.most_usage(settings, tokens(call.prompt), answer_tokens)) > left:
            if (answer_tokens := answer_tokens // 2) < SHORTEST_ANSWER:
                self._say(CAP_REACHED)
                raise _Stop
        # The call's worst-case cost is recorded before it is sent, so that no crash can break a cap.
        call_id = calls.add(self.store, call.project_id, most, plan.price(settings, most))
        try:
            answer = backend.ask(settings, Request(call.prompt, answer_tokens, environment))
            usage = answer.usage or (tokens(call.prompt) + backend.added_tokens(settings), tokens(answer.text))
            self._apply(call_id, call, answer.text, usage, erasures)
        except Trouble as trouble:
            self._close(call_id, trouble.usage or most, one_line(redact(str(trouble))))
            self._recover(call_id, call, trouble)
        else:
            self._failures = 0
            self.after_call()

    def _apply(self, call_id: int, call: plan.Call, text: str, usage: Usage, erasures: str) -> None:
        """Apply the answer, mark its events as read and record its cost, all in one transaction."""
        try:
            changes = parse(text)
        except ValueError as error:
            raise Refused(str(error), usage) from error
        with mining_lock(self.store.path), transaction(self.store):
            keys = {excerpt.event.id: excerpt.event.key for excerpt in call.stretch.excerpts}
            if journal.erasures(self.store) != erasures or not journal.all_exist(self.store, keys):
                raise _Stale("the store changed during the call", usage)
            if not entries.apply(self.store, call, changes, self.changes):
                raise Refused("none of the reply's entries cites an event that it was shown", usage)
            still_open = [excerpt.event.id for excerpt in call.stretch.excerpts if excerpt.is_open]
            journal.mark_read(self.store, call.stretch.tokens, still_open)
            derive(self.store)
            self._close(call_id, usage, "")

    def _recover(self, call_id: int, call: plan.Call, trouble: Trouble) -> None:
        """Arrange for the next call to do better: a smaller one, or one with other sessions."""
        if isinstance(trouble, Unavailable):
            raise trouble
        if isinstance(trouble, TooLong):
            used = int(len(call.prompt.encode(errors="replace")) / plan.BYTES_A_TOKEN_OF_CONTEXT)
            told = trouble.context if 0 < trouble.context < self._context else 0
            self._context = told or min(self._context, max(used, plan.SMALLEST_CONTEXT * 2)) // 2
            if self._context < plan.SMALLEST_CONTEXT:
                self._context = plan.LARGE_CONTEXT
                raise Unavailable(f"{trouble}. Give the model a context of at least 4,096 tokens")
            return
        if isinstance(trouble, Refused):
            event_ids, has_crashed = [each.event.id for each in call.stretch.excerpts], isinstance(trouble, Crashed)
            with transaction(self.store):
                journal.note_refusal(self.store, event_ids, call_id, may_skip=not has_crashed)
            if has_crashed and len(event_ids) == 1:  # the next round tries it again
                self._crashed_on.update(event_ids)
        self._note(str(trouble))
        self._failures += 1
        if self._failures >= MOST_FAILURES_IN_A_ROW or trouble.usage is None:  # such as after a timeout
            raise _Stop

    def _close(self, call_id: int, usage: Usage, problem: str) -> None:
        with transaction(self.store):
            calls.close(self.store, call_id, problem)
            calls.correct(self.store, call_id, usage, plan.price(self.config.scribe, usage))

    def _note(self, problem: str) -> None:
        self._say(f"The language-model scribe will try again: {one_line(redact(problem))}.")

    def _say(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def _distinct(consents: Mapping[str, Consent]) -> list[Consent]:
    found: list[Consent] = []
    for each in consents.values():
        found += [each] if each not in found else []
    return found
