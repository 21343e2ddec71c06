"""`miner run` and `miner service`."""

import click

from miner.admin import service
from miner.cli.output import json_option, print_json, say
from miner.daemon.loop import run_daemon


@click.command()
@click.option("--once", is_flag=True, help="Make one pass and exit.")
def run(once: bool) -> None:
    """Run the daemon in the foreground.

    It mines at start, at each interval and when a transcript changes, and it answers the hooks.
    """
    if once:
        from miner.daemon.worker import work  # the daemon itself stays small by never loading mining

        work()
    else:
        run_daemon(on_ready=lambda: say("Watching your transcripts and answering hooks. Ctrl-C stops.", err=True))


@click.group("service")
def service_group() -> None:
    """Keep the daemon running, with systemd or launchd."""


@service_group.command()
def install() -> None:
    """Start the daemon now and at each login."""

    say(service.install())


@service_group.command()
def uninstall() -> None:
    """Stop the daemon and remove the service. The store stays."""

    say(service.uninstall())


@service_group.command()
@json_option
def status(as_json: bool) -> None:
    """Show whether the service is installed and active."""

    state = service.state()
    if as_json:
        print_json(vars(state))
    elif state.installed:
        say(f"Installed at {state.path}, {'and active' if state.active else 'but not active'}.")
    else:
        say("Not installed. Run `miner service install`.")
