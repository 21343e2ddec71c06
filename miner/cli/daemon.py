"""`miner run` and `miner service`."""

import click

from miner.cli.output import json_option, print_json, say


@click.command()
@click.option("--once", is_flag=True, help="Make one pass and exit.")
def run(once: bool) -> None:
    """Run the daemon in the foreground.

    It mines at start, at each interval and when a transcript changes, and it answers the hooks.
    """
    if once:
        from miner.daemon.worker import work

        work()
    else:
        from miner.daemon.loop import run_daemon

        run_daemon(on_ready=lambda: say("Watching your transcripts and answering hooks. Ctrl-C stops.", err=True))


@click.group("service")
def service_group() -> None:
    """Keep the daemon running, with systemd or launchd."""


@service_group.command()
def install() -> None:
    """Start the daemon now and at each login."""
    from miner.admin import service

    say(service.install())


@service_group.command()
def uninstall() -> None:
    """Stop the daemon and remove the service. The store stays."""
    from miner.admin import service

    say(service.uninstall())


@service_group.command()
@json_option
def status(as_json: bool) -> None:
    """Show whether the service is installed and active."""
    from miner.admin import service

    state = service.state()
    if as_json:
        print_json(vars(state))
    elif state.installed:
        say(f"Installed at {state.path}, {'and active' if state.active else 'but not active'}.")
    else:
        say("Not installed. Run `miner service install`.")


COMMANDS = [run, service_group]
