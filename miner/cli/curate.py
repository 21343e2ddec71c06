"""`miner add`, `edit`, `pin`, `forget`, `vote`, `confirm` and `scope`: changing memories."""

import os
from collections.abc import Callable
from functools import partial

import click

from miner.cli.options import TAKES_TEXT, memories_argument, memory_argument, memory_text_argument, project_option
from miner.cli.output import json_option, print_json, say, user_store
from miner.memory import actions, serial
from miner.memory.record import together
from miner.model import Memory
from miner.store import memories, projects
from miner.store.connection import Store, transaction
from miner.system.errors import MinerError
from miner.system.repository import repository_of


@click.command(context_settings=TAKES_TEXT)
@memory_text_argument(required=True)
@click.option("--project", help="A project's name or folder. Without it, the memory is global.")
@click.option("--key", help="As project:kind:slug. It supersedes earlier memories with the same key.")
@json_option
def add(text: str, project: str | None, key: str | None, as_json: bool) -> None:
    """Store a memory in your own words. TEXT needs no quotes, and `-` reads it from stdin."""
    store = user_store()
    with transaction(store):
        memory = actions.add(store, text, projects.resolve_if_given(store, project, create=True), key=key)
    _report(f"Stored for {memory.project or 'every project'}", memory, as_json)
    if not project and repository_of(os.getcwd()).kind == "git":
        advice = f"To keep it to this repository: `miner scope {memory.id} --project .`"
        say(f"It is global. {advice}\nNext time, `miner add --project .` does so at once.", err=True)
    for retired in memories.find(store, statuses=("superseded",), ids=memories.neighbours(store, memory.id)):
        say(f"It supersedes {retired.id}: {retired.summary}", err=True)


@click.command(context_settings=TAKES_TEXT)
@memory_argument
@memory_text_argument(required=False)
@json_option
def edit(memory_id: int, text: str | None, as_json: bool) -> None:
    """Reword a memory, in your editor if TEXT is left out. Mining never changes your words.

    TEXT needs no quotes, and `-` reads it from stdin.
    """
    store = user_store()
    if text is None and (text := click.edit(memories.get(store, memory_id).summary)) is None:
        raise MinerError(
            "the editor saved nothing, so the memory is unchanged. You can also give the text after the id."
        )
    _report("Edited", actions.edit(store, memory_id, text), as_json)


@click.command()
@memories_argument
@click.option("--off", is_flag=True, help="Unpin it.")
@json_option
def pin(memory_ids: tuple[int, ...], off: bool, as_json: bool) -> None:
    """Keep memories current for good. Pinning also brings back a forgotten or superseded one."""
    _act_on_each("Unpinned" if off else "Pinned", partial(actions.pin, pinned=not off), memory_ids, as_json)


@click.command()
@memories_argument
@json_option
def forget(memory_ids: tuple[int, ...], as_json: bool) -> None:
    """Hide memories, and keep them from being mined again.

    `miner undo ID` brings one back. To erase its text, use `miner purge`.
    """
    _act_on_each("Forgot", actions.forget, memory_ids, as_json)
    if not as_json:
        say("`miner undo` takes that back.", err=True, dim=True)


@click.command()
@memory_argument
@click.argument("direction", type=click.Choice(["up", "down"]))
@click.option(
    "--recall", "recall_id", type=int, help='Vote only on this recall from `miner recalls`: "true, but not here".'
)
@json_option
def vote(memory_id: int, direction: str, recall_id: int | None, as_json: bool) -> None:
    """Move a memory's confidence by 0.05. Hooks hold back one that you voted down more often than up."""
    store = user_store()
    if recall_id is None:
        memory = actions.vote(store, memory_id, direction == "up")
        _report(f"Confidence {memory.confidence:.2f}", memory, as_json)
        return
    memory = memories.get(store, memory_id)
    with transaction(store):
        if (owner := actions.vote_on_recall(store, recall_id, direction == "up").memory_id) != memory.id:
            raise MinerError(
                f"recall {recall_id} is of memory {owner}, not of {memory_id}. `miner recalls` lists both ids."
            )
    _report(f"Voted {direction} on this recall alone", memory, as_json)


@click.command()
@memories_argument
@json_option
def confirm(memory_ids: tuple[int, ...], as_json: bool) -> None:
    """Keep memories, so that agents are told them: suggestions, and those that were voted down, retired or faded."""
    _act_on_each("Confirmed", actions.confirm, memory_ids, as_json)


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
    memory = actions.set_scope(store, memory_id, projects.resolve_if_given(store, project, create=True))
    _report(f"Now for {memory.project or 'every project'}", memory, as_json)


def _act_on_each(done: str, action: Callable[[Store, int], Memory], memory_ids: tuple[int, ...], as_json: bool) -> None:
    """Change all of the memories or, if one id is wrong, none. Several ids give a JSON array."""
    store = user_store()
    with together(store):
        changed = [action(store, memory_id) for memory_id in dict.fromkeys(memory_ids)]
    if as_json and len(memory_ids) > 1:
        print_json(list(map(serial.as_json, changed)))
        return
    for memory in changed:
        _report(done, memory, as_json)


def _report(done: str, memory: Memory, as_json: bool) -> None:
    if as_json:
        print_json(serial.as_json(memory))
    else:
        say(f"{done}: [m:{memory.id}] {memory.summary}")
