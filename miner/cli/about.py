"""`miner about`."""

import click

from miner.cli.exchanges import print_found
from miner.cli.options import project_filter_option, text_argument
from miner.cli.output import json_option, print_json, user_store
from miner.cli.search import LIMIT, print_memories
from miner.memory import serial
from miner.recall.about import about as find_about
from miner.store import outdated, projects


@click.command()
@text_argument("name")
@project_filter_option
@click.option("-n", "--limit", type=LIMIT, default=5, show_default=True, help="The most exchanges to show.")
@json_option
def about(name: str, project: str | None, limit: int, as_json: bool) -> None:
    """Show the memories and the latest past exchanges that concern a file, person or tool.

    A file goes by its path or any end of it, and a folder stands for the files in it.
    """
    if not name.strip():
        raise click.UsageError("give the name of a file, person or tool. `miner entities` lists some.")
    store = user_store()
    found = find_about(store, name, projects.resolve_if_given(store, project), limit)
    memories = [
        serial.as_json(memory) | {"outdated": outdated.warning(outdated.missing_files(store.conn, memory.id))}
        for memory in found.memories
    ]
    exchanges = [each.as_json() for each in found.exchanges]
    if as_json:
        print_json({"name": found.name, "memories": memories, "exchanges": exchanges})
        return
    nothing = "Nothing is known of that name. `miner entities` lists the names, and `miner search` looks by meaning."
    print_memories(memories, "" if exchanges else nothing)
    print_found(exchanges)
