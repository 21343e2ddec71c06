"""`miner ui`."""

import sys

import click

from miner.api import Miner
from miner.cli.output import say
from miner.web.server import launch


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--open/--no-open", "open_page", default=None, help="Open a browser. Default: only from a terminal.")
def ui(port: int, open_page: bool | None) -> None:
    """Read and curate the memories in a browser, until Ctrl-C.

    It listens on 127.0.0.1 only. The address that it prints holds this launch's token, which the HTTP API takes too.
    """

    with Miner() as miner:
        launched = launch(miner, port)
        say(launched.url)
        say("Press Ctrl-C to stop.", err=True)
        if sys.stdout.isatty() if open_page is None else open_page:
            click.launch(launched.url)
        launched.server.serve_forever()
