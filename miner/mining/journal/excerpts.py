"""Cuts a session down to what the model needs: the person's words in context, and failures with what followed.

Pasted text and the prose of a tool's output are left out, so they cannot instruct the model.
"""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from miner.mining.attempts import CALLS_AHEAD, Attempt, attempts
from miner.mining.offline import fixes
from miner.mining.turns import Turn, edited, turns
from miner.model import Event, Session
from miner.text.normalize import clipped, one_line

# The reply to a prompt this short, such as "commit", teaches nothing.
BARE_ANSWER = 25
LONGEST_PICK = 120
DOUBTS = {"rewound": "rewound", "scripted": "sent by a program"}


class Excerpt(NamedTuple):
    """One prompt or failure as the model sees it. `chunk` is what a memory quotes as its source."""

    event: Event
    fields: dict[str, Any]
    chunk: str
    signature: str = ""
    is_open: bool = False  # a failure that nothing has cured yet, though the next calls still could


def excerpts(session: Session, triggers: Mapping[int, list[str]]) -> list[Excerpt]:
    """In the order of the conversation."""
    found = {excerpt.event.id: excerpt for excerpt in _excerpts(session, triggers)}
    return [found[event.id] for event in session.events if event.id in found]


def _excerpts(session: Session, triggers: Mapping[int, list[str]]) -> Iterator[Excerpt]:
    found = turns(session.events)
    for turn, following in zip(found, [*found[1:], None], strict=False):
        if turn.own and not _is_resent(turn, following):
            yield Excerpt(turn.prompt, _of_turn(turn, triggers.get(turn.prompt.id, [])), clipped(turn.own, 400))
    for attempt in attempts(session.events):
        is_edit_loop = attempt.remedy.way == "edited" and attempt.kind in ("error", "unexplained")
        if attempt.met_a_hook or not (is_edit_loop or fixes.refusal(attempt)):
            is_open = attempt.remedy.way in ("none", "unclear") and len(attempt.calls) < CALLS_AHEAD
            yield Excerpt(
                attempt.failure, _of_attempt(attempt), fixes.failure_text(attempt), attempt.signature, is_open
            )


def _is_resent(turn: Turn, following: Turn | None) -> bool:
    """Whether the person stopped the agent and sent the same words again, perhaps with more."""
    was_stopped = following and (following.interrupted or not turn.after)
    return bool(following and was_stopped and one_line(following.own).startswith(one_line(turn.own)))


def _options(own: str, reply: str) -> list[str]:
    """The lines of the agent's list that an answer such as "A" or "do 2 and 3" picks."""
    picked = (
        re.findall(r"(?<![\w.#'-])(?:\d{1,2}|[A-F]|^[a-f]$)(?![\w'%-]|\.\d)", own) if len(own) < LONGEST_PICK else []
    )
    labelled = (rf"(?im)^\W*(?:option |选项|方案)?\W?{label}[.):：、|*\s]+\S.*" for label in dict.fromkeys(picked))
    return [clipped(one_line(lines[-1]), 140) for pattern in labelled if (lines := re.findall(pattern, reply))][:4]


def _of_turn(turn: Turn, triggers: list[str]) -> dict[str, Any]:
    prompt, own = turn.prompt, one_line(turn.own)
    marks = [kind for kind in triggers if kind != "repeat"]
    is_marked, is_bare = bool(marks), len(own) <= BARE_ANSWER
    marks += [DOUBTS[prompt.doubt]] if prompt.doubt else []
    asked = one_line(turn.last_reply)
    return {
        "marks": " ".join([*marks, "interrupts"] if turn.interrupted else marks),
        "before": asked[-200:] if is_marked or asked.endswith("?") else asked[-100:],
        "options": _options(own, turn.last_reply),
        "answers" if prompt.via == "answer" else "rejects": _call(prompt) if prompt.tool else "",
        "person": own if len(own) <= 900 else f"{own[:600]} … {own[-280:]}",
        "agent": "" if is_bare and not is_marked else clipped(one_line(turn.next_reply), 280 if is_marked else 160),
        "files": sorted({os.path.basename(path) for path in edited(turn.before)})[:3] if is_marked else [],
    }


def _of_attempt(attempt: Attempt) -> dict[str, Any]:
    remedy = attempt.remedy
    remark = next((event.text for event in attempt.after[:2] if event.kind == "reply"), "")
    shown = attempt.calls[:3]
    # The call that cured the failure often comes later than the next three.
    shown += attempt.calls[max(remedy.distance, 3) : remedy.distance + 1]
    return {
        "failed": _call(attempt.failure),
        "marks": "the hook accepted the same call later" if attempt.met_a_hook else "",
        "error": clipped(one_line(attempt.error), 140),
        "agent": clipped(one_line(remark), 120),
        "next": [f"{'ok' if call.outcome == 'ok' else 'failed'}: {_call(call)}" for call in shown],
        "likely fix": clipped(one_line(" ".join(remedy.step)), 130) if remedy.way == "first" else "",
    }


def _call(event: Event) -> str:
    what = one_line(event.command or " ".join(map(os.path.basename, event.paths)))
    if what.startswith("cd /") and " && " in what:
        what = f"cd …/{what[3:].partition(' && ')[0].rpartition('/')[2]} && {what.partition(' && ')[2]}"
    return clipped(what if event.tool == "Bash" else f"{event.tool} {what}", 130)
