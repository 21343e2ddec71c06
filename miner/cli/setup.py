"""`miner setup` and `uninstall`."""

import os
import shlex
import sys
from collections.abc import Callable

import click

from miner.admin import erase, install, service
from miner.cli.backfill import run_backfill
from miner.cli.output import counted, say, user_store
from miner.cli.review import run_review
from miner.config.settings import load_config
from miner.memory.review import queue
from miner.recall.preview import session_start
from miner.system import locations
from miner.system.errors import MinerError
from miner.transcripts import discovery

Step = tuple[str, Callable[[], str]]

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


@click.command()
@yes_option
@click.option("--service/--no-service", "with_service", default=True, help="Run the daemon in the background.")
def setup(yes: bool, with_service: bool) -> None:
    """Mine your transcripts, keep mining in the background, and add the hooks."""

    config = load_config()
    agents = ["claude", *(["codex"] if config.sources.codex and os.path.isdir(locations.codex_dir()) else [])]
    for agent in agents:
        install.status(agent)  # refuses settings that cannot be parsed before anything has changed

    def backfill() -> str:
        run_backfill(user_store(), config)
        return ""

    def hooks(agent: str) -> Step:
        plan = f"Add hooks to {install.AGENT_NAMES[agent]}'s {install.settings_path(agent)}, after a backup"
        return plan, lambda: install.install(agent)

    folders = ", ".join(filter(os.path.exists, discovery.configured(config.sources))) or "your agents' folders"
    download = "" if config.embedding.backend == "none" else " (downloads an embedding model once)"
    steps: list[Step] = [(f"Mine the transcripts in {folders} into {locations.database()}{download}", backfill)]
    if with_service:
        steps.append((f"Install and start a background service, {service.state().path}", service.install))
    _carry_out([*steps, *map(hooks, agents)], yes)
    _offer_review(ask=not yes and sys.stdin.isatty())
    _show_session_start()
    say("\nminer is set up. Try `miner report` or `miner ui`. To let an agent search the memories too:", bold=True)
    program = shlex.quote(install.executable("miner"))
    for agent in agents:
        say(f"  {agent} mcp add {'--scope user ' * (agent == 'claude')}miner -- {program} mcp")


@click.command()
@yes_option
@click.option("--delete-data", is_flag=True, help="Also delete the memories, conversations, backups, logs and config.")
def uninstall(yes: bool, delete_data: bool) -> None:
    """Remove the hooks and the service. The data stays, unless you say otherwise."""

    def hooks(agent: str) -> Step:
        return f"Remove miner's hooks from {install.settings_path(agent)}", lambda: install.uninstall(agent)

    steps = list(map(hooks, install.installed_for()))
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
    say("If you added the MCP server, `claude mcp remove miner` or `codex mcp remove miner` removes it.")


def _offer_review(ask: bool) -> None:
    store = user_store()
    if waiting := len(queue(store)):
        say(f"\n{counted(waiting, 'item')} to review. No agent is told a suggestion until you keep it.", bold=True)
        if ask and click.confirm("Review them now? It takes one key each, and q stops.", default=True):
            run_review(store)
        else:
            say("`miner review` goes through them, one key each.")


def _show_session_start() -> None:
    if preview := session_start(user_store(), os.getcwd()):
        say(f"\nA new session in {preview[0]} will be told this, less what its instruction files say:", bold=True)
        say(preview[1])
    else:
        say("\nNo memory is confirmed yet, so sessions are told nothing. `miner review` and `miner add` change that.")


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
