"""The brief: what a session is told at its start. The hook, `miner brief` and the page all get it from here."""

from __future__ import annotations

from collections import Counter

from miner import clients
from miner.clients.hook_event import HookEvent
from miner.config.recall import Settings
from miner.recall import block
from miner.recall.instructions import Instructions
from miner.recall.rank import Hit
from miner.recall.standing import standing
from miner.store.recallable import MemoryLookup, MemoryRow
from miner.text.normalize import inert
from miner.text.terms import stem, stems, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.clients.client import Client

PINNED, OTHER = "Most important", "Other rules"
ROUTINES, FIXES = "Routines, only for when the user asks for them", "Known traps"
# A rule goes under the heading with which it shares most words. A wrong heading does no harm.
_TOPICS = {
    "Tests and checks": "test lint linter typecheck check verify ci coverage mock pytest jest vitest build 测试 检查",
    "Git and pull requests": "git commit branch push merge rebase pr pull gh github changeset changelog 提交 分支",
    "Tools and commands": "npm pnpm bun yarn uv pip install package dependency script command shell docker cli tool",
    "Code": "code function type class import comment helper refactor component module variable api schema style 代码",
    "Writing and replies": "reply answer ask explain plan docs readme write wording english language summary 文档 回复",
}
TOPICS = {heading: frozenset(map(stem, named.split())) for heading, named in _TOPICS.items()}
ORDER = (PINNED, *TOPICS, OTHER, ROUTINES, FIXES)
# So few rules read best without headings.
FEW = 8
# Room for the line on what was left out, and how many of its topics that names.
FOOTNOTE, MOST_TOPICS = 330, 10


class Brief:
    """`shown` is in `text`. `in_files` maps a memory's id to the instruction file that says it already."""

    def __init__(self, text: str, shown: list[Hit], in_files: dict[int, str]) -> None:
        self.text, self.shown, self.in_files = text, shown, in_files


def compose(
    lookup: MemoryLookup, event: HookEvent, settings: Settings, spent: int = 0, stated: frozenset[int] = frozenset()
) -> Brief:
    """A resumed session has `spent` part of its budget, and gets only what was not `stated` to it yet."""
    hits, instructions = standing(lookup), Instructions(event)
    in_files = {hit.memory.id: path for hit in hits if (path := instructions.file_saying(lookup, hit.memory))}
    wanted = block.prepared(lookup, [hit for hit in hits if hit.parts["link"] >= 1 and hit.memory.id not in in_files])
    client = clients.named(event.agent, event.environment)
    room = min(settings.session_start_characters, settings.session_characters)
    shown, text = _fitted(wanted, room, client)
    if spent:
        fresh = [hit for hit in shown if hit.memory.id not in stated]
        shown, text = _fitted(fresh, min(room, settings.session_characters - spent), client)
    return Brief(text, shown, in_files)


def _fitted(hits: list[Hit], room: int, client: Client) -> tuple[list[Hit], str]:
    """The hits that fit both the room and what the client passes on, with their text."""
    allowed = room
    while allowed > block.FRAME:
        shown = block.fitting(hits, allowed)
        ids = {hit.memory.id for hit in shown}
        left_out = [hit.memory for hit in hits if hit.memory.id not in ids]
        lines = [*_grouped(shown), *([_footnote(left_out)] if left_out and room > 3 * FOOTNOTE else [])]
        text = block.framed(lines) if shown else ""
        if (excess := max(len(text) - room, -client.room_beside(text) // 3)) <= 0:
            return shown, text
        allowed = min(allowed, len(block.render(shown))) - excess
    return [], ""


def _grouped(shown: list[Hit]) -> list[str]:
    """The entries under their headings. One that may conflict with a newer one stays behind that."""
    headings: dict[int, str] = {}
    for memory in (hit.memory for hit in shown):
        newer = [headings[each] for each in memory.newer_ids if each in headings]
        headings[memory.id] = max(newer, key=ORDER.index) if newer else _heading(memory, len(shown) > FEW)
    lines = []
    for heading in ORDER:
        if entries := [block.entry(hit) for hit in shown if headings[hit.memory.id] == heading]:
            lines += [f"{heading}:", *entries] if len(shown) > FEW or heading == ROUTINES else entries
    return lines


def _heading(memory: MemoryRow, by_topic: bool) -> str:
    if memory.kind == "routine":
        return ROUTINES
    if memory.pinned:
        return PINNED
    if memory.kind == "fix":
        return FIXES
    own = stems(memory.summary) if by_topic else frozenset()
    best = max(TOPICS, key=lambda heading: len(TOPICS[heading] & own))
    return best if TOPICS[best] & own else OTHER


def _footnote(left_out: list[MemoryRow]) -> str:
    """Names a word of each memory that was left out, the commonest first, until all are covered."""
    from miner.recall.match import EVERYDAY

    subjects = [
        {word for word in words(memory.summary) if 1 < len(word) < 20 and stem(word) not in EVERYDAY}
        for memory in left_out
    ]
    counts = Counter(word for subject in subjects for word in subject)
    # A word that most of them share names no topic.
    usable = [
        word for word in counts if not word.isdigit() and (len(subjects) < 4 or 2 * counts[word] <= len(subjects))
    ]
    topics: list[str] = []
    for word in sorted(usable or counts, key=lambda word: (-counts[word], -len(word), word)):
        if len(topics) < MOST_TOPICS and any(word in subject for subject in subjects):
            topics.append(word)
            subjects = [subject for subject in subjects if word not in subject]
    about = f", about {inert(', '.join(topics))}" if topics else ""
    search = "miner's search tool or `miner search WORDS` finds them."
    return f"Left out for lack of room: {len(left_out)} more{about}. {search}"
