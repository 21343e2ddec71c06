"""The `miner` command. A subcommand's module is imported only when that subcommand runs."""

import io
import pkgutil
import sys
from difflib import get_close_matches
from typing import Any

import click
from click.shell_completion import CompletionItem

import miner
from miner.cli.commands import COMMANDS, SECTIONS
from miner.store.faults import EXPECTED, explain
from miner.system.logs import log_to_terminal
from miner.text.normalize import printable
from miner.text.redact import redact

USUAL = ("setup", "brief", "review", "list", "search", "add", "edit", "forget", "guard", "report", "ui", "status")


class LazyGroup(click.Group):
    """Finds its subcommands in the table in commands.py."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = pkgutil.resolve_name(f"miner.cli.{COMMANDS[cmd_name][0]}")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and args[0] not in COMMANDS and (close := get_close_matches(args[0], COMMANDS)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        shown = SECTIONS if ctx.meta.get("all commands") else {"Commands": {name: COMMANDS[name] for name in USUAL}}
        width = max(len(name) for commands in shown.values() for name in commands)
        for title, commands in shown.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in commands.items()])
        if shown is not SECTIONS:
            formatter.write_paragraph()
            formatter.write_text(
                f"`miner --help-all` lists all {len(COMMANDS)} commands, and `miner COMMAND -h` explains one."
            )

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [CompletionItem(name, help=COMMANDS[name][1]) for name in COMMANDS if name.startswith(incomplete)]
        return names + click.Command.shell_complete(self, ctx, incomplete)

    def invoke(self, ctx: click.Context) -> Any:
        """Turn a failure that the user can act on into one line and exit status 1."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click ends quietly when `head` has seen enough
            raise
        except EXPECTED as error:
            raise click.ClickException(redact(printable(explain(error)))) from error


def _print_all_commands(ctx: click.Context, param: click.Parameter, is_wanted: bool) -> None:
    if is_wanted and not ctx.resilient_parsing:
        ctx.meta["all commands"] = True
        click.echo(ctx.get_help())
        ctx.exit()


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(miner.__version__, prog_name="miner")
@click.option(
    "--help-all",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_all_commands,
    help="List every command.",
)
def main() -> None:
    """Remember what you had to tell your coding agent twice."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log_to_terminal()
