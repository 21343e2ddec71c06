"""`miner backup` and `restore`."""

from pathlib import Path

import click

from miner.admin.restore import restore as restore_backup
from miner.admin.restore import start_afresh
from miner.cli.output import counted, json_option, print_json, say, user_store
from miner.config.settings import load_config
from miner.store import witness
from miner.store.backup import back_up, backups, latest
from miner.system import locations


@click.command()
@click.argument("target", required=False, type=click.Path())
@click.option("--list", "only_list", is_flag=True, help="List the files in the backups folder instead.")
@json_option
def backup(target: str | None, only_list: bool, as_json: bool) -> None:
    """Copy the store to one file, and print its path.

    TARGET is a new file or a folder; the default is the backups folder beside the store. It is safe beside the daemon.
    """

    if only_list:
        paths = [str(path) for path in backups(Path(locations.database()))]
    else:
        paths = [str(back_up(store := user_store(), Path(locations.absolute(target)) if target else None))]
        witness.note(store)
    if as_json:
        print_json(paths if only_list else {"path": paths[0]})
    else:
        for path in paths:
            say(path)
        if not paths:
            say("No backups yet. `miner backup` makes one.", err=True)


@click.command()
@click.argument("source", required=False, type=click.Path())
@click.option("--new", is_flag=True, help="Start with an empty store instead. What you purged stays out.")
def restore(source: str | None, new: bool) -> None:
    """Replace the store with a backup, by default the latest.

    The store as it was, sound or damaged, is kept in the backups folder.
    """

    database = Path(locations.database())
    if new:
        if source:
            raise click.UsageError("give either a backup or --new.")
        kept = start_afresh(database)
        say(
            "Started an empty store. `miner backfill` fills it."
            + (f" The store as it was is in {kept}." if kept else "")
        )
        return
    path = Path(locations.absolute(source)) if source else latest(database)
    kept, later_acts = restore_backup(database, path, load_config())
    say(f"Restored {path}." + (f" The store as it was is in {kept}." if kept else ""))
    if later_acts:
        say(f"Only that file holds your {counted(later_acts, 'later change')}. Restoring it undoes this restore.")
