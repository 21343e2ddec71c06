"""Tries a guard on the stored history: what it would have stopped, and how often the person objected then."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from miner import clients
from miner.clients.hook_event import EDITING_TOOLS
from miner.guards.call import Call
from miner.guards.check import Guard
from miner.guards.pattern import Pattern, words_of
from miner.guards.programs import COPIERS, WRITERS
from miner.guards.scope import Scope
from miner.store import past_calls
from miner.store.connection import Store
from miner.store.past_calls import Moment

WRITING_SIGNS = (
    ">",
    "sed",
    "perl",
    "patch",
    "apply",
    "tar ",
    "zip ",
    "write",
    "open(",
    "--fix",
    *(f"{name} " for name in WRITERS | COPIERS),
)


@dataclass
class Stopped:
    """A stored call that a guard would have denied, or the end of a turn that it would have held up."""

    session_id: str
    timestamp: str
    call: str
    objected: bool = False


@dataclass
class Trial:
    """`stopped` is newest first. `unknown` counts the calls whose branch or text went with their transcript."""

    stopped: list[Stopped] = field(default_factory=list)
    unknown: int = 0

    @property
    def objections(self) -> int:
        return sum(each.objected for each in self.stopped)

    def describe(self, guard: Guard) -> str:
        count, noun = len(self.stopped), "call" if guard.patterns else "turn"
        text = (
            f"It would have stopped {count} stored {noun}{'s' * (count != 1)}, and you objected to {self.objections}."
        )
        text = text if count else "Nothing in your stored history matches it."
        return text + f" The transcripts of {self.unknown} more calls could not be read again." * bool(self.unknown)


def try_out(store: Store, guard: Guard, project_id: int | None) -> Trial:
    trial, lines_of, signs = Trial(), lru_cache(maxsize=4)(_lines), _signs(guard)

    def call_of(moment: Moment) -> Iterator[Call]:
        if moment.tool == "Bash" and not any(sign in moment.command for sign in signs):
            return
        is_about_commands = guard.kind == "command" and not guard.tools
        if moment.tool != "Bash" and (is_about_commands or (guard.step and moment.tool not in EDITING_TOOLS)):
            return
        given = {"command": moment.command} if moment.tool == "Bash" else {"paths": moment.paths.splitlines()}
        if guard.kind == "text" and moment.tool not in ("Bash", *EDITING_TOOLS) and "__" not in moment.tool:
            return
        scope = Scope("", agent_folder=clients.named(moment.agent).folder)
        if not guard.branches and guard.kind != "text":
            yield Call(moment.tool, given, "", "", scope)
        elif found := _as_recorded(store, moment, lines_of):
            yield Call(moment.tool, found[1] or given, "", found[0], scope)
        else:
            trial.unknown += 1
            yield Call(moment.tool, given, "", "", scope)

    for _, moments in groupby(past_calls.moments(store, project_id, guard.memory_id), key=lambda each: each.session):
        trial.stopped += _in_session(guard, list(moments), call_of)
    trial.stopped.sort(key=lambda each: each.timestamp, reverse=True)
    return trial


def _in_session(guard: Guard, moments: list[Moment], call_of: Callable[[Moment], Iterator[Call]]) -> list[Stopped]:
    stopped: list[Stopped] = []
    answered = 0  # how many of them came before the person last spoke
    has_passed = has_edited = False
    for before, moment in zip([None, *moments], [*moments, None], strict=True):
        if moment and moment.kind == "call":
            for call in call_of(moment):
                course = guard.follow(call, has_passed) if guard.step else None
                if course.is_denied if course else guard.forbids(call):
                    shown = moment.command if moment.tool == "Bash" else f"{moment.tool} {moment.paths}".strip()
                    stopped.append(Stopped(moment.session, moment.at, shown, moment.outcome == "rejected"))
                elif course and (course.ran_step or course.edited):
                    has_passed = bool(course.ran_step) and moment.outcome in ("ok", "")
                    has_edited |= bool(course.edited) and moment.outcome != "rejected" and guard.acts_in(call)
            continue
        was_cut_short = (moment and moment.kind == "interrupt") or (before and before.outcome == "rejected")
        if before and guard.kind == "finish" and has_edited and not has_passed and not was_cut_short:
            stopped.append(Stopped(before.session, before.at, f"a turn that ended without {guard.step}"))
        has_edited = False
        if moment and stopped[answered:]:
            is_straight_after = moment.kind == "interrupt" and before is not None and before.at == stopped[-1].timestamp
            stopped[-1].objected |= is_straight_after or moment.is_source or _mentions(moment.text, guard)
        answered = len(stopped) if moment and moment.kind == "prompt" else answered
    return stopped


def _signs(guard: Guard) -> list[str]:
    """Only commands that hold one of these strings are parsed. Parsing them all would take most of a minute."""
    if guard.kind in ("read", "tool"):
        return [""]
    if guard.kind in ("edit", "text"):
        return [*WRITING_SIGNS, "git ", "gh ", "glab ", " -o", "-delete"]
    named = [Pattern(words_of(each)).program.removesuffix(".py") for each in (*guard.patterns, guard.step) if each]
    return [*named, *WRITING_SIGNS] if guard.step else named


def _mentions(correction: str, guard: Guard) -> bool:
    """Whether a correction is about this guard, and not about something else in the same turn."""
    own = set(re.findall(r"[^\W_]{3,}", " ".join([*guard.patterns, *guard.branches, guard.step]).lower()))
    return any(re.search(rf"\b{word}", correction.lower()) for word in own - {"git", "run", "mcp", "src"})


def _as_recorded(
    store: Store, moment: Moment, lines_of: Callable[[str], list[bytes]]
) -> tuple[str, dict[str, object]] | None:
    """The call's branch and whole input. The store keeps neither, so they come from the transcript."""
    path, line = past_calls.place_of(store, moment.id)
    lines = lines_of(path)
    try:
        return clients.named(moment.agent).recorded_call(json.loads(lines[0]), json.loads(lines[line - 1]), moment.tool)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _lines(path: str) -> list[bytes]:
    try:
        return Path(path).read_bytes().split(b"\n")
    except OSError:
        return []
