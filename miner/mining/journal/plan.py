"""Works out what is due to be sent, within the caps. Sends nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from miner.config.settings import Config, Scribe
from miner.mining.journal.backend import ANSWER_TOKENS
from miner.mining.journal.digest import Digest, digest, tokens
from miner.mining.journal.prompt import INSTRUCTIONS, prompt
from miner.model import Memory, Session
from miner.store import events, memories, projects, requests
from miner.store.connection import Store
from miner.system import clock
from miner.transcripts.admission import Admission

RELATED = 12
RELATED_TOKENS = 1500
# Stays far below the prompt length at which prices rise.
LARGEST_DIGEST = 40_000
USUAL_ANSWER_TOKENS = 500
# A scheduled pass waits for a session to go quiet, and leaves old history to a backfill, which has its own cap.
QUIET, RECENT = timedelta(minutes=2), timedelta(days=7)
FIRST_RETRY, LONGEST_RETRY = timedelta(minutes=15), timedelta(days=1)


@dataclass(frozen=True)
class Job:
    session: Session
    digest: Digest
    prompt: str

    @property
    def most_tokens(self) -> int:
        return tokens(self.prompt) + ANSWER_TOKENS


def jobs(store: Store, config: Config, backfill: bool) -> Iterator[Job]:
    """A job for each session with unread events, newest first. Each is written only when it is reached."""
    known, admission = {project.id: project for project in projects.every(store)}, Admission(store, config)
    for backlog in requests.backlogs(store):
        project = known[backlog.project_id]
        if not (backfill or _is_due(backlog)) or not all(admission.allows(backlog.name, f) for f in project.folders):
            continue
        room = config.scribe.tokens_per_session - backlog.spent - ANSWER_TOKENS - tokens(INSTRUCTIONS) - RELATED_TOKENS
        session = events.load_session(store, backlog.session_id)
        if not session.scripted and (found := digest(session.events, backlog.read_to, min(room, LARGEST_DIGEST))):
            job = Job(session, found, prompt(project.name, _related(store, session, found), found.text))
            if backlog.spent + job.most_tokens <= config.scribe.tokens_per_session:
                yield job


def allowance(store: Store, settings: Scribe, backfill_since: int | None) -> int:
    """The tokens left today and, given the last request before a backfill began, in that backfill."""
    left = settings.tokens_per_day - requests.spending(store, day=clock.now()[:10]).tokens
    if backfill_since is None:
        return left
    return min(left, settings.tokens_per_backfill - requests.spending(store, after=backfill_since).tokens)


def price(settings: Scribe, usage: tuple[int, int], batched: bool) -> float:
    return (usage[0] * settings.input_price + usage[1] * settings.output_price) / (2e6 if batched else 1e6)


def estimate(store: Store, config: Config) -> dict[str, Any]:
    """What a backfill would send. `most_dollars` holds if every answer runs to its limit."""
    settings, sizes = config.scribe, [tokens(job.prompt) for job in jobs(store, config, backfill=True)]
    batched = settings.backend != "command" and settings.batches
    return {
        "backend": settings.backend,
        "sessions": len(sizes),
        "input_tokens": sum(sizes),
        "output_tokens": len(sizes) * USUAL_ANSWER_TOKENS,
        "dollars": round(price(settings, (sum(sizes), len(sizes) * USUAL_ANSWER_TOKENS), batched), 4),
        "most_dollars": round(price(settings, (sum(sizes), len(sizes) * ANSWER_TOKENS), batched), 4),
        "tokens_allowed": max(0, allowance(store, settings, requests.latest(store))),
    }


def _is_due(backlog: requests.Backlog) -> bool:
    now = datetime.now(UTC)
    if backlog.failed_at:
        pause = min(FIRST_RETRY * 2 ** min(backlog.failures - 1, 10), LONGEST_RETRY)
        return abs(now - datetime.fromisoformat(backlog.failed_at)) >= pause
    return QUIET <= now - datetime.fromisoformat(backlog.ended_at) <= RECENT


def _related(store: Store, session: Session, found: Digest) -> list[Memory]:
    """The memories that cite this session, then those nearest in wording."""
    said = " ".join(
        event.text[:200] for event in session.events if event.kind == "prompt" and event.id >= found.first_event
    )
    ids = [
        *memories.citing(store, [event.id for event in session.events]),
        *memories.matching(store, said, session.project_id),
    ]
    current = {m.id: m for m in memories.find(store, ids=ids, project_id=session.project_id, detailed=False)}
    related, room = list[Memory](), RELATED_TOKENS
    for memory in [current[memory_id] for memory_id in dict.fromkeys(ids) if memory_id in current][:RELATED]:
        if (room := room - tokens(f"{memory.summary}{memory.key}") - 20) > 50:
            related.append(memory)
    return related
