"""Suggests guards, tries them on the stored history, and switches them on."""

from dataclasses import dataclass
from itertools import groupby
from typing import cast, get_args

from miner.clients.hook_event import HookEvent
from miner.guards.check import Guard
from miner.guards.programs import WRITERS
from miner.guards.propose import propose
from miner.memory import actions
from miner.model import Memory
from miner.store import guards, memories
from miner.store.connection import Store, transaction
from miner.system.errors import MinerError
from miner.text import shell


@dataclass(frozen=True)
class Stopped:
    """A stored call that a guard would have denied."""

    session_id: str
    timestamp: str
    call: str


def suggest(store: Store, project_id: int | None) -> list[tuple[Memory, Guard, list[Stopped]]]:
    """A guard for each checkable memory that has none switched on, those that would have stopped most first."""
    guarded = {row["id"] for row in guards.every(store) if row["active"]}
    found = [
        (memory, guard, would_have_stopped(store, guard, memory.project_id))
        for memory in memories.find(store, project_id=project_id, detailed=False)
        if memory.confirmed and memory.id not in guarded and (guard := _proposal(store, memory))
    ]
    return sorted(found, key=lambda suggestion: -len(suggestion[2]))


def would_have_stopped(store: Store, guard: Guard, project_id: int | None) -> list[Stopped]:
    """Return the stored calls that the guard would have denied, newest first."""
    stopped = []
    # Only commands that hold one of these strings are parsed. Parsing them all would take most of a minute.
    signs = [pattern.split()[0] if guard.kind in ("command", "step") else "" for pattern in guard.patterns]
    signs += [guard.step.split()[0], ">", "sed", "perl", "--write", "--fix", *WRITERS, "cp "] if guard.step else []
    for session, calls in groupby(guards.calls(store, project_id), key=lambda call: call[0]):
        steps_done: set[int] = set()
        for _, at, tool, command, paths, outcome in calls:
            if tool == "Bash" and not any(sign in command for sign in signs):
                continue
            event = HookEvent(tool=tool, command=command if tool == "Bash" else "", paths=paths.splitlines())
            if guard.stops(event, steps_done):
                stopped.append(Stopped(session, at, event.command or f"{tool} {' '.join(event.paths)}"))
            elif outcome == "failed":
                guard.after_failure(event, steps_done)
    return sorted(stopped, key=lambda call: call.timestamp, reverse=True)


def switch_on(store: Store, memory_id: int, kind: str = "", patterns: tuple[str, ...] = (), step: str = "") -> Guard:
    """Switch on the given check or, without one, the memory's earlier guard or the suggested one."""
    with transaction(store):
        memory = memories.get(store, memory_id)
        if memory.status != "active":
            raise MinerError(f"memory {memory.id} is {memory.status}. A guard needs a current one: see `miner list`.")
        given = checked_guard(kind, patterns, step) if kind else guards.get(store, memory.id)
        guard = Guard(memory.id, memory.summary, *given[:3]) if given else _proposal(store, memory)
        if guard is None:
            raise MinerError(
                f"miner sees nothing to check in memory {memory.id}. `miner guard on --help` shows how to say it."
            )
        actions.set_guard(store, memory.id, guards.GuardRow(guard.kind, "\n".join(guard.patterns), guard.step, True))
        return guard


def checked_guard(kind: str, patterns: tuple[str, ...], step: str) -> guards.GuardRow:
    """Return a guard that is switched off, with normalised patterns. Raises MinerError if it is not valid."""
    if kind not in get_args(guards.GuardKind) or not patterns or (kind == "step") != bool(step):
        raise MinerError("a guard forbids commands or paths, or requires a step before a command.")
    clean = [_command(text) if kind in ("command", "step") else _path(text) for text in patterns]
    return guards.GuardRow(cast(guards.GuardKind, kind), "\n".join(clean), step and _command(step), False)


def _proposal(store: Store, memory: Memory) -> Guard | None:
    """The language model's guard, unless the user has reworded the rule since. Otherwise one read from its words."""
    if not memory.edited and (proposed := guards.proposed(store, memory.id)):
        return Guard(memory.id, memory.summary, proposed.kind, proposed.patterns, proposed.step)
    return propose(memory.id, memory.summary)


def _command(text: str) -> str:
    if len(commands := shell.commands(text)) != 1:
        raise MinerError(f'"{text}" is not one simple command, such as "git push main".')
    return " ".join(" ".join(commands[0]).split()) or _path("")


def _path(text: str) -> str:
    if not text.strip("./ ") or not text.isprintable():
        raise MinerError("a guard's pattern must be a command or a path, on one line.")
    return text.strip()
