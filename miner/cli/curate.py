"""`miner add`, `edit`, `pin`, `forget`, `vote`, `confirm` and `scope`: the user's word on a memory."""

import click

from miner.cli.memories import memory_argument, project_option
from miner.cli.output import json_option, print_json, say, user_store
from miner.memory import actions, serial
from miner.model import Memory
from miner.store import memories, projects, recalls
from miner.store.connection import transaction
from miner.system.errors import MinerError


@click.command()
@click.argument("text")
@click.option("--project", help="A project's name or folder. Without it, the memory is global.")
@click.option("--key", help="As project:kind:slug. It supersedes earlier memories with the same key.")
@json_option
def add(text: str, project: str | None, key: str | None, as_json: bool) -> None:
    """Store a memory in your own words."""

    store = user_store()
    with transaction(store):
        memory = actions.add(store, text, projects.resolve(store, project, create=True) if project else None, key=key)
    _report(f"Stored for {memory.project or 'every project'}", memory, as_json)
    for retired in memories.find(store, statuses=("superseded",), ids=memories.neighbours(store, memory.id)):
        say(f"It supersedes {retired.id}: {retired.summary}", err=True)


@click.command()
@memory_argument
@click.argument("text", required=False)
@json_option
def edit(memory_id: int, text: str | None, as_json: bool) -> None:
    """Reword a memory, in your editor if TEXT is left out. Mining never changes your words."""

    store = user_store()
    if text is None and (text := click.edit(memories.get(store, memory_id).summary)) is None:
        raise MinerError("the editor saved nothing, so the memory is unchanged.")
    _report("Edited", actions.edit(store, memory_id, text), as_json)


@click.command()
@memory_argument
@click.option("--off", is_flag=True, help="Unpin it.")
@json_option
def pin(memory_id: int, off: bool, as_json: bool) -> None:
    """Keep a memory current for good. Pinning also brings back a forgotten or superseded one."""

    _report("Unpinned" if off else "Pinned", actions.pin(user_store(), memory_id, not off), as_json)


@click.command()
@memory_argument
@json_option
def forget(memory_id: int, as_json: bool) -> None:
    """Hide a memory, and keep it from being mined again. To erase its text, use `miner purge`."""

    _report("Forgot", actions.forget(user_store(), memory_id), as_json)


@click.command()
@memory_argument
@click.argument("direction", type=click.Choice(["up", "down"]))
@click.option(
    "--recall", "recall_id", type=int, help='Vote only on this recall from `miner recalls`: "true, but not here".'
)
@json_option
def vote(memory_id: int, direction: str, recall_id: int | None, as_json: bool) -> None:
    """Move a memory's confidence by 0.05."""

    store = user_store()
    if recall_id is None:
        memory = actions.vote(store, memory_id, direction == "up")
        _report(f"Confidence {memory.confidence:.2f}", memory, as_json)
        return
    memory = memories.get(store, memory_id)
    with transaction(store):
        if (owner := recalls.vote(store, recall_id, direction == "up").memory_id) != memory.id:
            raise MinerError(f"recall {recall_id} is of memory {owner}, not of {memory_id}.")
    _report(f"Voted {direction} on this cue alone", memory, as_json)


@click.command()
@memory_argument
@json_option
def confirm(memory_id: int, as_json: bool) -> None:
    """Let hooks recall what an agent stored, or a destructive fix."""

    _report("Confirmed", actions.confirm(user_store(), memory_id), as_json)


@click.command()
@memory_argument
@project_option
@click.option("--global", "everywhere", is_flag=True, help="Make it apply in every project.")
@json_option
def scope(memory_id: int, project: str | None, everywhere: bool, as_json: bool) -> None:
    """Tie a memory to one project, or make it global."""

    if bool(project) == everywhere:
        raise click.UsageError("give either --project or --global.")
    store = user_store()
    memory = actions.set_scope(store, memory_id, projects.resolve(store, project, create=True) if project else None)
    _report(f"Now for {memory.project or 'every project'}", memory, as_json)


def _report(done: str, memory: Memory, as_json: bool) -> None:
    if as_json:
        print_json(serial.as_json(memory))
    else:
        say(f"{done}: [m:{memory.id}] {memory.summary}")
