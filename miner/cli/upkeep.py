"""`miner backup`, `miner restore` and `miner purge`."""

from pathlib import Path

import click

from miner.admin import upkeep
from miner.cli.output import counted, json_option, print_json, say, user_store
from miner.config.settings import load_config
from miner.store.backup import back_up, backups, latest
from miner.store.purge import find
from miner.system import locations
from miner.system.errors import MinerError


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
        paths = [str(back_up(user_store(), Path(locations.absolute(target)) if target else None))]
    if as_json:
        print_json(paths if only_list else {"path": paths[0]})
    else:
        for path in paths:
            say(path)
        if not paths:
            say("No backups yet. `miner backup` makes one.", err=True)


@click.command()
@click.argument("source", required=False, type=click.Path())
def restore(source: str | None) -> None:
    """Replace the store with a backup, by default the latest.

    The store as it was, sound or damaged, is kept in the backups folder.
    """

    database = Path(locations.database())
    path = Path(locations.absolute(source)) if source else latest(database)
    kept, later_acts = upkeep.restore(database, path, load_config())
    say(f"Restored {path}." + (f" The store as it was is in {kept}." if kept else ""))
    if later_acts:
        say(f"Only that file holds your {counted(later_acts, 'later change')}. Restoring it undoes this restore.")


@click.command()
@click.option("--project", metavar="NAME", help="A project, by name or folder. Its later sessions stay out too.")
@click.option("--session", metavar="ID", help="A session, by id or transcript file.")
@click.option("--pattern", metavar="TEXT", help="Every event and memory with this text, in any case.")
@click.option("--regex", is_flag=True, help="The pattern is a regular expression.")
@click.option("--dry-run", is_flag=True, help="Only say how much would go.")
@click.option("--readmit", is_flag=True, help="Erase nothing, but let later sessions of that project or pattern in.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def purge(
    project: str | None, session: str | None, pattern: str | None, regex: bool, dry_run: bool, readmit: bool, yes: bool
) -> None:
    """Erase a project, a session or a pattern for good.

    It leaves the store, its indexes, its backups and its free pages, and is not read from the transcripts again.
    The transcripts themselves, and any export, stay as they are.
    """

    if [project, session, pattern].count(None) != 2:
        raise click.UsageError("Give one of --project, --session and --pattern.")
    config, store = load_config(), user_store()
    if readmit:
        upkeep.readmit(store, project, pattern)
        if dry_run:
            say("This would let it in again. Nothing was changed.")
        else:
            say("The next pass lets it in again. What was erased stays out.")
        return
    if project is not None:
        target = upkeep.project_target(store, project)
    elif session is not None:
        target = upkeep.session_target(store, session)
    else:
        target = upkeep.pattern_target(pattern or "", regex)
    selected = find(store, target)
    amount = f"{counted(len(selected.events), 'event')} and {counted(len(selected.memories), 'memory', 'memories')}"
    if dry_run:
        say(f"This would erase {amount}. Leave --dry-run out to do so.")
        return
    if not yes:
        click.confirm(
            f"Erase {amount} for good, also from the backups? (--yes skips this question)", abort=True, err=True
        )
    failed = upkeep.purge_everywhere(store, config, target)
    say(f"Erased {amount}.")
    if failed:
        files = "; ".join(f"{path} ({reason})" for path, reason in failed.items())
        raise MinerError(f"these backups could not be purged, so delete them yourself: {files}")
