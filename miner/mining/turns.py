"""A prompt together with what led up to it and what followed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from miner.clients.hook_event import EDITING_TOOLS
from miner.language import lexicon
from miner.language.clauses import own_words, sentences
from miner.language.cues import agent_cues
from miner.model import Event


@dataclass(frozen=True)
class Turn:
    """`before` reaches back to the previous prompt, and `after` on to the next one."""

    prompt: Event
    own: str
    previous: Event | None
    before: Sequence[Event]
    after: Sequence[Event]

    @property
    def interrupted(self) -> bool:
        return any(event.kind == "interrupt" or event.outcome == "rejected" for event in self.before[-2:])

    @property
    def last_reply(self) -> str:
        return next((event.text for event in reversed(self.before) if event.kind == "reply"), "")

    @property
    def next_reply(self) -> str:
        return next((event.text for event in self.after if event.kind == "reply"), "")

    @cached_property
    def sentences(self) -> list[str]:
        return sentences(self.own)

    @cached_property
    def reads_like_a_letter(self) -> bool:
        return lexicon.has("letter", self.own)

    @cached_property
    def reply_cues(self) -> list[str]:
        return agent_cues(self.next_reply[:250])


def edited(events: Sequence[Event]) -> set[str]:
    """The files that these events changed."""
    return {path for event in events if event.tool in EDITING_TOOLS for path in event.paths}


def turns(events: Sequence[Event]) -> list[Turn]:
    marks = [-1, *(index for index, event in enumerate(events) if event.kind == "prompt"), len(events)]
    return [
        Turn(
            prompt=events[here],
            own=own_words(events[here].text),
            previous=events[last] if last >= 0 else None,
            before=events[last + 1 : here],
            after=events[here + 1 : following],
        )
        for last, here, following in zip(marks, marks[1:], marks[2:], strict=False)
    ]
