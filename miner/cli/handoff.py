"""`miner handoff`."""

import os

import click

from miner import clients
from miner.api import Miner
from miner.cli.output import json_option, print_json, say


@click.command()
@click.argument("session", required=False, default="")
@click.option("--project", help="A project's name or folder. Default: this folder's.")
@json_option
def handoff(session: str, project: str | None, as_json: bool) -> None:
    """Print where this project's latest session stopped, so that another agent can take over.

    SESSION names another one, by the start of its id. The text has at most 2,000 characters, and needs no model.
    """
    own_ids = (os.environ.get(client.session_variable) for client in clients.every())
    with Miner() as miner:
        found = miner.handoff(session, project or (None if session else "."), next(filter(None, own_ids), None))
    if as_json:
        print_json(found)
    else:
        say(found["text"])
