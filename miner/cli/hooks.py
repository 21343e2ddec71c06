"""`miner hooks`."""

import click

from miner import clients
from miner.admin import install
from miner.cli.output import json_option, print_json, say

agent_option = click.option(
    "--agent", type=click.Choice(clients.NAMES), default=clients.DEFAULT, show_default=True, help="Whose settings."
)


@click.group()
def hooks() -> None:
    """Let an agent recall memories by itself."""


@hooks.command("install")
@agent_option
def install_hooks(agent: str) -> None:
    """Add miner's hooks to the agent's settings, after a backup."""
    say(install.install(clients.named(agent)))


@hooks.command("uninstall")
@agent_option
def uninstall_hooks(agent: str) -> None:
    """Take miner's hooks out, and keep all else."""
    say(install.uninstall(clients.named(agent)))


@hooks.command("status")
@agent_option
@json_option
def show_status(agent: str, as_json: bool) -> None:
    """Show whether the hooks are installed and can run."""
    found = install.status(clients.named(agent))
    if as_json:
        print_json(found)
    elif found["installed"]:
        say(f"Installed in {found['path']}, on {', '.join(found['events'])}.")
        for problem in found["problems"]:
            say(f"Problem: {problem}.", fg="red")
        if found["untrusted"]:
            say(f"Problem: not trusted on {', '.join(found['untrusted'])}. {clients.named(agent).hooks_note}", fg="red")
    elif found["plugin"]:
        say("The hooks come from the plugin.")
    else:
        option = "" if agent == clients.DEFAULT else f" --agent {agent}"
        say(f"Not installed in {found['path']}. Run `miner hooks install{option}`.")
