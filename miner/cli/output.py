"""What the commands share: the user's store, and printing that is readable in a terminal and plain in a pipe."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from miner.store.connection import Store
from miner.system import locations
from miner.text.normalize import one_line, printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def user_store() -> Store:
    """The user's store, open until the command ends. With --dry-run it is a copy, so that nothing can change."""
    # Imported here, since a search that the daemon answers never opens the store.
    from miner.store.opening import open_even_if_unwritable, open_scratch_copy

    context = click.get_current_context()
    opener = open_scratch_copy if context.params.get("dry_run") else open_even_if_unwritable
    store = opener(locations.database())
    context.call_on_close(store.close)
    return store


def print_json(data: Any) -> None:
    """Print JSON, indented on a terminal. It is ASCII only, so that no stored character can act on the terminal."""
    click.echo(json.dumps(data, indent=2 if sys.stdout.isatty() else None))


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    """Print text that may come from a transcript. `style` is click's, such as bold=True, and shows on a terminal."""
    text = printable(text)
    click.echo(click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text, err=err)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """Print aligned columns on a terminal, and tab-separated cells in a pipe. Without rows, print `empty`."""
    table = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not table:
        if empty:
            say(empty, err=True)
    elif sys.stdout.isatty():
        _draw_table(headers, table)
    else:
        click.echo("\n".join("\t".join(row) for row in table))


def print_fields(fields: Iterable[tuple[str, object]]) -> None:
    """Print a line for each name and value, with the values aligned."""
    pairs = list(fields)
    width = max(len(name) for name, _ in pairs)
    for name, value in pairs:
        say(f"{name:{width}}  {one_line(str(value))}".rstrip())


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return the number with its noun, such as "1 memory" or "1,200 sessions"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def to_minute(moment: str) -> str:
    """Shorten a stored time to the form 2026-03-04 10:12."""
    return moment[:16].replace("T", " ")


def _draw_table(headers: Sequence[str], rows: list[list[str]]) -> None:
    # Imported here, because a command whose output goes into a pipe would pay 40 ms for nothing.
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, emoji=False, highlight=False)
    table = Table(box=None, pad_edge=False, expand=True)
    for header in headers[:-1]:
        table.add_column(header, overflow="fold", max_width=max(len(header), console.width // 4, 10))
    table.add_column(headers[-1], overflow="fold", ratio=1, width=console.width // 3)
    for row in rows:
        table.add_row(*row)
    console.print(table)
