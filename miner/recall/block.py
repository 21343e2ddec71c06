"""Words the recall block for the agent, and the one line that the person sees."""

from __future__ import annotations

import re
import time

from miner.recall.rank import Hit
from miner.text.normalize import clipped, one_line
from miner.text.reasons import reason

# Statements, not orders: an order inside retrieved text can trip the model's defences against injection.
OPENING = "<miner-recall>\nRetrieved from earlier sessions, possibly relevant:"
NAMES_OPENING = "By name (`miner show ID` gives the text):"
CLOSING = "</miner-recall>"
FRAME = len(OPENING) + len(CLOSING) + 1

SHORTEST_LINE, LONGEST_LINE, LONGEST_NAME = 62, 88, 24
MOST_NAMES, NAMES_ROOM = 3, 165
# Of the room, the part in which memories stand in full. One-line ones fill the rest, and names the very end.
FULL_SHARE = 0.2


def viewport(hits: list[Hit], room: int) -> list[tuple[Hit, str]]:
    """How each hit is shown (full, line or name), so that the block takes at most `room` characters."""
    room -= FRAME
    if sum(len(_entry(hit, "full")) + 1 for hit in hits) <= room:
        return [(hit, "full") for hit in hits]
    names_room = min(room // 6, NAMES_ROOM) if len(hits) > MOST_NAMES else 0
    shown: dict[Hit, str] = {}
    used = 0
    for hit in hits:
        # The end of a recovery is its fix, and a pinned memory is the user's choice: neither is cut.
        whole = hit.memory.trigger == "recovery" or hit.memory.pinned
        forms = ["full"] if whole else ["full", "line"] if used <= room * FULL_SHARE else ["line"]
        for form in forms:
            if used + (size := len(_entry(hit, form)) + 1) <= room - names_room:
                shown[hit] = "full" if _entry(hit, form) == _entry(hit, "full") else form
                used += size
                break
    used += len(NAMES_OPENING) + 1
    for hit in [hit for hit in hits if hit not in shown][: MOST_NAMES if shown else 0]:
        if (used := used + len(_entry(hit, "name")) + 1) <= room:
            shown[hit] = "name"
    return list(shown.items())


def render(shown: list[tuple[Hit, str]]) -> str:
    stated = [_entry(hit, form) for hit, form in shown if form != "name"]
    named = [_entry(hit, form) for hit, form in shown if form == "name"]
    return "\n".join([OPENING, *stated, *([NAMES_OPENING] if named else []), *named, CLOSING])


def notice(kind: str, shown: list[tuple[Hit, str]]) -> str:
    """Which memory, why, how old and how good the match."""
    best, others = shown[0][0], sum(form != "name" for _, form in shown[1:])
    quality = f"confidence {best.memory.confidence:.0%}" if best.match is None else f"match {best.match:.0%}"
    facts = f"{reason(kind, clipped(best.matched, 24))}, {ago(best.memory.last_seen)} old, {quality}"
    more = f" and {others} more" if others else ""
    return one_line(f'miner: #{best.memory.id} "{clipped(best.memory.summary, 44)}" ({facts}){more}')


def ago(moment: str) -> str:
    """A stored time's age, in as few characters as will do."""
    local = time.mktime((int(moment[:4]), int(moment[5:7]), int(moment[8:10]), int(moment[11:13] or 0), 0, 0, 0, 0, 0))
    days = max(0, int(time.time() - local + time.timezone) // 86400)
    return f"{days}d" if days < 60 else f"{days // 30}mo" if days < 730 else f"{days // 365}y"


def inert(text: str) -> str:
    """The text on one line, unable to close the block, open a tag or pose as another memory."""
    return re.sub(r"(?i)\[(?=m:)", "(", re.sub(r"<(?= ?[/!?\w])(?! \w)", "&lt;", one_line(text)))


def _entry(hit: Hit, form: str) -> str:
    text = one_line(hit.memory.summary)
    if form == "name":
        text = clipped(text, LONGEST_NAME)
    elif form == "line" and len(text) > LONGEST_LINE:
        clause = re.compile(r"[.;:,] | \(| [-–—] |[。；，]").search(text, SHORTEST_LINE, LONGEST_LINE)
        text = f"{text[: clause.start()]}…" if clause else clipped(text, LONGEST_LINE)
    return f"[m:{hit.memory.id}] {inert(text)} ({ago(hit.memory.last_seen)})"
