"""One round with the model: collect finished batches, send what is due, apply the answers."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from miner.config.settings import Config, Scribe
from miner.memory.remember import Changes
from miner.mining.journal import decisions, plan
from miner.mining.journal.backend import ANSWER_TOKENS, Answer, Backend, Batching, Unavailable
from miner.mining.journal.digest import tokens
from miner.mining.journal.prompt import parse
from miner.store import events, requests
from miner.store.connection import Store, transaction
from miner.store.requests import Request
from miner.text.normalize import one_line
from miner.text.redact import redact

# How long a backfill waits for its batch. After that a later pass collects it, since waiting blocks other passes.
BATCH_POLLS = (0.5, 1, 2, 4, 8, 15, 30)
LARGEST_BATCH = 2000


@dataclass
class Round:
    store: Store
    config: Config
    changes: Changes = field(default_factory=Changes)
    notes: list[str] = field(default_factory=list)

    def run(self, backfill: bool) -> None:
        """Whatever goes wrong, the offline result stands and a later round tries again."""
        requests.fail_interrupted(self.store)
        since = requests.latest(self.store) if backfill else None
        if not requests.open_batches(self.store) and next(plan.jobs(self.store, self.config, backfill), None) is None:
            return
        try:
            backend = _backend(self.config.scribe)
            if isinstance(backend, Batching):
                self._collect(backend)
            affordable = self._affordable(plan.jobs(self.store, self.config, backfill), since)
            if backfill and self.config.scribe.batches and isinstance(backend, Batching):
                self._send_batch(backend, affordable)
            else:
                self._send_each(backend, affordable)
        except Unavailable as error:
            self._note(str(error))

    def _affordable(self, jobs: Iterable[plan.Job], since: int | None) -> Iterable[plan.Job]:
        for job in jobs:
            if job.most_tokens > plan.allowance(self.store, self.config.scribe, since):
                self.notes.append("The scribe reached a token cap. Run `miner backfill` again later for the rest.")
                return
            yield job

    def _reserve(self, job: plan.Job, batched: bool) -> Request:
        """The most that a request can cost is booked before it leaves, so no crash can break a cap."""
        usage = tokens(job.prompt), ANSWER_TOKENS
        dollars = plan.price(self.config.scribe, usage, batched)
        return requests.add(self.store, job.session.id, job.digest.first_event, job.digest.last_event, usage, dollars)

    def _send_each(self, backend: Backend, jobs: Iterable[plan.Job]) -> None:
        for job in jobs:
            request = self._reserve(job, batched=False)
            try:
                answer = backend.ask(job.prompt)
            except Unavailable as error:
                self._settle(request, error.answer, batched=False)
                return
            self._settle(request, answer, batched=False)

    def _send_batch(self, backend: Batching, jobs: Iterable[plan.Job]) -> None:
        prompts = {self._reserve(job, True): job.prompt for job, _ in zip(jobs, range(LARGEST_BATCH), strict=False)}
        if prompts:
            try:
                batch_id = backend.submit({request.id: text for request, text in prompts.items()})
            except Unavailable as error:
                for request in prompts:
                    self._settle(request, error.answer, batched=True)
                return
            requests.set_batch(self.store, list(prompts), batch_id)
        for pause in BATCH_POLLS:
            if not requests.open_batches(self.store):
                return
            time.sleep(pause)
            self._collect(backend)
        if requests.open_batches(self.store):
            self.notes.append("The scribe's batch is still running. The daemon or the next backfill collects it.")

    def _collect(self, backend: Batching) -> None:
        for batch_id, waiting in requests.open_batches(self.store).items():
            if (answers := backend.collect(batch_id)) is not None:
                for request in waiting:
                    self._settle(request, answers.get(request.id, Answer(problem="its batch is gone")), batched=True)

    def _settle(self, request: Request, answer: Answer, batched: bool) -> None:
        """The answer's effects and the mark that it was answered commit together."""
        problem, decided = answer.problem, []
        if not problem:
            try:
                decided = parse(answer.text)
            except ValueError as error:
                problem = str(error)
        with transaction(self.store):
            if session_id := requests.close(self.store, request, one_line(redact(problem))):
                shown = range(request.first_event, request.last_event + 1)
                decisions.apply(self.store, events.load_session(self.store, session_id), shown, decided, self.changes)
            if answer.usage:
                requests.book(self.store, request, answer.usage, plan.price(self.config.scribe, answer.usage, batched))
        if problem:
            self._note(problem)

    def _note(self, problem: str) -> None:
        note = f"The language-model scribe will try again later: {one_line(redact(problem))}."
        if note not in self.notes:
            self.notes.append(note)


def _backend(settings: Scribe) -> Backend:
    if settings.backend == "command":
        from miner.mining.journal.command import CommandBackend

        return CommandBackend(settings)
    try:
        from miner.mining.journal.anthropic_api import AnthropicBackend
    except ImportError as error:
        raise Unavailable("install miner with its anthropic extra to use that backend") from error
    return AnthropicBackend(settings)
