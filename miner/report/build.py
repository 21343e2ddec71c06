"""Builds the report: what came up again although the agent had been told, and what to do about it."""

from math import comb
from typing import Any

from miner.config.settings import load_config
from miner.guards import switch
from miner.model import Memory
from miner.report.failures import costliest
from miner.report.instruction_lines import findings
from miner.store import acts, memories, report
from miner.store.connection import Store
from miner.store.report import Occurrence, Span
from miner.system.clock import END_OF_TIME

Figures = dict[str, Any]

# A figure that rests on less than this is marked as too few to tell, since one more occurrence would change it much.
FEWEST_SESSIONS, FEWEST_OCCURRENCES, FEWEST_PROMPTS = 5, 3, 30
# A change of rate is named only if chance alone would give one as large less often than this.
CHANCE = 0.05
TOO_FEW = "too few to tell"
STEPS = {
    "guard": ("miner guard on {id}", "Guard it: telling was not enough."),
    "pin": ("miner pin {id}", "Pin it, so that every session hears it from the start."),
    "reword": ("miner edit {id}", "Reword it: say when it applies, and what to do instead."),
    "wait": ("", "You have changed it since it last came up, so wait and see."),
}


def build(store: Store, project_id: int | None) -> Figures:
    """The whole report, as `miner report --json` prints it."""
    current = memories.find(store, project_id=project_id, detailed=False)
    # A session that the language model has not read yet would pass for one in which nothing came up.
    has_model = load_config().scribe.backend != "offline"
    sessions = [span for span in report.sessions(store, project_id) if not (has_model and span.is_unread)]
    came_up, recalled = report.occurrences(store, project_id), report.recalled(store, project_id)
    lessons = []
    for memory in current:
        lessons.append(lesson := _lesson(memory, came_up.get(memory.id, []), recalled.get(memory.id, {}), sessions))
        if memory.told and lesson["since"] and memory.kind != "routine":  # a routine is meant to come up again
            lesson |= _advice(store, memory, lesson, came_up.get(memory.id, []))
    lessons.sort(key=lambda lesson: (-lesson["sessions"], -lesson["occurrences"]))
    advised = [lesson for lesson in lessons if lesson["next_step"]]
    broken = [lesson for lesson in advised if lesson["since"]["occurrences"]]
    fixes = {memory.signature: memory.id for memory in reversed(current) if memory.signature}
    told_sessions = {name for each in recalled.values() for name in each} & {span.name for span in sessions}
    return {
        "sessions": report.count_sessions(store, project_id),
        "told_sessions": len(told_sessions),
        "too_few": len(told_sessions) < FEWEST_SESSIONS,
        "lessons": lessons,
        "still_broken": sorted(broken, key=lambda lesson: (lesson["kind"] == "fix", -lesson["since"]["occurrences"])),
        "not_told": [lesson for lesson in advised if not lesson["since"]["occurrences"]],
        "instruction_lines": findings(store, project_id, current, came_up),
        "weeks": [_week(*week) for week in report.weeks(store, project_id)],
        "failures": costliest(report.failures(store, project_id), fixes, FEWEST_OCCURRENCES),
    }


def _lesson(memory: Memory, came_up: list[Occurrence], recalled: dict[str, str], sessions: list[Span]) -> Figures:
    """Return one lesson's figures: before its first recall, in the sessions that were told it, and in the others."""
    first_recalled = min(recalled.values(), default=None)
    boundary = first_recalled or END_OF_TIME
    spans = [span for span in sessions if memory.project_id in (None, span.project_id)]
    earlier = {s.name for s in spans if s.start < boundary and s.end >= min(memory.first_seen, boundary)}
    after_telling = [each for each in came_up if each.told_at]
    told = {span.name for span in spans if span.name in recalled} | {each.session for each in after_telling}
    early = [each for each in came_up if each.at < boundary]
    missed = [each for each in came_up if each.at >= boundary and each.session not in recalled]
    untold = {span.name for span in spans if span.start >= boundary and span.name not in recalled}
    before = _rate(len(early), len(earlier - told | {each.session for each in early}))
    since = _rate(len(after_telling), len(told))
    verdict = _verdict(before, since)
    return {
        "id": memory.id,
        "summary": memory.summary,
        "project": memory.project,
        "kind": memory.kind,
        "trigger": memory.trigger,
        "confirmed": memory.confirmed,
        "told": memory.told,
        "occurrences": len(came_up),
        # The memory's own count, which leaves out a session that repeats the lesson within minutes of another.
        "sessions": min(memory.sessions, len({each.session for each in came_up})),
        "first_recalled": first_recalled,
        "recalled_sessions": len(recalled),
        "before": before,
        "since": since if first_recalled else None,
        "untold": _rate(len(missed), len(untold | {each.session for each in missed})),
        "after_recall_in_same_session": len(after_telling),
        "too_few": verdict == TOO_FEW,
        "verdict": verdict,
        "next_step": None,
        "guard": None,
    }


def _verdict(before: Figures, since: Figures) -> str:
    """Compare the rates by a binomial test. The first occurrence is left out, since every lesson has one."""
    earlier, later = before["occurrences"] - 1, since["occurrences"]
    if min(before["sessions"], since["sessions"]) < FEWEST_SESSIONS or earlier + later < FEWEST_OCCURRENCES:
        return TOO_FEW
    ours, theirs, total = since["sessions"], before["sessions"] - 1, max(earlier, 0) + later
    ways = [comb(total, count) * ours**count * theirs ** (total - count) for count in range(total + 1)]
    if sum(ways[: later + 1]) / sum(ways) < CHANCE:
        return "less often"
    if sum(ways[later:]) / sum(ways) < CHANCE:
        return "more often"
    return "no clear change" if later >= FEWEST_OCCURRENCES else TOO_FEW


def _advice(store: Store, memory: Memory, lesson: Figures, came_up: list[Occurrence]) -> Figures:
    """The next step for a lesson that has come up since its first recall, with the guard that is offered for it."""
    relapses, missed = [each for each in came_up if each.told_at], lesson["untold"]["occurrences"]
    can_pin = not memory.pinned and memory.kind == "rule"
    if not relapses and not (missed and can_pin):
        return {}
    offer = switch.offer_as_json(store, memory) if relapses else None
    changes = ("edit", "pin", "guard_on")
    if any(a.kind in changes and not a.undone_at and a.at > came_up[-1].at for a in acts.of_memory(store, memory.id)):
        action = "wait"
    elif offer:
        action = "guard"
    elif can_pin and (missed > len(relapses) or not relapses[-1].told_at_start):
        action = "pin"
    else:
        action = "reword"
    command, advice = STEPS[action]
    return {"guard": offer, "next_step": {"action": action, "command": command.format(id=memory.id), "advice": advice}}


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
