"""`miner purge`."""

import click

from miner.admin.purge import pattern_target, project_target, purge_everywhere, session_target
from miner.admin.purge import readmit as let_in_again
from miner.cli.output import counted, say, user_store
from miner.config.settings import load_config
from miner.memory.erasing import tainted_wordings
from miner.model import Hold
from miner.store import backup, guards, memories, witness
from miner.store.purge import find
from miner.system.errors import MinerError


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
        let_in_again(store, project, pattern)
        if dry_run:
            say("This would let it in again. Nothing was changed.")
        else:
            witness.note(store)
            say("The next pass lets it in again. What was erased stays out.")
        return
    if project is not None:
        target = project_target(store, project)
    elif session is not None:
        target = session_target(store, session)
    else:
        target = pattern_target(pattern or "", regex)
    selected = find(store, target)
    amount = f"{counted(len(selected.events), 'event')} and {counted(len(selected.memories), 'memory', 'memories')}"
    if reworded := memories.find(store, ids=tainted_wordings(store, selected), detailed=False):
        amount += f", and a wording of {counted(len(reworded), 'memory that stays', 'memories that stay')}"
    if ending := sorted(guards.switched_on(store).keys() & set(selected.memories)):
        amount += f", with the guard of {', '.join(f'[m:{each}]' for each in ending)}"
    if dry_run:
        say(f"This would erase {amount}. Leave --dry-run out to do so.")
        return
    if not yes:
        click.confirm(
            f"Erase {amount} for good, also from the backups? (--yes skips this question)", abort=True, err=True
        )
    failed = purge_everywhere(store, config, target)
    say(f"Erased {amount}.")
    for memory in memories.find(store, ids=[each.id for each in reworded], detailed=False):
        waits = " Until a scribe words it again from its other sources, it is a suggestion." * (
            memory.hold is Hold.ERASED
        )
        say(f"[m:{memory.id}] now reads: {memory.summary}{waits}")
    for path in backup.out_of_reach(store):
        say(f"The backup {path} was not found. If it is on a disk that is not connected, it still holds that text.")
    if failed:
        files = "; ".join(f"{path} ({reason})" for path, reason in failed.items())
        raise MinerError(f"these backups could not be purged, so delete them yourself: {files}")
