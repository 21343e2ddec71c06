"""`miner setup` and `uninstall`."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import get_args

import click
import msgspec

from miner import clients
from miner.admin import erase, install, mcp_registration, service
from miner.cli.backfill import run_backfill
from miner.cli.brief import show_brief
from miner.cli.consent import choose_scribe
from miner.cli.output import counted, say, user_store
from miner.cli.review import run_review
from miner.clients import accounts
from miner.config.editing import with_backend
from miner.config.settings import Scribe, ScribeBackend, load_config
from miner.memory.review import queue
from miner.system import locations
from miner.system.errors import MinerError
from miner.transcripts import discovery

Step = tuple[str, Callable[[], str]]

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


@click.command()
@yes_option
@click.option("--service/--no-service", "with_service", default=True, help="Run the daemon in the background.")
@click.option(
    "--scribe",
    type=click.Choice(get_args(ScribeBackend)),
    help="Who writes the memories. Default: ask, or with --yes, no change.",
)
def setup(yes: bool, with_service: bool, scribe: str | None) -> None:
    """Mine your transcripts, keep mining in the background, and add the hooks and the MCP server."""
    config = load_config()
    agents = [client for client in clients.every() if install.is_wanted(client, config)]
    # These calls raise for settings that cannot be used, before anything has changed.
    for client in agents:
        install.status(client)
    if scribe:
        with_backend(scribe)

    def backfill() -> str:
        run_backfill(user_store(), msgspec.structs.replace(config, scribe=Scribe()))  # offline, so that setup is quick
        return ""

    folders = ", ".join(filter(os.path.exists, discovery.configured(config.sources))) or "your agents' folders"
    download = "" if config.embedding.backend == "none" else " (downloads an embedding model once)"
    steps: list[Step] = [(f"Mine the transcripts in {folders} into {locations.database()}{download}", backfill)]
    if scribe:
        choice = f"Use the {scribe} scribe"
    else:
        choice = "Leave the scribe as it is" if yes else "Ask before any language model is used"
    steps.append((choice, lambda: choose_scribe(user_store(), scribe, may_ask=not yes)))
    if with_service:
        steps.append((f"Install and start a background service, {service.state().path}", service.install))
    for client in agents:
        steps.append(
            (f"Add hooks to {client.title}'s {client.hooks_path}, after a backup", partial(install.install, client))
        )
        if not client.has_plugin():
            plan = f"Let {client.title} search the memories, by adding an MCP server to {client.mcp_path}"
            steps.append((plan, partial(mcp_registration.register, client)))
    _carry_out(steps, yes)
    if not yes and sys.stdin.isatty():
        _offer_review()
    show_brief(user_store())
    say("\nminer is set up. Try `miner report` or `miner ui`.", bold=True)


@click.command()
@yes_option
@click.option("--delete-data", is_flag=True, help="Also delete the memories, conversations, backups, logs and config.")
def uninstall(yes: bool, delete_data: bool) -> None:
    """Remove the hooks, the MCP server and the service. The data stays, unless you say otherwise."""
    steps: list[Step] = []
    agents = accounts.in_use()
    for client in agents:
        if accounts.mentions_hook(client):
            steps.append((f"Remove miner's hooks from {client.hooks_path}", partial(install.uninstall, client)))
        if mcp_registration.is_registered(client):
            steps.append(
                (f"Remove miner's MCP server from {client.mcp_path}", partial(mcp_registration.unregister, client))
            )
    if (state := service.state()).installed:
        steps.append((f"Stop and remove the background service, {state.path}", service.uninstall))
    if delete_data:
        steps.append((f"Delete, for good, miner's data in {locations.home()}, its logs and its config", erase.erase))
    if steps:
        _carry_out(steps, yes)
    else:
        say("Neither hooks nor a service are installed.")
    if not delete_data:
        say(f"Your memories stay in {locations.home()}. `miner uninstall --delete-data` deletes them.")
    if any(client.has_plugin() for client in agents):
        say("The plugin is still on, and goes on mining. `claude plugin uninstall miner` removes it.")


def _offer_review() -> None:
    store = user_store()
    if waiting := len(queue(store)):
        question = f"\nReview {counted(waiting, 'item')} now? It takes one key each, and q stops."
        if click.confirm(question, default=True):
            run_review(store)


def _carry_out(steps: list[Step], yes: bool) -> None:
    """Say what will change, ask, and do it. A step that fails does not hold up the others."""
    say("This will:", bold=True)
    for number, (plan, _) in enumerate(steps, 1):
        say(f"  {number}. {plan}.")
    try:
        if not yes:
            click.confirm("Go on?", abort=True)
    except click.Abort:
        raise MinerError("nothing was changed. In a script, pass --yes.") from None
    failures = []
    for number, (_, act) in enumerate(steps, 1):
        say()
        try:
            if done := act():
                say(done)
        except MinerError as error:
            if isinstance(error.__context__, KeyboardInterrupt):
                raise
            failures.append(f"step {number} failed: {error}")
    if failures:
        raise MinerError("\n".join(failures) + "\nThe other steps are done.")
