"""Formats the recall block for the agent, and the one line that the person sees."""

from __future__ import annotations

import time

from miner.recall.rank import Hit
from miner.store.outdated import missing_files, warning
from miner.store.recallable import MemoryLookup
from miner.text.normalize import clipped, inert, one_line
from miner.text.reasons import reason
from miner.text.redact import redact

# The opening gives no order, since an order inside retrieved text can trip the model's defences against injection.
OPENING = "<miner-recall>\nRetrieved from earlier sessions, possibly relevant:"
CLOSING = "</miner-recall>"
FRAME = len(OPENING) + len(CLOSING) + 1


def fitting(hits: list[Hit], room: int) -> list[Hit]:
    """The best hits that fit into a block of `room` characters.

    A memory is stated whole or not at all, since its end may limit or reverse its start.
    """
    room -= FRAME
    shown, left_out = [], set[int]()
    for hit in hits:
        if (size := len(entry(hit)) + 1) <= room and left_out.isdisjoint(hit.memory.newer_ids):
            shown.append(hit)
            room -= size
        else:
            left_out.add(hit.memory.id)
    return shown


def prepared(lookup: MemoryLookup, hits: list[Hit]) -> list[Hit]:
    """Note the hits' missing files, and redact them again, since after an upgrade the store may not have been yet."""
    of_mined = redact
    if hits and lookup.awaits_deriving():  # which masks them; the guess would cost every hook 7 ms
        from miner.text.guess import masked_strictly as of_mined
    for hit in hits:
        hit.memory.steps = hit.memory.steps and of_mined(hit.memory.steps)
        hit.memory.missing_files = missing_files(lookup.db, hit.memory.id)
        if (clean := (redact if hit.memory.users_own else of_mined)(hit.memory.summary)) != hit.memory.summary:
            hit.memory.summary, hit.matched = clean, ""
    return hits


def render(shown: list[Hit]) -> str:
    return framed(list(map(entry, shown)))


def framed(lines: list[str]) -> str:
    return "\n".join([OPENING, *lines, CLOSING])


def notice(kind: str, shown: list[Hit]) -> str:
    """The line for the person: which memory was recalled, why, how old it is and how well it matched."""
    best, others = shown[0], len(shown) - 1
    quality = f"confidence {best.memory.confidence:.0%}" if best.match is None else f"match {best.match:.0%}"
    facts = f"{reason(kind, clipped(best.matched, 24))}, {ago(best.memory.last_seen)} old, {quality}"
    more = f" and {others} more" if others else ""
    return one_line(f'miner: #{best.memory.id} "{clipped(best.memory.summary, 44)}" ({facts}){more}')


def ago(moment: str) -> str:
    """Return a stored time's age in short form, such as 3d, 5mo or 2y."""
    local = time.mktime((int(moment[:4]), int(moment[5:7]), int(moment[8:10]), int(moment[11:13] or 0), 0, 0, 0, 0, 0))
    days = max(0, int(time.time() - local + time.timezone) // 86400)
    return f"{days}d" if days < 60 else f"{days // 30}mo" if days < 730 else f"{days // 365}y"


def entry(hit: Hit) -> str:
    memory = hit.memory
    newer = " or ".join(f"m:{memory_id}" for memory_id in memory.newer_ids)
    note = f"; if they conflict, the newer {newer} holds" if newer else ""
    if memory.missing_files:
        note += f"; {inert(warning(memory.missing_files))}"
    line = f"[m:{memory.id}] {inert(memory.summary)} ({ago(memory.last_seen)}{note})"
    if not (hit.with_steps and memory.steps):
        return line
    steps = (f"{number}. {inert(step)}" for number, step in enumerate(memory.steps.splitlines(), 1))
    return "\n".join([line, "If the user is asking for this routine now, its steps are:", *steps])
