"""A failed call together with what the agent did next, and which of those steps was the fix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from miner.core.failures import error_line
from miner.language.commands import Step, acts, likeness, written_steps
from miner.model import Event
from miner.triggers.turns import EDITING_TOOLS

Way = Literal["instead", "first", "other", "edited", "retried", "none"]

CALLS_AHEAD = 10
# From this likeness on, a later command is another try at the failed one.
VARIANT = 0.3


@dataclass(frozen=True)
class Remedy:
    """`instead`: a variant worked. `first`: the same worked after `step`. `other`: something unlike it came next."""

    way: Way
    step: Step = ()
    tool: str = ""
    distance: int = 0


@dataclass(frozen=True)
class Attempt:
    failure: Event
    after: Sequence[Event]

    @cached_property
    def error(self) -> str:
        return error_line(self.failure.text)

    @cached_property
    def calls(self) -> list[Event]:
        return [event for event in self.after if event.kind == "call"][:CALLS_AHEAD]

    @cached_property
    def blamed(self) -> frozenset[str]:
        """The words that the error names."""
        return frozenset(word.strip(".") for word in re.findall(r"[\w./@=*-]+", self.error))

    @cached_property
    def culprit(self) -> Step:
        """The step of the failed command line that the error is about."""
        return max(
            _steps(self.failure),
            key=lambda step: (2 * (step[0] in self.blamed) + len(self.blamed.intersection(step[1:])), acts(step)),
            default=(),
        )

    @cached_property
    def remedy(self) -> Remedy:
        tried, done, has_edited = _steps(self.failure), list[Remedy](), False
        for distance, call in enumerate(self.calls):
            has_edited |= call.tool in EDITING_TOOLS and call.tool != self.failure.tool
            if call.outcome != "ok":
                continue
            for step in _steps(call):
                alike = likeness(step, self.culprit) if call.tool == self.failure.tool else 0
                if alike >= VARIANT and (step == self.culprit or step not in tried):
                    return self._after_success(Remedy("instead", step, call.tool, distance), done, has_edited)
                if step not in tried:
                    done.append(Remedy("other", step, call.tool, distance))
        soon = [remedy for remedy in done if remedy.distance < 3]
        return max(soon, key=lambda remedy: acts(remedy.step), default=Remedy("none"))

    def _after_success(self, success: Remedy, done: list[Remedy], has_edited: bool) -> Remedy:
        """What made the difference, given the steps that were done on the way."""
        preparations = [remedy for remedy in done if remedy.tool == "Bash" and acts(remedy.step)]
        same_start = success.step[:2] == self.culprit[:2] and not self.blamed & (
            set(self.culprit[1:]) - set(success.step)
        )
        if preparations and same_start and not has_edited:
            return Remedy("first", preparations[-1].step, "Bash", success.distance)
        if has_edited and same_start:
            return Remedy("edited", distance=success.distance)
        return Remedy("retried", distance=success.distance) if success.step == self.culprit else success


def attempts(events: Sequence[Event]) -> list[Attempt]:
    return [
        Attempt(event, events[index + 1 : index + 1 + 3 * CALLS_AHEAD])
        for index, event in enumerate(events)
        if event.outcome in ("failed", "hidden")
    ]


def _steps(call: Event) -> Sequence[Step]:
    """Any other tool's call reads as one step: the tool's name, then its arguments."""
    return written_steps(call.command) if call.tool == "Bash" else [(call.tool, *call.command.split())]
