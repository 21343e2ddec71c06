"""Arguments and options that several commands take."""

import re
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


MEMORY_ID = MemoryId()
memory_argument = click.argument("memory_id", metavar="ID", type=MEMORY_ID)
memories_argument = click.argument("memory_ids", metavar="ID...", type=MEMORY_ID, nargs=-1, required=True)
project_option = click.option("--project", help="A project's name or folder.")
