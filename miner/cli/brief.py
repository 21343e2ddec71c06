"""`miner brief` and `skill`: what an agent is told."""

import os
from pathlib import Path
from typing import Any

import click

from miner import clients
from miner.cli.options import memory_argument, project_option
from miner.cli.output import counted, json_option, print_json, say, user_store
from miner.recall import preview
from miner.store import memories, projects
from miner.store.connection import Store
from miner.store.folders import project_of
from miner.system import locations
from miner.system.repository import repository_of
from miner.transfer import skills

agent_option = click.option("--agent", type=click.Choice(clients.NAMES), default=clients.DEFAULT, show_default=True)


@click.command()
@project_option
@agent_option
@json_option
def brief(project: str | None, agent: str, as_json: bool) -> None:
    """Print exactly what a new session in this project hears, and why any confirmed memory is left out."""
    store = user_store()
    folder = locations.absolute(project or ".")
    is_folder = (
        not project
        or project.startswith(("/", "~", "."))
        or (os.path.isdir(folder) and project not in memories.project_names(store, project))
    )
    if is_folder:
        found = preview.brief(store, project_of(store.conn, folder), folder, agent)
    else:
        found = preview.brief(store, projects.resolve(store, project or ""), agent=agent)
    if as_json:
        print_json(found)
    else:
        _print(found)


def show_brief(store: Store, project_id: int | None = None) -> None:
    """End a command with the brief of this project, or of the nearest one."""
    say()
    _print(preview.brief(store, project_id) if project_id else preview.nearest(store, os.getcwd()))


def _print(found: dict[str, Any]) -> None:
    where = f"in {found['project']}" if found["project"] else "here, outside any known project,"
    if found["text"]:
        say(f"A new session {where} hears this ({len(found['text']):,} characters):", err=True, bold=True)
        say(found["text"])
    else:
        say(f"A new session {where} is told nothing yet. `miner review` and `miner add` change that.", err=True)
    if found["left_out"]:
        say("\nLeft out:", bold=True)
    for memory in found["left_out"]:
        say(f"[m:{memory['id']}] {memory['summary']}")
        say(f"    {memory['reason']}", dim=True)
    if found["text"] and found["suggestions"]:
        say(
            f"\nNot told: {counted(found['suggestions'], 'suggestion')}. `miner review` goes through them.",
            err=True,
            dim=True,
        )


@click.command()
@memory_argument
@agent_option
@click.option("--name", help="What you type to start it. Default: a few of its words.")
@click.option("--here", is_flag=True, help="Write it into this repository, and not into your home.")
def skill(memory_id: int, agent: str, name: str | None, here: bool) -> None:
    """Write a routine as a skill that only you can start."""
    client = clients.named(agent)
    root = Path(repository_of(os.getcwd()).worktree or os.getcwd()) if here else None
    path = skills.write(memories.get(user_store(), memory_id), client, name, root)
    say(f"Wrote {path}. In {client.title}, type {client.skill_sign}{path.parent.name} to start it.")
