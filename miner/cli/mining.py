"""`miner triggers`, `why` and `remine`: what mining found, and why."""

import re
import shlex
from dataclasses import asdict
from typing import get_args

import click

from miner.cli.exchanges import print_exchange
from miner.cli.options import TAKES_TEXT, project_option, text_argument
from miner.cli.output import counted, json_option, print_fields, print_json, print_table, say, user_store
from miner.config.settings import load_config
from miner.memory import serial
from miner.mining import stages
from miner.model import Memory, Status, TriggerKind
from miner.store import events, findings, memories, projects
from miner.store.connection import Store
from miner.store.locks import mining_lock
from miner.system import locations
from miner.system.errors import MinerError
from miner.text.normalize import clipped, one_line, printable


@click.command()
@click.option("--kind", type=click.Choice(get_args(TriggerKind)))
@project_option
@json_option
def triggers(kind: str | None, project: str | None, as_json: bool) -> None:
    """List the moments of surprise, oldest first. `miner why ID` says what became of one."""
    store = user_store()
    found = findings.triggers(store, kind=kind, project_id=projects.resolve_if_given(store, project))
    if as_json:
        print_json(found)
        return
    rows = [
        (t["id"], t["timestamp"][:10], t["kind"], f"{clipped(one_line(t['text']), 90)} ({t['reason']})") for t in found
    ]
    print_table(
        ["ID", "DAY", "KIND", "WHAT (WHY)"], rows, "No trigger matches. `miner backfill` reads new transcripts."
    )


@click.command(context_settings=TAKES_TEXT)
@text_argument(metavar="ID|PATH:LINE|PHRASE")
@json_option
def why(text: str, as_json: bool) -> None:
    """Say why something became a memory, or why it did not.

    Give a phrase that you remember saying, an ID from `miner triggers`, or a transcript and its line.
    `-` reads it from stdin.
    """
    store = user_store()
    event_id = _event(store, text)
    found, verdicts = findings.triggers(store, event_id=event_id), findings.verdicts(store, event_id)
    cited = memories.find(store, statuses=get_args(Status), ids=memories.citing(store, [event_id]))
    citing = [memory for memory in cited if memory.status in memories.LISTED]
    if not citing and any(memory.status == "forgotten" for memory in cited):
        verdicts = [each | {"verdict": "SKIP", "tier": "gate", "reason": "you forgot this lesson"} for each in verdicts]
    decisive = max(verdicts, key=lambda verdict: verdict["verdict"])
    if as_json:
        kept = list(map(serial.as_json, citing))
        print_json({"id": event_id} | decisive | {"triggers": found, "verdicts": verdicts, "memories": kept})
        return
    say("{}:{}".format(*events.location(store, event_id)), fg="cyan")
    print_exchange(events.exchange(store, event_id, 1, 2), event_id)
    say()
    print_fields(
        [
            *((trigger["kind"], f"{trigger['reason']} ({trigger['score']:.2f})") for trigger in found),
            *((verdict["verdict"], f"{verdict['reason']} [{verdict['tier']}]") for verdict in verdicts),
            *((f"memory {memory.id}", memory.summary) for memory in citing),
        ]
    )
    say(f"\n{_how_to_keep(store, event_id, citing or cited)}")


@click.command()
@json_option
def remine(as_json: bool) -> None:
    """Apply today's offline method to the stored conversations. Ids, votes and edits stay."""

    store = user_store()
    with mining_lock(store.path):
        tally = stages.remine(store, load_config())
    if as_json:
        print_json(asdict(tally))
    else:
        new = counted(tally.new, "new memory", "new memories")
        say(f"Mined {counted(tally.sessions, 'session')} again: {new}, {tally.updated:,} updated. See `miner list`.")


def _how_to_keep(store: Store, event_id: int, citing: list[Memory]) -> str:
    if stated := [memory.id for memory in citing if memory.told]:
        return f"Agents are told this. `miner edit {stated[0]}` rewords it, and `miner forget {stated[0]}` drops it."
    if closest := min(citing, key=lambda memory: memory.status != "active", default=None):
        return f"Agents are not told this. {closest.withheld_because}"
    project = projects.name_of(store, findings.project_of_event(store, event_id))
    return f"To keep it, put it in your own words: miner add --project {shlex.quote(project)} TEXT"


def _event(store: Store, name: str) -> int:
    """Return the id of the mined prompt or failure that `name` gives by its id, its line or a phrase."""
    if not (parts := re.fullmatch(r"(?:(.*[/.].*):)?([0-9]{1,18})", name, re.S)):
        for hit in events.search(store, printable(name), limit=200):
            if findings.verdicts(store, hit.event.id):
                return hit.event.id
        raise MinerError("no stored prompt or failure has those words. `miner backfill` reads new transcripts.")
    path, number = parts[1], int(parts[2])
    for event_id in findings.events_at(store, locations.absolute(path), number) if path else [number]:
        if findings.verdicts(store, event_id):
            return event_id
    raise MinerError(f"{name} is no mined prompt or failure. `miner triggers` lists the IDs.")
