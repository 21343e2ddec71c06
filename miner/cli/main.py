"""The `miner` command."""

import importlib
import pkgutil

import click

import miner.cli


@click.group()
@click.version_option(miner.__version__)
def main() -> None:
    """Remember what you had to tell your coding agent twice."""


for found in pkgutil.iter_modules(miner.cli.__path__):
    if found.name != "main":
        for command in getattr(importlib.import_module(f"miner.cli.{found.name}"), "COMMANDS", ()):
            main.add_command(command)
