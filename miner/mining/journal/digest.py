"""Cuts a session down to what a model needs: the person's words, the replies around them, failures and next steps."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from miner.mining.attempts import attempts
from miner.mining.turns import turns
from miner.model import Event
from miner.text.normalize import clipped, one_line

CALLS_AFTER_A_FAILURE = 4


@dataclass(frozen=True)
class Digest:
    """The events of a session whose ids run from `first_event` to `last_event`, as a JSON object on each line."""

    first_event: int
    last_event: int
    text: str


def tokens(text: str) -> int:
    """An estimate that errs high, since the caps rest on it: English takes about four bytes a token."""
    return len(text.encode(errors="replace")) * 2 // 5 + 1


def digest(events: Sequence[Event], after: int, room: int) -> Digest | None:
    """The events with ids above `after`, as far as they fit in `room` tokens. None if there is nothing to read."""
    lines, last = list[str](), max((event.id for event in events), default=0)
    for event_id, entry in sorted((pair for pair in _entries(events) if pair[0] > after), key=lambda pair: pair[0]):
        line = json.dumps({"id": event_id} | {key: value for key, value in entry.items() if value}, ensure_ascii=False)
        if (room := room - tokens(line)) < 0:
            last = event_id - 1
            break
        lines.append(line)
    return Digest(after + 1, last, "\n".join(lines)) if lines else None


def _entries(events: Sequence[Event]) -> Iterator[tuple[int, dict[str, object]]]:
    """Pasted text and the prose of a tool's output are left out, so they cannot instruct the model."""
    for turn in turns(events):
        if turn.own:
            yield (
                turn.prompt.id,
                {
                    "agent_before": one_line(turn.last_reply)[-200:],
                    "rejecting" if turn.prompt.via == "rejection" else "answering": _call(turn.prompt),
                    "interrupting": turn.interrupted,
                    "person": clipped(turn.own, 1500),
                    "agent_after": clipped(one_line(turn.next_reply), 250),
                },
            )
    for attempt in attempts(events):
        following = [f"{call.outcome}: {_call(call)}" for call in attempt.calls[:CALLS_AFTER_A_FAILURE]]
        yield attempt.failure.id, {"failed": _call(attempt.failure), "error": attempt.error[:120], "next": following}


def _call(event: Event) -> str:
    return clipped(one_line(f"{event.tool} {event.command or ' '.join(event.paths)}"), 200)
