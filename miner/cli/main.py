"""The `miner` command. Each module beside this one lists its commands in COMMANDS."""

import importlib
import io
import os
import sys
from typing import Any

import click

import miner.cli
from miner.store.faults import EXPECTED, explain
from miner.system.logs import log_to_terminal
from miner.text.normalize import printable
from miner.text.redact import redact


class Miner(click.Group):
    """Turns a failure that the user can act on into one line and exit status 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click ends quietly when `head` has seen enough
            raise
        except EXPECTED as error:
            raise click.ClickException(redact(printable(explain(error)))) from error


@click.group(cls=Miner, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(miner.__version__, prog_name="miner")
def main() -> None:
    """Remember what you had to tell your coding agent twice."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log_to_terminal()


for file in os.listdir(miner.cli.__path__[0]):
    if file.endswith(".py") and file not in ("__init__.py", "main.py"):
        for command in getattr(importlib.import_module(f"miner.cli.{file[:-3]}"), "COMMANDS", ()):
            main.add_command(command)
