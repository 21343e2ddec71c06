"""Works out what the next call holds, and what the whole backlog would cost. It sends nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from miner.config.settings import Config, Scribe
from miner.mining.journal import backends, prompt
from miner.mining.journal.backends.base import ANSWER_TOKENS, Unavailable, tokens
from miner.mining.journal.excerpts import Excerpt, excerpts
from miner.model import Memory
from miner.store import calls, events, journal, memories, projects
from miner.store.connection import Store
from miner.system import clock
from miner.transcripts.admission import Admission

# The characters of sessions in one call. Each call repeats the instructions and journal, so small calls cost more.
STRETCH = 22_000
# For an estimate: what a call's answer takes, and what it adds to the journal that later calls show.
USUAL_ANSWER_TOKENS, JOURNAL_GROWTH_TOKENS = 1200, 600


@dataclass
class Stretch:
    """The part of the sessions that one call holds, with its events numbered from 1.

    `tokens` gives what each event takes of the call. It is 0 for one that was passed over.
    """

    lines: list[str] = field(default_factory=list)
    excerpts: list[Excerpt] = field(default_factory=list)
    tokens: dict[int, int] = field(default_factory=dict)
    sessions: set[str] = field(default_factory=set)
    characters: int = 0

    def add(self, excerpt: Excerpt, session: str, heading: str) -> int:
        """Append the event, and return the tokens that it takes."""
        fields = excerpt.fields
        if excerpt.signature:
            # After two examples, the same failure needs only to be counted.
            same = [n for n, other in enumerate(self.excerpts, 1) if other.chunk == excerpt.chunk]
            fields = {"failed as in": same[0]} if len(same) > 1 else fields
        self.excerpts.append(excerpt)
        added = [*filter(None, [heading]), prompt.line({"n": len(self.excerpts)} | fields)]
        self.lines += added
        self.sessions.add(session)
        self.characters += sum(map(len, added))
        self.tokens[excerpt.event.id] = tokens("\n".join(added))
        return self.tokens[excerpt.event.id]


@dataclass(frozen=True)
class Call:
    """`shown` holds the journal's entries as the model saw them, and `cut` the ids of those shown only in part."""

    project_id: int
    stretch: Stretch
    shown: dict[int, Memory]
    cut: set[int]
    prompt: str


def stretches(
    store: Store, config: Config, project_id: int, quiet_since: str = clock.END_OF_TIME, room: int = STRETCH
) -> Iterator[Stretch]:
    """A project's unread sessions, oldest first, a call's worth at a time."""
    admission, stretch = Admission(store, config), Stretch()
    [folders] = [project.folders for project in projects.every(store) if project.id == project_id]
    for (session_id, name), unread in journal.unread(store, project_id, quiet_since).items():
        if not all(admission.allows(name, folder) for folder in folders):
            continue
        session = events.load_session(store, session_id)
        left, day = config.scribe.tokens_per_session - journal.tokens_sent(store, session_id), ""
        found = [] if session.scripted else excerpts(session, journal.trigger_kinds(store, unread))
        for excerpt in (excerpt for excerpt in found if excerpt.event.id in unread):
            if tokens(prompt.line(excerpt.fields)) + 20 > left:
                break
            if stretch.characters >= room:
                yield stretch
                stretch, day = Stretch(), ""
            is_new_day, day = day != excerpt.event.at[:10], excerpt.event.at[:10]
            left -= stretch.add(excerpt, name, prompt.line({"session": session_id, "date": day}) if is_new_day else "")
            unread.remove(excerpt.event.id)
        stretch.tokens |= dict.fromkeys(unread, 0)
    if stretch.tokens:
        yield stretch


def call_for(store: Store, project_id: int, stretch: Stretch) -> Call:
    found = memories.find(store, statuses=(*memories.LISTED, "forgotten"), project_id=project_id, detailed=False)
    entries = {m.id: m for m in found if m.scribe == "model" or m.touched_at or (m.scribe == "import" and m.confirmed)}
    sessions = "\n".join(stretch.lines)
    lines, cut = prompt.journal_lines(list(entries.values()), sessions)
    text = prompt.prompt(projects.name_of(store, project_id), list(lines.values()), sessions)
    return Call(project_id, stretch, {memory_id: entries[memory_id] for memory_id in lines}, cut, text)


def allowance(store: Store, settings: Scribe, backfill_since: int | None) -> int:
    """The tokens left today and, given the last call before a backfill began, in that backfill."""
    left = settings.tokens_per_day - calls.spending(store, day=clock.now()[:10]).tokens
    if backfill_since is None:
        return left
    return min(left, settings.tokens_per_backfill - calls.spending(store, after=backfill_since).tokens)


def price(settings: Scribe, usage: tuple[int, int]) -> float:
    return (usage[0] * settings.input_price + usage[1] * settings.output_price) / 1e6


def estimate(store: Store, config: Config) -> dict[str, Any]:
    """What reading the whole backlog would send. `most_dollars` holds if every answer runs to its limit."""
    settings, sizes, sessions = config.scribe, list[int](), set[str]()
    try:
        added = 0 if settings.backend == "offline" else backends.load(settings.backend).added_tokens(settings)
    except Unavailable:
        added = 0
    for backlog in journal.backlogs(store):
        due = (stretch for stretch in stretches(store, config, backlog.project_id) if stretch.excerpts)
        for earlier, stretch in enumerate(due):
            growth = min(earlier * JOURNAL_GROWTH_TOKENS, prompt.ALL_ENTRIES // 3)
            sizes.append(tokens(call_for(store, backlog.project_id, stretch).prompt) + added + growth)
            sessions |= stretch.sessions
    return {
        "backend": settings.backend,
        "sessions": len(sessions),
        "calls": len(sizes),
        "input_tokens": sum(sizes),
        "output_tokens": len(sizes) * USUAL_ANSWER_TOKENS,
        "dollars": round(price(settings, (sum(sizes), len(sizes) * USUAL_ANSWER_TOKENS)), 4),
        "most_dollars": round(price(settings, (sum(sizes), len(sizes) * ANSWER_TOKENS)), 4),
        "tokens_allowed": max(0, allowance(store, settings, calls.latest(store))),
    }
