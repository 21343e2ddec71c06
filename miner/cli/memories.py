"""`miner list`, `show` and `entities`: reading the memories."""

import sys
from datetime import datetime, timedelta
from operator import attrgetter
from typing import get_args

import click

from miner.cli.exchanges import print_exchange, show_exchange
from miner.cli.options import MEMORY_ID, Since, project_option
from miner.cli.output import json_option, print_fields, print_json, print_table, say, to_minute, user_store
from miner.memory import serial
from miner.model import EntityKind, Memory, Status, TriggerKind, Withheld
from miner.recall.exchanges import ID as EXCHANGE_ID
from miner.recall.exchanges import as_json as exchange_as_json
from miner.recall.exchanges import get as get_exchange
from miner.store import events, memories, projects

DAY = click.DateTime(["%Y-%m-%d"])
SHOWN_SOURCES = 5
# Each order's field, and whether the greatest comes first.
ORDERS = {
    "confidence": ("confidence", True),
    "newest": ("last_seen", True),
    "oldest": ("first_seen", False),
    "repeated": ("sessions", True),
}
MOMENTS = {
    "session": "at the start of a session",
    "file": "when the agent opens its file",
    "command": "when the agent runs its command",
    "error": "when its error appears",
    "topic": "when a prompt is on its topic",
}


@click.command("list")
@project_option
@click.option("--global", "only_global", is_flag=True, help="Only the memories that apply in every project.")
@click.option("--trigger", type=click.Choice(get_args(TriggerKind)))
@click.option("--entity", help="A person, project, file or tool, as `miner entities` names it.")
@click.option("--since", type=Since(), help="Last seen since this day, or within an age such as 12h, 7d or 2w.")
@click.option("--until", type=DAY, help="First seen on or before this day.")
@click.option("--min-confidence", type=click.FloatRange(0, 1))
@click.option("--unconfirmed", is_flag=True, help="Only those that hooks hold back until `miner confirm`.")
@click.option("--all", "everything", is_flag=True, help="Add superseded and archived memories.")
@click.option("--forgotten", is_flag=True, help="Only the forgotten memories or, with --all, those too.")
@click.option("--order", type=click.Choice(list(ORDERS)), default="confidence", show_default=True)
@click.option("-n", "--limit", type=click.IntRange(1), help="At most this many.")
@json_option
def list_memories(
    project: str | None,
    only_global: bool,
    trigger: str | None,
    entity: str | None,
    since: str | None,
    until: datetime | None,
    min_confidence: float | None,
    unconfirmed: bool,
    everything: bool,
    forgotten: bool,
    order: str,
    limit: int | None,
    as_json: bool,
) -> None:
    """List the memories, most confident first. A project's list includes the global ones."""
    statuses: tuple[Status, ...] = memories.LISTED if everything else ("active",)
    if forgotten:
        statuses = (*memories.LISTED, "forgotten") if everything else ("forgotten",)
    store = user_store()
    found = memories.find(
        store,
        statuses=statuses,
        project_id=projects.resolve_if_given(store, project),
        only_global=only_global,
        trigger=trigger,
        entity=entity,
        since=since,
        until=(until + timedelta(hours=23, minutes=59, seconds=59.9999)).isoformat() if until else None,
        min_confidence=min_confidence,
        detailed=as_json,
    )
    found = [memory for memory in found if not (unconfirmed and memory.confirmed)]
    field, descending = ORDERS[order]
    matching, found = len(found), sorted(found, key=attrgetter(field), reverse=descending)[:limit]
    if as_json:
        print_json(list(map(serial.as_json, found)))
        return
    rows = [(m.id, f"{m.confidence:.2f}", m.trigger or m.origin, m.project or "global", _marked(m)) for m in found]
    empty = "No memory matches. `miner list --all` shows every one."
    if not memories.summaries(store):
        empty = "No memories yet. `miner backfill` mines them, and `miner add` stores your own."
    print_table(["ID", "CONF", "TRIGGER", "PROJECT", "MEMORY"], rows, empty)
    if matching > len(found):
        say(f"And {matching - len(found):,} more. Raise --limit to see them.", err=True, dim=True)
    if forgotten and found:
        say("`miner undo ID` takes a forget back.", err=True, dim=True)
    elif sys.stdout.isatty() and not all(memory.confirmed for memory in found):
        say("Agents are not told the suggestions. `miner review` goes through them.", err=True, dim=True)


