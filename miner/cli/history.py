"""`miner history` and `revert`."""

import click

from miner.cli.options import memory_argument
from miner.cli.output import json_option, print_json, print_table, say, to_minute, user_store
from miner.memory import history as past
from miner.memory import serial
from miner.memory.history import Wording


@click.command()
@memory_argument
@json_option
def history(memory_id: int, as_json: bool) -> None:
    """Show each wording of a memory and who wrote it, with what it replaced or absorbed and what took its place."""
    store = user_store()
    chain = past.chain(store, memory_id)
    if as_json:
        print_json([serial.as_json(m) | {"wordings": [w.as_json() for w in past.wordings(store, m.id)]} for m in chain])
        return
    rows = [_row(memory.id, wording) for memory in chain for wording in past.wordings(store, memory.id)]
    print_table(["ID", "N", "WHEN (UTC)", "BY", "WORDING"], rows)
    for memory in chain:
        if memory.status != "active":
            other = f" by m:{memory.superseded_by}" if memory.superseded_by else ""
            say(f"m:{memory.id} is {memory.status}{other}.", err=True)
    if len(rows) > 1:
        say(
            f"`miner revert {memory_id}` takes back the latest change, and `--to N` picks a wording.",
            err=True,
            dim=True,
        )


@click.command()
@memory_argument
@click.option("--to", "number", type=click.IntRange(1), help="Go to the wording with this N in `miner history`.")
@json_option
def revert(memory_id: int, number: int | None, as_json: bool) -> None:
    """Take back the latest change that a scribe made to a memory, and bring back what it merged or retired.

    From then on, no scribe changes the memory. `miner undo` takes the revert back.
    """
    changed = past.revert(user_store(), memory_id, number)
    if as_json:
        print_json(list(map(serial.as_json, changed)))
        return
    for memory in changed:
        say(f"{'Dropped' if memory.status == 'forgotten' else 'Back'}: [m:{memory.id}] {memory.summary}")
        if not memory.told and memory.status != "forgotten":
            say(f"Agents are not told it. {memory.withheld_because}", err=True)


def _row(memory_id: int, wording: Wording) -> tuple[object, ...]:
    change = f"{wording.change}, current" if wording.current else wording.change
    text = " ".join([wording.text, *(f"{number}. {step}" for number, step in enumerate(wording.steps, 1))])
    return memory_id, wording.number, to_minute(wording.at), past.AUTHORS[wording.author], f"({change}) {text}"
