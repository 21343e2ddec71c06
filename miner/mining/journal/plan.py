"""Works out what the next call holds, and what the whole backlog would cost. It sends nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from miner.config.settings import Config, Scribe
from miner.memory.account import accounts
from miner.mining.journal import backends, prompt
from miner.mining.journal.backends.base import ANSWER_TOKENS, Unavailable, tokens
from miner.mining.journal.excerpts import Excerpt, excerpts
from miner.model import Hold, Memory
from miner.recall import instruction_files
from miner.store import calls, events, excluded, guards, journal, links, memories, projects
from miner.store.connection import Store
from miner.system import clock

# The bytes of sessions in one call. Each call repeats the instructions and journal, so small calls cost more.
STRETCH = 24_000
INSTRUCTION_FILES = 6000
# The context that is assumed until a server shows that it has less, and the least that can hold a call.
LARGE_CONTEXT, SMALLEST_CONTEXT = 1 << 17, 2048
# A prompt may take three quarters of the context, at 3.2 bytes a token.
BYTES_A_TOKEN_OF_CONTEXT = 2.4
# For an estimate: what a call's answer takes, and what it adds to the journal that later calls show.
USUAL_ANSWER_TOKENS, JOURNAL_GROWTH_TOKENS = 1200, 600


@dataclass(frozen=True)
class Scope:
    """What a call may hold: the sessions that were quiet since that time, and whose transcript `admits` accepts."""

    quiet_since: str = clock.END_OF_TIME
    admits: Callable[[str], bool] = lambda path: True
    instruction_files: bool = True
    context: int = LARGE_CONTEXT

    @property
    def instructions(self) -> str:
        return prompt.INSTRUCTIONS if self.context > 8192 else prompt.SHORT_INSTRUCTIONS

    @property
    def room(self) -> int:
        """The bytes that the context leaves beside the instructions."""
        return int(self.context * BYTES_A_TOKEN_OF_CONTEXT) - prompt.size(self.instructions) - 120


@dataclass
class Stretch:
    """The part of the sessions that one call holds, with its events numbered from 1.

    `tokens` gives what each event takes of the call. It is 0 for one that was passed over.
    """

    lines: list[str] = field(default_factory=list)
    excerpts: list[Excerpt] = field(default_factory=list)
    tokens: dict[int, int] = field(default_factory=dict)
    sessions: set[str] = field(default_factory=set)
    size: int = 0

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
        self.size += prompt.size(*added)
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


def stretches(store: Store, config: Config, project_id: int, scope: Scope) -> Iterator[Stretch]:
    """A project's unread sessions, a call's worth at a time: the oldest first, and the most often refused last."""
    is_excluded = excluded.session_test(store, config.sources)
    stretch, room = Stretch(), min(STRETCH, scope.room * 3 // 5)
    unread = journal.unread(store, project_id, scope.quiet_since)
    for (_, most), parts in groupby(unread, key=lambda part: (part.refusals, part.most_in_a_call)):
        for part in parts:
            if is_excluded(part.session) or not any(map(scope.admits, part.paths)):
                continue
            left, day = config.scribe.tokens_per_session - journal.tokens_sent(store, part.session_id), ""
            for excerpt in _excerpts(store, part):
                line = prompt.line(excerpt.fields)
                if tokens(line) + 20 > left:
                    break
                if stretch.excerpts and (stretch.size + prompt.size(line) > room or len(stretch.excerpts) == most):
                    yield stretch
                    stretch, day = Stretch(), ""
                is_new_day, day = day != excerpt.event.at[:10], excerpt.event.at[:10]
                left -= stretch.add(excerpt, part.session, _heading(store, part, day) if is_new_day else "")
                part.event_ids.remove(excerpt.event.id)
            stretch.tokens |= dict.fromkeys(part.event_ids, 0)
        if stretch.tokens:
            yield stretch
            stretch = Stretch()


def call_for(store: Store, config: Config, project_id: int, stretch: Stretch, scope: Scope) -> Call:
    """The instruction files get only the room that the sessions and the journal leave."""
    entries, sessions = _entries(store, config, project_id, scope), "\n".join(stretch.lines)
    details = {memory.id: _details(store, memory) for memory in entries.values()}
    lines, cut = prompt.journal_lines(list(entries.values()), details, sessions, scope.room - stretch.size)
    room, files = min(INSTRUCTION_FILES, scope.room - stretch.size - prompt.size(*lines.values())), []
    said = instruction_files.lines(store, project_id) if scope.instruction_files and len(lines) == len(entries) else []
    for name, group in groupby(said, key=lambda each: each[0]):
        fitting = [text for _, text in group if (room := room - prompt.size(text) - 3) > len(name) + 30]
        files += [prompt.line({"file": name, "says": fitting})] if fitting else []
    text = prompt.prompt(scope.instructions, projects.name_of(store, project_id), files, list(lines.values()), sessions)
    return Call(project_id, stretch, {memory_id: entries[memory_id] for memory_id in lines}, cut, text)


def allowance(store: Store, settings: Scribe, backfill_since: int | None) -> int:
    """The tokens left today and, given the last call before a backfill began, in that backfill."""
    left = settings.tokens_per_day - calls.spending(store, day=clock.now()[:10]).tokens
    if backfill_since is None:
        return left
    return min(left, settings.tokens_per_backfill - calls.spending(store, after=backfill_since).tokens)


def price(settings: Scribe, usage: tuple[int, int]) -> float:
    return (usage[0] * settings.input_price + usage[1] * settings.output_price) / 1e6


def estimate(store: Store, config: Config, scope: Scope) -> dict[str, Any]:
    """What reading the whole backlog would send. `most_dollars` holds if every answer runs to its limit."""
    settings, sizes, sessions = config.scribe, list[int](), set[str]()
    try:
        added = 0 if settings.backend == "offline" else backends.load(settings.backend).added_tokens(settings)
    except Unavailable:
        added = 0
    for backlog in journal.backlogs(store):
        due = (stretch for stretch in stretches(store, config, backlog.project_id, scope) if stretch.excerpts)
        for earlier, stretch in enumerate(due):
            growth = min(earlier * JOURNAL_GROWTH_TOKENS, prompt.ALL_ENTRIES // 3)
            sizes.append(tokens(call_for(store, config, backlog.project_id, stretch, scope).prompt) + added + growth)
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


def _excerpts(store: Store, part: journal.Unread) -> list[Excerpt]:
    """A failure that was sent before its outcome was known is sent again only once something has cured it."""
    session = events.load_session(store, part.session_id)
    found = [] if session.scripted else excerpts(session, journal.trigger_kinds(store, part.event_ids))
    return [
        each for each in found if each.event.id in part.event_ids and not (each.is_open and each.event.id in part.again)
    ]


def _heading(store: Store, part: journal.Unread, day: str) -> str:
    return prompt.line({"session": part.session_id, "date": day, "told": journal.told_in(store, part.session)})


def _entries(store: Store, config: Config, project_id: int, scope: Scope) -> dict[int, Memory]:
    """The journal, with what the user acted on. What rests only on sessions that may not go there stays out."""
    listed = memories.find(store, statuses=(*memories.LISTED, "forgotten"), project_id=project_id, detailed=False)
    wanted = (m for m in listed if m.scribe == "model" or m.touched_at or (m.scribe == "import" and m.confirmed))
    local = journal.local_sources(store, [memory.id for memory in listed])
    is_excluded = excluded.session_test(store, config.sources)

    def may_go(memory: Memory) -> bool:
        sources = local.get(memory.id) if memory.origin != "user" else None
        return not sources or any(scope.admits(path) and not is_excluded(session) for session, path in sources)

    return {memory.id: memory for memory in wanted if may_go(memory)}


def _details(store: Store, memory: Memory) -> dict[str, Any]:
    """What the model may change of its own entry, and would otherwise change blind."""
    if memory.scribe != "model":
        return {}
    if accounts(store, [memory.id])[memory.id].revision.hold is Hold.ERASED and not memory.edited:
        return {"state": "reword"}
    named = {"people": "person", "files": "file", "tools": "tool"}
    given, guard = links.given(store, memory.id), guards.proposed(store, memory.id)
    found: dict[str, Any] = {name: [each.name for each in given if each.kind == kind] for name, kind in named.items()}
    return found | {"guard": guard and " ".join(guard.as_text().split())}
