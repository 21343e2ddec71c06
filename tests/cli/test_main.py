import subprocess
import sys

import click
import pytest

from miner.cli.commands import COMMANDS
from miner.cli.output import print_table


def test_the_help_lists_a_dozen_commands_within_80_columns_and_imports_none():
    code = "import sys, miner.cli.main as m; m.main(['--help'], standalone_mode=False); print(*sys.modules, sep='\\n')"
    lines = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.splitlines()
    assert lines[lines.index("Commands:") + 1 :].index("") == 12 and any("--help-all` lists" in line for line in lines)
    assert max(map(len, lines)) <= 80
    assert [line for line in lines if line.startswith("miner.cli.")] == ["miner.cli.commands", "miner.cli.main"]


def test_the_whole_help_lists_every_command(cli):
    assert {line.split()[0] for line in cli("--help-all").stdout.splitlines() if line.strip()} >= COMMANDS.keys()


def test_a_mistyped_command_gets_a_suggestion(cli):
    assert "Did you mean 'review'?" in cli("reveiw", status=2).stderr


@pytest.mark.parametrize("columns", [2, 7])
def test_a_table_fits_80_columns_and_keeps_all_of_its_text(capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_table(["NAME"] * columns, [["x" * 50] * (columns - 1) + ["[red]z[/red] " * 20]])
    shown = capsys.readouterr().out
    assert max(map(len, click.unstyle(shown).splitlines())) <= 80
    assert (shown.count("x"), shown.count("[red]z[/red]")) == (50 * (columns - 1), 20)
