"""`miner config` and `miner completion`."""

import json
from pathlib import Path

import click
from click.shell_completion import shell_complete

from miner.cli.output import json_option, print_json, say
from miner.config.settings import as_table, load_config
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file


@click.command()
@click.option("--default", is_flag=True, help="Print the commented default file.")
@click.option("--init", is_flag=True, help="Write that file, if you have none yet.")
@click.option("--path", "only_path", is_flag=True, help="Print only where your file belongs.")
@json_option
def config(default: bool, init: bool, only_path: bool, as_json: bool) -> None:
    """Check your settings and print the ones in force."""

    path, template = Path(locations.config()), Path(locations.packaged("config/default.toml"))
    if only_path:
        say(str(path))
    elif default:
        say(template.read_text(encoding="utf-8").rstrip())
    elif init:
        if path.exists():
            raise MinerError(f"{path} exists already. `miner config --default` prints the default file.")
        replace_file(path, template.read_bytes())
        say(f"Wrote {path}.")
    elif as_json:
        print_json(as_table(load_config()))
    else:
        sections = as_table(load_config())
        say(f"# {path}{'' if path.exists() else ' does not exist. `miner config --init` writes it.'}", dim=True)
        for section, settings in sections.items():
            say(f"\n[{section}]", bold=True)
            for key, value in settings.items():
                say(f"{key} = {json.dumps(value, ensure_ascii=False)}")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script for tab completion.

    Put `eval "$(miner completion zsh)"` in ~/.zshrc, or the like in ~/.bashrc.
    For fish: `miner completion fish | source`.
    """

    shell_complete(context.find_root().command, {}, "miner", "_MINER_COMPLETE", f"{shell}_source")
