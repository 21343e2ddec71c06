"""`miner report`."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from miner.cli.output import counted, json_option, print_json, print_table, say, user_store
from miner.report.build import TOO_FEW, build
from miner.store import projects

LINE_FINDINGS = {
    "broken": "was broken anyway. Reword the line, or guard the rule.",
    "contradicted": "is contradicted by a later correction. Update or delete the line.",
}


@click.command()
@click.option("--project", help="Only this project (a name or a folder).")
@click.option("-n", "--limit", type=click.IntRange(1), default=10, show_default=True, help="Rows in each table.")
@json_option
def report(project: str | None, limit: int, as_json: bool) -> None:
    """Show what you had to say again although the agent had been told, and what to do about it."""

    store = user_store()
    figures = build(store, projects.resolve_if_given(store, project))
    if as_json:
        print_json(figures)
        return
    if not figures["sessions"] and not figures["lessons"]:
        say("No session is stored. Run `miner backfill` first.")
        return
    say(f"From {counted(figures['sessions'], 'session')}, of which {figures['told_sessions']:,} were told a memory.")
    _print_relapses(figures, limit)
    _print_lines(figures["instruction_lines"][:limit])
    repeated = [x for x in figures["lessons"] if x["sessions"] > 1][:limit]
    _section(
        "What you keep repeating",
        ["ID", "TIMES", "SESSIONS", "LESSON"],
        [(x["id"], x["occurrences"], x["sessions"], _lesson(x)) for x in repeated],
        "No lesson has come up in two sessions. `miner list` shows those that came up once.",
    )
    if waiting := [x["id"] for x in repeated if not x["confirmed"]]:
        say(f"Agents are not told a suggestion until you keep it: `miner confirm {waiting[0]}`.", dim=True)
    if recalled := [x for x in figures["lessons"] if x["since"]][:limit]:
        _section(
            "Before the first recall, and in the sessions that were told (times / sessions)",
            ["ID", "BEFORE", "TOLD", "CHANGE", "LESSON"],
            [(x["id"], _rate(x["before"]), _rate(x["since"]), x["verdict"], _lesson(x)) for x in recalled],
            "",
        )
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


def _print_relapses(figures: dict[str, Any], limit: int) -> None:
    say("\nSaid again although the agent had been told", bold=True, underline=True)
    for lesson in figures["still_broken"][:limit]:
        _print_advice(lesson, lesson["since"], "that had been told")
    if not any(lesson["since"] for lesson in figures["lessons"]):
        say(f"No session has been told anything yet: {TOO_FEW}. `miner hooks status` checks the hooks.")
    elif not figures["still_broken"]:
        sessions = counted(figures["told_sessions"], "session")
        say(f"Nothing was found in {sessions}" + (f": {TOO_FEW}." if figures["too_few"] else "."))
    if figures["not_told"]:
        say("\nSaid again in a session that was not told", bold=True, underline=True)
    for lesson in figures["not_told"][:limit]:
        _print_advice(lesson, lesson["untold"], "without it")


def _print_advice(lesson: dict[str, Any], rate: dict[str, Any], which: str) -> None:
    step, offer = lesson["next_step"], lesson["guard"]
    say(f"[m:{lesson['id']}] {lesson['summary']}", bold=True)
    verb = "Failed" if lesson["kind"] == "fix" else "Said"
    say(f"    {verb} {counted(rate['occurrences'], 'time')} in {counted(rate['sessions'], 'session')} {which}.")
    command = f" `{step['command']}`" if step["command"] else ""
    check = f" {offer['check']}. {offer['history']}" if step["action"] == "guard" else ""
    say(f"    {step['advice']}{command}{check}", fg="cyan")


def _print_lines(lines: list[dict[str, Any]]) -> None:
    if lines:
        say("\nLines of your instruction files", bold=True, underline=True)
    for each in lines:
        say(f"{each['project']}, {each['file']}: {each['line']}", bold=True)
        say(f"    It {LINE_FINDINGS[each['kind']]}", fg="cyan")
        tag = f"[m:{each['memory_id']}] " if each["memory_id"] else ""
        say(f"    {counted(each['occurrences'], 'time')}, last on {each['last_seen'][:10]}: {tag}{each['said']}")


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
    return f"{side['occurrences']}/{side['sessions']}"


def _note(figures: dict[str, Any]) -> str:
    return TOO_FEW if figures["too_few"] else ""


def _time(seconds: int) -> str:
    return f"{seconds} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def _fix(failure: dict[str, Any]) -> str:
    return f"m:{failure['memory_id']}" if failure["memory_id"] else "-"
