"""What the commands share: the user's store, and printing that is readable in a terminal and plain in a pipe."""

import json
import os
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import click

from miner.store.connection import Store
from miner.store.opening import open_store
from miner.system import locations
from miner.text.normalize import one_line, printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def user_store() -> Store:
    """The user's store, open until the command ends."""
    store = open_store(locations.database())
    click.get_current_context().call_on_close(store.close)
    return store


def print_json(data: Any) -> None:
    """ASCII only, so that no stored character can act on a terminal. Indented for a person, compact for a program."""
    click.echo(json.dumps(data, indent=2 if sys.stdout.isatty() else None))


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    """Print text that may come from a transcript. `style` is click's, such as bold=True, and shows on a terminal."""
    text = printable(text)
    click.echo(click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text, err=err)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """On a terminal, columns of which the last wraps. In a pipe, a line of tab-separated cells for each row."""
    table = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not table:
        if empty:
            say(empty, err=True)
    elif sys.stdout.isatty():
        widths = [max(map(_width, column)) for column in zip(headers, *table, strict=True)][:-1]
        say(_aligned(headers, widths), bold=True)
        for row in table:
            say(_aligned(row, widths))
    else:
        click.echo("\n".join("\t".join(row) for row in table))


def print_fields(fields: Iterable[tuple[str, object]]) -> None:
    """A line for each name and value, with the values aligned."""
    pairs = list(fields)
    width = max(len(name) for name, _ in pairs)
    for name, value in pairs:
        say(f"{name:{width}}  {one_line(str(value))}".rstrip())


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 memory" or "1,200 sessions"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _aligned(row: Sequence[str], widths: list[int]) -> str:
    import textwrap

    start = "".join(cell + " " * (width - _width(cell) + 2) for cell, width in zip(row, widths, strict=False))
    indent = _width(start)
    room = max(30, shutil.get_terminal_size().columns - indent)
    # textwrap counts characters, and a wide one takes two columns.
    room = room * len(row[-1]) // _width(row[-1]) if row[-1] else room
    return (start + f"\n{' ' * indent}".join(textwrap.wrap(row[-1], room, break_on_hyphens=False))).rstrip()


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
