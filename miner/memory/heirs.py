"""Works out which stored memories each draft continues, so that ids survive a rebuild."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from miner.language.stance import differ
from miner.language.words import overlap, terms
from miner.model import Draft, Memory

# Two summaries that share this much of their terms say the same, unless they differ in stance.
SAME_TERMS = 0.5


def forebears(
    drafts: Sequence[Draft], known: Sequence[Memory], cited: Mapping[int, Mapping[int, str]]
) -> list[list[Memory]]:
    """For each draft, the memories that share more of their events with it than with any other, oldest first.

    A forgotten memory goes to every draft that draws mostly on its events, so that no part of it comes back.
    """
    homes = defaultdict(list)
    for index, draft in enumerate(drafts):
        for member in draft.members:
            homes[member.event_id].append((index, member.text))
    found: list[list[Memory]] = [[] for _ in drafts]
    for memory in sorted(known, key=lambda memory: memory.id):
        shared = Counter[int]()
        for event_id, chunk in cited.get(memory.id, {}).items():
            # One prompt can hold several lessons. The chunk tells which one the memory took from it.
            there = homes.get(event_id, ())
            same = [index for index, text in there if text == chunk]
            shared.update(same or {index for index, text in there if _is_part(text, chunk)})
        for rank, (index, count) in enumerate(shared.most_common()):
            if rank == 0 or (memory.status == "forgotten" and 2 * count >= len(drafts[index].members)):
                found[index].append(memory)
    return found


def saying_the_same(summary: str, project_id: int | None, others: Iterable[Memory]) -> Memory | None:
    """The memory among `others` that already says `summary` wherever that applies."""
    subject = frozenset(terms(summary))
    alike = (memory for memory in others if overlap(subject, frozenset(terms(memory.summary))) >= SAME_TERMS)
    return next((m for m in alike if m.project_id in (project_id, None) and not differ(summary, m.summary)), None)


def _is_part(first: str, second: str) -> bool:
    a, b = set(terms(first)), set(terms(second))
    return 2 * len(a & b) > min(len(a), len(b))
