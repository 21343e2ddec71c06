"""`miner project`."""

import click

from miner.admin.merge import merge_projects
from miner.cli.output import json_option, print_json, print_table, say, user_store
from miner.config.settings import load_config
from miner.store import projects


@click.group()
def project() -> None:
    """List, merge and rename projects."""


@project.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List the projects and the folders that they were seen in."""

    found = projects.every(user_store())
    if as_json:
        print_json([vars(project) for project in found])
    else:
        rows = [(p.name, p.sessions, p.memories, ", ".join(p.folders)) for p in found]
        print_table(["PROJECT", "SESSIONS", "MEMORIES", "FOLDERS"], rows, "No projects yet. Run `miner backfill`.")


@project.command()
@click.argument("source")
@click.argument("target")
def merge(source: str, target: str) -> None:
    """Make SOURCE a part of TARGET, as after a rename that git does not show.

    Each is a project's name or folder.
    """

    store = user_store()
    ids = [projects.resolve(store, name) for name in (source, target)]
    names = [projects.name_of(store, project_id) for project_id in ids]
    merge_projects(store, load_config(), *ids)
    say(f"Merged {names[0]} into {names[1]}.")


@project.command()
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Give a project another name."""

    store = user_store()
    projects.rename(store, projects.resolve(store, old), new)
    say(f"Renamed {old} to {new}.")
