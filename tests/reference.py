"""Prints docs/cli.md from the commands' own help."""

import click

from miner.cli.main import main


def sections(command, name, parent=None):
    settings = command.context_settings | {"terminal_width": 100, "max_content_width": 100}
    context = click.Context(command, info_name=name, parent=parent, **settings)
    context.meta["all commands"] = True
    yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            if not (found := command.get_command(context, child)).hidden:
                yield from sections(found, child, context)


def reference():
    opening = "# Commands\n\nGenerated from `--help` by `make docs`. Exit codes: 0 success, 1 failure, 2 wrong usage.\n"
    return "\n".join([opening, *sections(main, "miner")])


if __name__ == "__main__":
    print(reference(), end="")
