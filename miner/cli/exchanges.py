"""Prints past exchanges, for `miner search`, `about`, `show` and `why`."""

from __future__ import annotations

import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Any

from miner.cli.output import print_json, print_table, say, to_minute
from miner.text.normalize import clipped, one_line

if TYPE_CHECKING:
    from miner.model import Event

LONGEST_PROMPT, LONGEST_PASSAGE, LONGEST_CALL = 140, 460, 140
WIDEST = 100
SPEAKERS = {"prompt": "you", "reply": "agent", "interrupt": "you", "plan": "plan"}


def print_found(found: list[dict[str, Any]]) -> None:
    """Print a short block for each exchange on a terminal, and a line of tab-separated cells in a pipe."""
    if not found:
        return
    ids = {each["id"] for each in found}
    rows = [
        (
            each["id"],
            each["timestamp"][:10],
            each["project"] + (f" (may revise {each['revises']})" if each["revises"] else ""),
            clipped(one_line(each["prompt"]), LONGEST_PROMPT),
            clipped(each["reply"], LONGEST_PASSAGE),
            _sequel(each, ids),
        )
        for each in found
    ]
    if sys.stdout.isatty():
        say("\nPast exchanges", bold=True)
        for *heading, prompt, passage, sequel in rows:
            say("\n" + "  ".join(heading), fg="cyan")
            _print_turn("you", prompt)
            _print_turn("agent", passage)
            _print_turn("then", sequel)
    else:
        print_table(["ID", "DAY", "PROJECT", "YOU", "AGENT", "THEN"], rows)
    say(f"\n`miner show {found[0]['id']} --after 3` opens an exchange with the next three.", err=True, dim=True)


def _sequel(found: dict[str, Any], shown: set[str]) -> str:
    """How it went on: the last of the next turns on the same matter, else the exchange's end, else the next turn."""
    later = [each for each in found["after"] if each["on_topic"]][-1:]
    for turn in later or ([] if found["ending"] else found["after"][:1]):
        return str(turn["id"] if turn["id"] in shown else f'{turn["id"]} "{turn["prompt"]}" {turn["reply"]}')
    return str(found["ending"])


def show_exchange(exchange: dict[str, Any], with_calls: bool, as_json: bool) -> None:
    if as_json:
        print_json(exchange)
        return
    for each in (exchange, *exchange["after"]):
        gap = "" if each is exchange else "\n"
        say(f"{gap}{each['id']}  {to_minute(each['timestamp'])} UTC  {each['project']}", bold=True)
        say(f"{each['path']}:{each['line']}", fg="cyan")
        for event in each["events"]:
            if event["kind"] in ("prompt", "reply", "plan"):
                say()
                _print_turn(SPEAKERS[event["kind"]], event["text"])
            elif event["kind"] == "call" and with_calls:
                _print_turn("", _call_text(event))
    if not with_calls and any(event["kind"] == "call" for event in exchange["events"]):
        say(f"\n`miner show {exchange['id']} --all` adds the agent's tool calls.", dim=True)
    if exchange["next"]:
        say(f"The session goes on: `miner show {exchange['next']} --after 2`.", dim=True)


def _call_text(event: dict[str, Any]) -> str:
    outcome = f" ({event['outcome']}) {event['text']}" if event["outcome"] in ("failed", "rejected") else ""
    return clipped(one_line(f"{event['tool']}: {event['command'] or ' '.join(event['paths'])}{outcome}"), LONGEST_CALL)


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
