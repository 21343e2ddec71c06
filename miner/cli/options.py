"""Arguments and options that several commands take."""

import re
import sys
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

import click


class MemoryId(click.ParamType[int]):
    """A memory's id in any form in which miner prints it: 7, m:7, [m:7] or #7."""

    name = "id"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if not (found := re.fullmatch(r"\[?(?:m:|#)?([0-9]{1,99})\]?,?", str(value).strip(), re.IGNORECASE)):
            self.fail(
                f"{value!r} is not a memory's id, such as 7, m:7 or '#7'. `miner list` shows the ids.", param, ctx
            )
        return int(found[1])


def text_argument(name: str = "text") -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A text that needs no quotes: the remaining words are joined, and a lone `-` reads stdin."""
    return click.argument(name, nargs=-1, required=True, callback=_joined)


def _joined(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> str:
    if words == ("-",) and not ctx.resilient_parsing:
        return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace").strip()
    # A text may hold a word such as --force, but one that is nearly an option of this command is a typing mistake.
    options = [name for each in ctx.command.params for name in each.opts if name.startswith("--")]
    for word in words if len(words) > 1 else ():
        if word.startswith("--") and word not in options and (close := get_close_matches(word, options, cutoff=0.85)):
            raise click.NoSuchOption(word, possibilities=close, ctx=ctx)
    return " ".join(words)


MEMORY_ID = MemoryId()
memory_argument = click.argument("memory_id", metavar="ID", type=MEMORY_ID)
memories_argument = click.argument("memory_ids", metavar="ID...", type=MEMORY_ID, nargs=-1, required=True)
project_option = click.option("--project", help="A project's name or folder.")
