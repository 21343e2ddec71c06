"""Builds the report: how often each lesson came up before and since its first recall, and the weekly counts."""

from typing import Any

from miner.guards import switch
from miner.model import Memory
from miner.report.failures import costliest
from miner.store import memories, report
from miner.store.connection import Store
from miner.system.clock import END_OF_TIME

Figures = dict[str, Any]

# A figure that rests on less than this is marked as too few to tell, since one more occurrence would change it much.
FEWEST_SESSIONS, FEWEST_OCCURRENCES, FEWEST_PROMPTS = 5, 3, 30


def build(store: Store, project_id: int | None) -> Figures:
    """The whole report, as `miner report --json` prints it."""
    current = memories.find(store, project_id=project_id, detailed=False)
    sessions = report.sessions(store, project_id)
    came_up, recalled = report.occurrences(store, project_id), report.recalled(store, project_id)
    lessons = [_lesson(m, came_up.get(m.id, []), recalled.get(m.id, {}), sessions) for m in current]
    lessons.sort(key=lambda lesson: (-lesson["sessions"], -lesson["occurrences"]))
    broken = [lesson for lesson in lessons if lesson["since"] and lesson["since"]["occurrences"]]
    by_id = {memory.id: memory for memory in current}
    for lesson in broken:
        lesson["guard"] = switch.offer_as_json(store, by_id[lesson["id"]])
    fixes = {memory.signature: memory.id for memory in reversed(current) if memory.signature}
    return {
        "sessions": report.count_sessions(store, project_id),
        "lessons": lessons,
        "still_broken": sorted(broken, key=lambda lesson: -lesson["since"]["occurrences"]),
        "weeks": [_week(*week) for week in report.weeks(store, project_id)],
        "failures": costliest(report.failures(store, project_id), fixes, FEWEST_OCCURRENCES),
    }


def _lesson(
    memory: Memory, came_up: list[tuple[str, str]], recalled: dict[str, str], sessions: list[tuple[int, str, str]]
) -> Figures:
    """Return one lesson's figures. They count the sessions of its project, from its first occurrence on."""
    first_recalled = min(recalled.values(), default=None)
    boundary = first_recalled or END_OF_TIME
    spans = [
        (start, end)
        for project_id, start, end in sessions
        if memory.project_id in (None, project_id) and end >= min(memory.first_seen, boundary)
    ]
    before = _rate(sum(at < boundary for at, _ in came_up), sum(start < boundary for start, _ in spans))
    since = _rate(sum(at >= boundary for at, _ in came_up), sum(end >= boundary for _, end in spans))
    enough = min(before["sessions"], since["sessions"]) >= FEWEST_SESSIONS and len(came_up) >= FEWEST_OCCURRENCES
    return {
        "id": memory.id,
        "summary": memory.summary,
        "project": memory.project,
        "trigger": memory.trigger,
        "confirmed": memory.confirmed,
        "occurrences": len(came_up),
        # The memory's own count, which leaves out a session that repeats the lesson within minutes of another.
        "sessions": min(memory.sessions, len({session for _, session in came_up})),
        "first_recalled": first_recalled,
        "recalled_sessions": len(recalled),
        "before": before,
        "since": since if first_recalled else None,
        "after_recall_in_same_session": sum(at >= recalled.get(session, END_OF_TIME) for at, session in came_up),
        "too_few": not enough,
        "guard": None,
    }


def _rate(occurrences: int, sessions: int) -> Figures:
    per_session = round(occurrences / sessions, 3) if sessions else None
    return {"occurrences": occurrences, "sessions": sessions, "per_session": per_session}


def _week(monday: str, prompts: int, corrections: int) -> Figures:
    return {
        "week": monday,
        "prompts": prompts,
        "corrections": corrections,
        "per_100_prompts": round(100 * corrections / prompts, 1),
        "too_few": prompts < FEWEST_PROMPTS,
    }
