"""`miner acts` and `undo`."""

import click

from miner.cli.options import MEMORY_ID
from miner.cli.output import json_option, print_json, print_table, say, to_minute, user_store
from miner.memory import record
from miner.memory.serial import act_as_json
from miner.store import acts, memories
from miner.system.errors import MinerError


@click.command("acts")
@click.argument("memory_id", metavar="[ID]", type=MEMORY_ID, required=False)
@click.option("-n", "--limit", type=click.IntRange(1), default=50, show_default=True)
@json_option
def list_acts(memory_id: int | None, limit: int, as_json: bool) -> None:
    """List what you did, newest first. With an ID, list all acts on that memory, agents' votes too."""
    store = user_store()
    found = acts.by_user(store) if memory_id is None else acts.of_memory(store, memories.get(store, memory_id).id)
    entries = [act_as_json(store, act) for act in found[::-1][:limit]]
    if as_json:
        print_json(entries)
        return
    rows = []
    for entry in entries:
        what = f"{entry['description']}: [m:{entry['memory_id']}] {entry['summary']}"
        when, project = to_minute(entry["at"]), entry["project"] or "global"
        rows.append((entry["id"], when, project, f"(undone) {what}" if entry["undone_at"] else what))
    print_table(["ACT", "WHEN (UTC)", "PROJECT", "WHAT"], rows, "You have changed nothing yet. Try `miner review`.")


@click.command()
@click.argument("memory_id", metavar="[ID]", type=MEMORY_ID, required=False)
@click.option("--act", "act_id", type=click.IntRange(1), help="Undo this act from `miner acts` instead.")
@json_option
def undo(memory_id: int | None, act_id: int | None, as_json: bool) -> None:
    """Take back the last thing that you did, or the last thing that you did to memory ID."""
    store = user_store()
    if memory_id is not None:
        if act_id:
            raise click.UsageError("give either an ID or --act.")
        if not (latest := acts.latest(store, memories.get(store, memory_id).id)):
            raise MinerError(f"there is nothing to undo on memory {memory_id}. `miner acts` lists what you did.")
        act_id = latest.id
    entries = [act_as_json(store, act) for act in record.undo(store, act_id)]
    if as_json:
        print_json(entries)
        return
    for entry in entries:
        say(f'Undid "{entry["description"]}": [m:{entry["memory_id"]}] {entry["summary"]}')
