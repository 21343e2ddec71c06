"""Prints past exchanges, for `miner search`, `about`, `show` and `why`."""

import shutil
import sys
import textwrap

from miner.cli.output import print_json, print_table, say, to_minute
from miner.model import Event
from miner.recall import exchanges
from miner.recall.exchanges import Found
from miner.store.connection import Store
from miner.text.normalize import clipped, one_line

LONGEST_PROMPT, LONGEST_PASSAGE, LONGEST_CALL = 140, 460, 140
WIDEST = 100
SPEAKERS = {"prompt": "you", "reply": "agent", "interrupt": "you"}


def print_found(found: list[Found]) -> None:
    """Print a short block for each exchange on a terminal, and a line of tab-separated cells in a pipe."""
    if not found:
        return
    rows = [
        (e.id, e.timestamp[:10], e.project, clipped(one_line(e.prompt), LONGEST_PROMPT), clipped(text, LONGEST_PASSAGE))
        for e, text in ((each.exchange, each.passage) for each in found)
    ]
    if sys.stdout.isatty():
        say("\nPast exchanges", bold=True)
        for *heading, prompt, passage in rows:
            say("\n" + "  ".join(heading), fg="cyan")
            _print_turn("you", prompt)
            _print_turn("agent", passage)
    else:
        print_table(["ID", "DAY", "PROJECT", "YOU", "AGENT"], rows)
    say(f"\n`miner show {found[0].exchange.id}` opens an exchange.", err=True, dim=True)


def show_exchange(store: Store, exchange_id: str, with_calls: bool, as_json: bool) -> None:
    exchange = exchanges.get(store, exchange_id)
    if as_json:
        print_json(exchanges.as_json(exchange))
        return
    say(f"{exchange.id}  {to_minute(exchange.timestamp)} UTC  {exchange.project}", bold=True)
    say(f"{exchange.path}:{exchange.line}", fg="cyan")
    calls = sum(event.kind == "call" for event in exchange.events)
    for event in exchange.events:
        if event.kind in ("prompt", "reply"):
            say()
            _print_turn(SPEAKERS[event.kind], event.text)
        elif event.kind == "call" and with_calls:
            _print_turn("", _call_text(event))
    if calls and not with_calls:
        say(f"\n`miner show {exchange.id} --all` adds the agent's tool calls.", dim=True)


def _call_text(event: Event) -> str:
    outcome = f" ({event.outcome}) {event.text}" if event.outcome in ("failed", "rejected") else ""
    return clipped(one_line(f"{event.tool}: {event.command or ' '.join(event.paths)}{outcome}"), LONGEST_CALL)


def _print_turn(speaker: str, text: str) -> None:
    width = max(min(shutil.get_terminal_size().columns, WIDEST) - 8, 20)
    for paragraph in text.splitlines():
        for line in textwrap.wrap(paragraph, width, break_on_hyphens=False) or [""]:
            say(f"  {speaker:6}{line}".rstrip())
            speaker = ""


def print_exchange(exchange: list[Event], event_id: int) -> None:
    """Print a line for each event, and mark the one with this id."""
    for event in exchange:
        is_cited = event.id == event_id
        mark, length = (">", 600) if is_cited else (" ", 160)
        say(f"{mark} {SPEAKERS.get(event.kind, event.tool):6} {clipped(_event_text(event), length)}", dim=not is_cited)


def _event_text(event: Event) -> str:
    if event.kind == "interrupt":
        return "(interrupted)"
    if event.kind != "call":
        return one_line(event.text)
    call = event.command or " ".join(event.paths)
    if event.outcome == "rejected":
        return one_line(f"(refused, did not run) {call}")
    return one_line(f"{call} -> {event.text}" if event.text else call)
