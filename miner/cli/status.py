"""`miner status` and `miner doctor`."""

from typing import Any

import click

from miner.admin.doctor import examine
from miner.admin.status import status
from miner.cli.output import counted, json_option, print_fields, print_json, say, user_store
from miner.config.settings import load_config

PROBLEMS_SHOWN = 20
COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command("status")
@json_option
def show_status(as_json: bool) -> None:
    """Show the daemon, the store, and what was skipped or dropped."""

    config = load_config()
    state = status(user_store(), config)
    if as_json:
        print_json(state)
        return
    print_fields(_fields(state))
    if state["funnel"]:
        say("\nWhat each tier did", bold=True)
        print_fields((tier, f"{count:,}") for tier, count in state["funnel"].items())
    if problems := state["problems"]:
        files = counted(sum(not problem["line"] for problem in problems), "file")
        say(f"\nSkipped: {counted(state['counts']['skipped_lines'], 'line')}, {files}", bold=True)
        for problem in problems[:PROBLEMS_SHOWN]:
            say(f"{problem['path']}{f':{line}' if (line := problem['line']) else ''}: {problem['reason']}")
        if len(problems) > PROBLEMS_SHOWN:
            say("`miner status --json` lists more.")


def _fields(state: dict[str, Any]) -> list[tuple[str, object]]:
    daemon, counts = state["daemon"], state["counts"]
    present = [source["path"] for source in state["sources"] if source["exists"]]
    return [
        ("Daemon", f"running as process {daemon['pid']}" if daemon["running"] else "not running: see `miner setup`"),
        *(("Problem", fault) for fault in daemon["faults"]),
        ("Last pass", state["last_pass"] or "none yet: run `miner backfill`"),
        ("Sources", ", ".join(present) or f"{state['sources'][0]['path']} (does not exist yet)"),
        ("Store", f"{state['store']['path']} ({state['store']['bytes'] / 1e6:,.1f} MB)"),
        ("Read", ", ".join(counted(counts[f"{noun}s"], noun) for noun in ("project", "session", "event"))),
        ("Found", f"{counted(counts['triggers'], 'trigger')}, {counted(counts['memories'], 'memory', 'memories')}"),
        ("Model", state["model"]["detail"]),
        *_scribe_fields(state["scribe"]),
    ]


def _scribe_fields(scribe: dict[str, Any]) -> list[tuple[str, object]]:
    today, in_all = (
        f"{scribe[span]['tokens']:,} tokens (${scribe[span]['dollars']:.4f})" for span in ("today", "in_all")
    )
    unsent = scribe["sessions_without_consent"]
    due = max(scribe["sessions_unread"] - unsent, 0)
    progress = f"{counted(scribe['sessions_read'], 'session')} read, {due:,} to go"
    if due:
        progress += ". The daemon works through them, and `miner backfill` does so now"
    if unsent:
        progress += f". Left unread for lack of consent: {counted(unsent, 'session')}"
    progress += "." if due or unsent else ""
    fields: list[tuple[str, object]] = [
        ("Scribe", scribe["backend"]),
        ("Journal", progress if scribe["backend"] != "offline" else None),
        ("Spent", f"{today} today, {in_all} in all" if scribe["in_all"]["requests"] else None),
        *(
            ("Sent to", each)
            for each in dict.fromkeys(scribe["destinations"].values())
            if scribe["backend"] != "offline"
        ),
        *(("Problem", problem) for problem in scribe["problems"]),
    ]
    return [(name, value) for name, value in fields if value]


@click.command()
@click.option(
    "--call", is_flag=True, help="Also make one tiny call to the language model, with nothing of your sessions."
)
@json_option
def doctor(call: bool, as_json: bool) -> None:
    """Check the installation, and say how to fix what is wrong.

    Exits with 1 if something stops miner from working.
    """

    findings = examine(call)
    if as_json:
        print_json([vars(finding) for finding in findings])
    else:
        for finding in findings:
            say(f"{finding.level:8} {finding.check:12} {finding.detail}", fg=COLOURS[finding.level])
    if any(finding.level == "error" for finding in findings):
        raise SystemExit(1)
