"""A failed call together with what the agent did next, and which of those steps was the fix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from miner.clients.hook_event import EDITING_TOOLS
from miner.language.commands import Step, acts, likeness, prepares, program, written_steps
from miner.model import Event
from miner.text.failures import ERROR, NEVER_STARTED, SURROUNDINGS, error_line, signature

Way = Literal["instead", "first", "other", "edited", "retried", "unclear", "none"]

ERROR_KINDS = {"never started": NEVER_STARTED, "surroundings": SURROUNDINGS, "error": ERROR}
CALLS_AHEAD = 10
# From this likeness on, a later command is another try at the failed one.
VARIANT = 0.3


@dataclass(frozen=True)
class Remedy:
    """`instead`: a variant worked. `first`: the same worked after `step`. `other`: another tool did the job."""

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
    def signature(self) -> str:
        return signature(self.failure.text)

    @cached_property
    def kind(self) -> str:
        return next((kind for kind, sign in ERROR_KINDS.items() if re.search(sign, self.error)), "unexplained")

    @cached_property
    def calls(self) -> list[Event]:
        return [event for event in self.after if event.kind == "call"][:CALLS_AHEAD]

    @property
    def met_a_hook(self) -> bool:
        """Whether a hook refused the call and then accepted it, so that the agent took no way around."""
        own = self.failure.tool, self.failure.command, self.failure.paths
        accepted = (call for call in self.calls if call.outcome == "ok")
        is_a_hooks = re.search(r"(?i)\bhook (?:error|blocked)", self.error)
        return bool(is_a_hooks) and any((call.tool, call.command, call.paths) == own for call in accepted)

    @cached_property
    def blamed(self) -> frozenset[str]:
        """The words that the error names."""
        return frozenset(word.strip(".") for word in re.findall(r"[\w./@=*-]+", self.error))

    @cached_property
    def culprit(self) -> Step:
        """The step of the failed command line that the error is about."""

        def suspicion(step: Step) -> tuple[int, bool]:
            named = bool(self.blamed.intersection([step[0], *program(step)[:1]])) and step[0] != "cd"
            return 2 * named + len(self.blamed.intersection(step[1:])), acts(step) and step[0] != "cd"

        return max(_steps(self.failure), key=suspicion, default=())

    @cached_property
    def remedy(self) -> Remedy:
        tried, done, has_edited = _steps(self.failure), list[Remedy](), False
        for distance, call in enumerate(self.calls):
            if call.tool in EDITING_TOOLS and call.tool != self.failure.tool:
                has_edited = True
            elif call.outcome == "ok":
                for step in _steps(call):
                    if step in tried and step != self.culprit:
                        continue
                    if call.tool == self.failure.tool and likeness(step, self.culprit) >= VARIANT:
                        return self._after_success(Remedy("instead", step, call.tool, distance), done, has_edited)
                    done.append(Remedy("other", step, call.tool, distance))
        return self._without_success(done, has_edited)

    def _after_success(self, success: Remedy, done: list[Remedy], has_edited: bool) -> Remedy:
        """What made the difference, given the steps that were done on the way."""
        dropped = set(self.culprit) - set(success.step)
        is_same = program(success.step)[:2] == program(self.culprit)[:2] and not self.blamed & dropped
        changes = [remedy for remedy in done if remedy.tool == "Bash" and acts(remedy.step)]
        preparations = [remedy for remedy in changes if prepares(remedy.step)]
        if is_same and (preparations or (changes and not has_edited and not dropped)):
            step = max(reversed(preparations or changes), key=lambda remedy: remedy.step[0] != "cd").step
            return Remedy("first", step, "Bash", success.distance)
        if is_same and has_edited:
            return Remedy("edited", distance=success.distance)
        return Remedy("retried", distance=success.distance) if success.step == self.culprit else success

    def _without_success(self, done: list[Remedy], has_edited: bool) -> Remedy:
        """No call like the failed one worked. A step counts if it supplies what was missing, or has the same object."""
        subject = _subject(self.culprit)
        for remedy in done:
            if remedy.distance < 4 and prepares(remedy.step) and not has_edited:
                return replace(remedy, way="first")
        for remedy in done:
            if (
                remedy.distance < 5
                and subject & _subject(remedy.step)
                and (acts(remedy.step) or not acts(self.culprit))
            ):
                return remedy
        return Remedy("unclear" if done or has_edited else "none")


def attempts(events: Sequence[Event]) -> list[Attempt]:
    return [
        Attempt(event, events[index + 1 : index + 1 + 3 * CALLS_AHEAD])
        for index, event in enumerate(events)
        if event.outcome in ("failed", "hidden")
    ]


def _steps(call: Event) -> Sequence[Step]:
    """Any other tool's call reads as one step: the tool's name, then its arguments."""
    return written_steps(call.command) if call.tool == "Bash" else [(call.tool, *call.command.split(), *call.paths[:1])]


def _subject(step: Step) -> set[str]:
    """The names in a step: of its program, and of the files and things that it works on."""
    names = (re.findall(r"[a-z][a-z0-9]{2,}", word.rpartition("/")[2].lower()) for word in step if len(word) < 200)
    return {name for found in names for name in found}
