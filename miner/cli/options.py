"""Arguments and options that several commands take."""

import re
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import Any

import click

from miner.system import clock
from miner.text.decoding import decoded

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
# For a command that takes a text, which may hold words such as --force, or the h of `ls -lh`.
TAKES_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


class MemoryId(click.ParamType[int]):
    """A memory's id in any form in which miner prints it: 7, m:7, [m:7] or #7."""

    name = "id"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if not (found := re.fullmatch(r"\[?(?:m:|#)?([0-9]{1,99})\]?,?", str(value).strip(), re.IGNORECASE)):
            self.fail(
                f"{value!r} is not a memory's id, such as 7, m:7 or '#7'. `miner list` shows the ids.", param, ctx
            )
        return int(found[1])


class Since(click.ParamType[str]):
    """A day, or a length of time before now. The value is a time as the store writes it."""

    name = "day|age"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            if age := re.fullmatch(r"([0-9]{1,4}) ?([hdw])", value.strip().lower()):
                return (datetime.fromisoformat(clock.now()) - int(age[1]) * UNITS[age[2]]).strftime("%Y-%m-%dT%H:%M:%S")
            return datetime.strptime(value, "%Y-%m-%d").date().isoformat()
        except ValueError:
            self.fail(f"{value!r} is neither a day, such as 2026-03-04, nor an age, such as 12h, 7d or 2w.", param, ctx)


def text_argument(name: str = "text", metavar: str | None = None) -> Decorator:
    """A text that needs no quotes: the remaining words are joined, and a lone `-` reads stdin."""
    return click.argument(name, nargs=-1, required=True, metavar=metavar, callback=_joined)


def memory_text_argument(required: bool) -> Decorator:
    """Like `text_argument`, for a text that is stored, so a wrong option must not slip into it. None if left out."""
    return click.argument("text", nargs=-1, required=required, callback=_joined_strictly)


def _joined_strictly(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> str | None:
    is_quoted = any(" " in word for word in words)
    for word in words if is_quoted else words[:1]:
        if re.fullmatch(r"--?[a-z]\S*", word) and word != "-h" and not ctx.resilient_parsing:
            ctx.fail(f"No such option: {word}. If it belongs to the text, put quotes around the whole text.")
    return _joined(ctx, param, words) if words else None


def _joined(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> str:
    if words[-1:] == ("-h",) and (len(words) == 1 or " " in words[0]) and not ctx.resilient_parsing:
        click.echo(ctx.get_help())
        ctx.exit()
    if words == ("-",) and not ctx.resilient_parsing:
        return decoded(sys.stdin.buffer.read(), "replace").strip()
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
project_filter_option = click.option(
    "--project", help="Only this project (a name or a folder) and the global memories."
)