@click.command()
@click.argument("id_", metavar="ID")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help=f"Show every source, not only the latest {SHOWN_SOURCES}, or an exchange's tool calls.",
)
@click.option("--after", type=click.IntRange(0, 1000), default=0, help="Add so many of the exchanges that followed.")
@json_option
def show(id_: str, everything: bool, after: int, as_json: bool) -> None:
    """Show a memory with its sources, or a past exchange by its id, such as x:7."""
    if EXCHANGE_ID.fullmatch(id_.strip()):
        store = user_store()
        show_exchange(exchange_as_json(store, get_exchange(store, id_), after), everything, as_json)
        return
    memory_id = MEMORY_ID.convert(id_, None, click.get_current_context())
    store = user_store()
    memory = memories.get(store, memory_id)
    exchanges = [events.exchange(store, source.event_id) for source in memory.sources]
    if as_json:
        data = serial.as_json(memory)
        for source, exchange in zip(data["sources"], exchanges, strict=True):
            source["exchange"] = list(map(serial.event_as_json, exchange))
        print_json(data)
        return
    say(memory.summary, bold=True)
    say("".join(f"  {number}. {step}\n" for number, step in enumerate(memory.steps, 1)))
    print_fields(_fields(memory))
    shown = list(zip(memory.sources, exchanges, strict=True))[0 if everything else -SHOWN_SOURCES :]
    for source, exchange in shown:
        say(f"\n{to_minute(source.timestamp)}  {source.path}:{source.line}", fg="cyan")
        print_exchange(exchange, source.event_id)
    if earlier := len(memory.sources) - len(shown):
        say(f"\nAnd {earlier} earlier. `miner show {memory.id} --all` shows them.", dim=True)


@click.command()
@click.option("--kind", type=click.Choice(get_args(EntityKind)))
@json_option
def entities(kind: str | None, as_json: bool) -> None:
    """List the people, projects, files and tools that current memories name."""
    rows = [(count, e.kind, e.name) for e, count in memories.entity_counts(user_store()) if kind in (None, e.kind)]
    if as_json:
        print_json([{"kind": kind, "name": name, "memories": count} for count, kind, name in rows])
    else:
        print_table(["MEMORIES", "KIND", "NAME"], rows, "No memory names one yet. `miner list` shows the memories.")


def _marked(memory: Memory) -> str:
    marks = {
        memory.status: memory.status != "active",
        "pinned": memory.pinned,
        "suggestion": not memory.confirmed,
        memory.withheld.value: memory.withheld in (Withheld.VOTED_DOWN, Withheld.UNLIKELY),
        "routine": memory.kind == "routine",
    }
    return "".join(f"[{mark}] " for mark, applies in marks.items() if applies) + memory.summary


def _status(memory: Memory) -> str:
    parts = [f"{memory.status} by {memory.superseded_by}" if memory.superseded_by else memory.status]
    return ", ".join([*parts, "pinned"] if memory.pinned else parts)


def _fields(memory: Memory) -> list[tuple[str, object]]:
    votes = f" ({memory.votes:+} in votes)" if memory.votes else ""
    sessions = f", in {memory.sessions} sessions" if memory.sessions > 1 else ""
    fields: list[tuple[str, object]] = [
        ("id", memory.id),
        ("status", _status(memory)),
        ("told", "yes" if memory.told else f"no. {memory.withheld_because}"),
        ("held because", memory.held_because),
        ("recalled", MOMENTS.get(memory.moment or "")),
        ("project", memory.project or "global"),
        ("origin", ", ".join(filter(None, [memory.origin, memory.trigger, "edited" if memory.edited else None]))),
        ("confidence", f"{memory.confidence:.2f}{votes}"),
        ("seen", f"{memory.first_seen[:10]} to {memory.last_seen[:10]}{sessions}"),
        ("key", memory.key),
        ("entities", ", ".join(f"{entity.name} ({entity.kind})" for entity in memory.entities)),
    ]
    return [(name, value) for name, value in fields if value]
