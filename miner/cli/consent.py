"""`miner consent`, and the step of `miner setup` that offers a language model. Both say first what goes where."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec

from miner.cli.output import counted, say, user_store
from miner.cli.progress import progress_bar
from miner.config.editing import with_backend
from miner.config.settings import Config, load_config
from miner.mining.journal import consent
from miner.mining.journal.backends.base import Unavailable
from miner.mining.journal.consent import Consent
from miner.pipeline import estimate_pass
from miner.store import calls
from miner.store.connection import Store
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.transcripts import discovery

OFFLINE = "The scribe is offline, so nothing leaves this machine. `miner setup --scribe claude` switches."


@click.command("consent")
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--withdraw", is_flag=True, help="Send these sessions nowhere from now on.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
def give_consent(paths: tuple[str, ...], withdraw: bool, yes: bool) -> None:
    """Agree to where sessions are sent: to the account and address that the scribe has in this shell.

    PATHS are folders of transcripts. The default is those of this shell's Claude Code and Codex. For a second login,
    run it with that CLAUDE_CONFIG_DIR.
    """
    config = load_config()
    folders = {locations.absolute(path): "" for path in paths} or _usual_folders(config)
    if withdraw:
        consent.record(folders, Consent(None))
        say(f"Nothing is sent from {', '.join(folders)}. `miner consent` with that path asks again.")
        return
    if config.scribe.backend == "offline":
        raise MinerError(
            "the scribe is offline, so there is nothing to agree to. `miner setup --scribe claude` switches."
        )
    try:
        if not _ask(user_store(), config, folders if paths else _not_withdrawn(folders), may_ask=not yes):
            raise MinerError("nothing new is sent. In a script, pass --yes.")
    except Unavailable as error:
        raise MinerError(f"{error}.") from error
    say("Recorded. The daemon works through the sessions, and `miner backfill` does so now.")


def choose_scribe(store: Store, chosen: str | None, may_ask: bool) -> str:
    """Switch to the `chosen` backend or, without one, offer Claude Code. Returns a line that says what happened."""
    config = load_config()
    stays = chosen is None and config.scribe.backend != "offline"
    folders, recorded = _usual_folders(config), consent.load()
    if stays and (
        not may_ask or all((found := consent.covering(recorded, each)) and found.instruction_files for each in folders)
    ):
        return f"The scribe stays {config.scribe.backend}."
    if chosen is None and not (stays or (may_ask and shutil.which("claude"))):
        return OFFLINE
    text, scribe = with_backend(config.scribe.backend if stays else chosen or "claude")
    outcome = (
        f"The scribe is {scribe.backend}. The daemon works through your history, the most recently used project "
        "first, and `miner status` shows how far it is. Without the daemon, run `miner backfill`."
    )
    if chosen is None and not stays:
        say("A language model words far better memories, and miner can use your Claude Code.", bold=True)
    try:
        wanted = msgspec.structs.replace(config, scribe=scribe)
        if scribe.backend != "offline" and not _ask(store, wanted, _not_withdrawn(folders), may_ask=chosen is None):
            return "Nothing new is sent. `miner consent` asks again." if stays else OFFLINE
    except Unavailable as error:
        if chosen is None:
            return f"No language model can be used yet: {error}. Then run `miner setup` again."
        outcome = f"The scribe is {scribe.backend}, but nothing is sent yet: {error}. Then run `miner consent`."
    replace_file(Path(locations.config()), text.encode())
    return OFFLINE if scribe.backend == "offline" else outcome


def record_for_backfill(store: Store, config: Config, paths: Sequence[str]) -> None:
    """A backfill that the user runs settles the folders for which nothing is recorded, and says so."""
    # Whoever had calls made before destinations were recorded has not been asked about instruction files.
    with_files = all(each.instruction_files for each in consent.load().values()) and not calls.predate_consent(store)
    try:
        folders, destination = consent.record_missing(config.scribe, [*consent.own_folders(config), *paths], with_files)
    except Unavailable as error:
        say(f"The language-model scribe cannot be used: {error}.", err=True)
        return
    if destination:
        named = ", ".join(folders) if len(folders) < 6 else counted(len(folders), "folder or file", "folders and files")
        files = ", with the instruction files that git does not ignore," if with_files else ""
        say(f"From now on, sessions in {named}{files} go to {destination}. {destination.payer}", err=True)


def describe_estimate(cost: dict[str, int]) -> str:
    return (
        f"A language model would read {counted(cost['sessions'], 'session')} in {counted(cost['calls'], 'call')}: "
        f"about {cost['input_tokens']:,} tokens in and {cost['output_tokens']:,} out."
    )


def _usual_folders(config: Config) -> dict[str, str]:
    """This shell's agents' folders, and the configured ones that belong to no other login of Claude Code."""
    own = consent.own_folders(config)
    configured = discovery.configured(config.sources) if config.sources.paths else []
    logins = ("settings.json", ".claude.json", ".credentials.json")
    others = (
        path
        for path in configured
        if not any(os.path.exists(f"{path}{up}/{name}") for up in ("", "/..") for name in logins)
    )
    return dict.fromkeys(others, "") | own


def _not_withdrawn(folders: dict[str, str]) -> dict[str, str]:
    """A yes for other folders does not take a withdrawal back. If all are withdrawn, the question is about those."""
    recorded = consent.load()
    withdrawn = [each for each in folders if (found := consent.covering(recorded, each)) and not found.destination]
    if len(withdrawn) == len(folders):
        return folders
    for folder in withdrawn:
        say(f"Nothing is sent from {folder}, as you chose. `miner consent {folder}` asks again.")
    return {folder: title for folder, title in folders.items() if folder not in withdrawn}


def _ask(store: Store, config: Config, folders: dict[str, str], may_ask: bool) -> bool:
    """Say what would be sent where, and record the answer. A no leaves an earlier consent as it is."""
    destination = consent.here(config.scribe)
    recorded = consent.load()
    agreed = {path: each for path, each in recorded.items() if not each.destination}
    agreed |= {consent.real(folder): Consent(destination) for folder in folders}
    say(f"These sessions would go to {destination}. {destination.payer}")
    for folder, title in folders.items():
        say(f"  {folder} ({title})" if title else f"  {folder}")
    say(f"It is sent {consent.WHAT_IS_SENT}. Secrets are redacted first, and excluded projects are left out.")
    with progress_bar() as progress:
        say(describe_estimate(estimate_pass(store, config, (), progress, lambda path: consent.admits(agreed, path))))
    say(f"No day takes more than {config.scribe.tokens_per_day:,} tokens (scribe.tokens_per_day).")
    if may_ask and not (answer := _answer("Send them there?")):
        if answer is False and load_config().scribe.backend != "offline":  # or the next backfill would send them
            consent.record([each for each in folders if not consent.covering(recorded, each)], Consent(None))
        return False
    consent.record(folders, Consent(destination))
    return True


def _answer(question: str) -> bool | None:
    try:
        return click.confirm(question, default=False)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        return None  # a script that has run out of answers
