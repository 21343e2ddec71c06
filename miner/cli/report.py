"""`miner report`."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from miner.cli.output import counted, json_option, print_json, print_table, say, user_store
from miner.report.build import build
from miner.store import projects

TOO_FEW = "too few to tell"


@click.command()
@click.option("--project", help="Only this project (a name or a folder).")
@click.option("-n", "--limit", type=click.IntRange(1), default=10, show_default=True, help="Rows in each table.")
@json_option
def report(project: str | None, limit: int, as_json: bool) -> None:
    """Show what you keep repeating, and whether recall has helped."""

    store = user_store()
    figures = build(store, projects.resolve_if_given(store, project))
    if as_json:
        print_json(figures)
        return
    if not figures["sessions"] and not figures["lessons"]:
        say("No session is stored. Run `miner backfill` first.")
        return
    say(f"From {counted(figures['sessions'], 'session')}.")
    repeated = [x for x in figures["lessons"] if x["sessions"] > 1][:limit]
    _section(
        "What you keep repeating",
        ["ID", "TIMES", "SESSIONS", "LESSON"],
        [(x["id"], x["occurrences"], x["sessions"], _lesson(x)) for x in repeated],
        "No lesson has come up in two sessions. `miner list` shows those that came up once.",
    )
    if waiting := [x["id"] for x in repeated if not x["confirmed"]]:
        say(f"Agents are not told a suggestion until you keep it: `miner confirm {waiting[0]}`.", dim=True)
    recalled = [x for x in figures["lessons"] if x["since"]][:limit]
    _section(
        "Before and since the first recall (times / sessions)",
        ["ID", "BEFORE", "SINCE", "NOTE", "LESSON"],
        [(x["id"], _rate(x["before"]), _rate(x["since"]), _note(x), _lesson(x)) for x in recalled],
        "Nothing has been recalled yet. `miner hooks status` checks the hooks.",
    )
    if recalled:
        _section(
            "Still broken although recalled",
            ["ID", "SINCE", "NOTE", "LESSON"],
            [(x["id"], _rate(x["since"]), _note(x), _lesson(x)) for x in figures["still_broken"][:limit]],
            "None.",
        )
    for lesson in figures["still_broken"][:limit]:
        if offer := lesson["guard"]:
            say(f"`miner guard on {lesson['id']}` {offer['check']}. {offer['history']}")
    weeks, failures = figures["weeks"][-limit:], figures["failures"][:limit]
    _section(
        "Corrections per 100 prompts",
        ["WEEK OF", "PROMPTS", "CORRECTIONS", "PER 100", "NOTE"],
        [(x["week"], x["prompts"], x["corrections"], x["per_100_prompts"], _note(x)) for x in weeks],
        "No prompts are stored. `miner backfill` reads your transcripts.",
    )
    _section(
        "Failures that cost the most time",
        ["TIME", "TIMES", "SESSIONS", "FIX", "COMMAND: ERROR"],
        [(_time(x["seconds"]), x["occurrences"], x["sessions"], _fix(x), _failure(x)) for x in failures],
        "None, apart from the usual loop of editing and testing.",
    )
    if failures:
        say("`miner show ID` opens a fix, and `miner add` stores one that you know.", dim=True)


def _section(title: str, headers: list[str], rows: Sequence[Sequence[object]], empty: str) -> None:
    say(f"\n{title}", bold=True, underline=True)
    if rows:
        # Several tables in one stream need their headers in a pipe too.
        print_table(headers, rows if sys.stdout.isatty() else [headers, *rows])
    else:
        say(empty)


def _lesson(lesson: dict[str, Any]) -> str:
    return str(lesson["summary"]) if lesson["confirmed"] else f"[suggestion] {lesson['summary']}"


def _failure(failure: dict[str, Any]) -> str:
    return f"`{failure['step']}`: {failure['error']}"


def _rate(side: dict[str, Any]) -> str:
    rate = "" if side["per_session"] is None else f" = {side['per_session']:.2f}"
    return f"{side['occurrences']}/{side['sessions']}{rate}"


def _note(figures: dict[str, Any]) -> str:
    return TOO_FEW if figures["too_few"] else ""


def _time(seconds: int) -> str:
    return f"{seconds} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def _fix(failure: dict[str, Any]) -> str:
    return f"m:{failure['memory_id']}" if failure["memory_id"] else "-"
