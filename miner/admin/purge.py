"""Purges a project, a session or a pattern from the store, its backups and the logs."""

import re
import shutil
import sqlite3
import unicodedata
from contextlib import closing
from pathlib import Path

from miner.config.settings import Config
from miner.memory.erasing import erase
from miner.mining import stages
from miner.store import backup, files, old_copies, projects, scrub, sessions, tombstones, witness
from miner.store.connection import Store, format_of, transaction
from miner.store.database_file import FORMAT
from miner.store.locks import mining_lock
from miner.store.opening import in_memory
from miner.store.purge import Target
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.repository import repository_of

# Which phrases get a tombstone. Later text is compared with one word by word, so "C++" would block every "C".
DISTINCTIVE_PHRASE = r"(?s)\w(?:.*\w)?|(?:\W*\w){6}.*"


def project_target(store: Store, name_or_folder: str) -> Target:
    project_id = projects.resolve(store, name_or_folder)
    project = next(project for project in projects.every(store) if project.id == project_id)
    return Target(project=project.name, folders=project.folders)


def session_target(store: Store, name_or_file: str) -> Target:
    name = Path(name_or_file).name.partition(".jsonl")[0]
    name = name[-36:] if name.startswith("rollout-") else name
    if not sessions.exists(store, name) and not tombstones.is_purged(store, "session", name):
        raise MinerError(f'there is no session "{name}". `miner show ID` gives the sessions that a memory came from.')
    return Target(session=name)


def pattern_target(text: str, is_regex: bool) -> Target:
    """Match in any case and Unicode form. A regex cannot be stored as a tombstone, so later matches are not blocked."""
    text = unicodedata.normalize("NFC" if is_regex else "NFKC", text)
    try:
        pattern = re.compile(text if is_regex else r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    except re.error as error:
        raise MinerError(f"the regular expression is not valid: {error}. Without --regex, it is plain text.") from error
    if pattern.search(""):
        raise MinerError("the pattern matches everything. To delete all, run `miner uninstall --delete-data`.")
    return Target(
        pattern=pattern, phrase=text if not is_regex and re.fullmatch(DISTINCTIVE_PHRASE, text.strip()) else None
    )


def purge_everywhere(store: Store, config: Config, target: Target) -> dict[Path, str]:
    """Purge the store and its backups. Returns the backups that could not be purged, with the reason."""
    failed = {}
    with mining_lock(store.path):
        for path in backup.every_copy(store):  # backups first, since a retry looks the target up in the store
            try:
                _purge_backup(path, target)
            except (MinerError, sqlite3.DatabaseError) as error:
                failed[path] = str(error)
        shutil.rmtree(store.path.with_name("contexts"), ignore_errors=True)
        for log in Path(locations.logs()).glob("*.log*"):
            log.write_bytes(b"")
        erase(store, target)
        witness.note(store)
        stages.mine(store, config)
        scrub.erase_free_pages(store)  # again, for what mining has just rewritten
    return failed


def readmit(store: Store, folder: str | None, phrase: str | None) -> None:
    """Allow a purged project or phrase in transcripts that are read from now on. What was purged stays out."""
    marks: dict[tombstones.Kind, str] = {"phrase": phrase or ""}
    if folder:
        repository = repository_of(locations.absolute(folder))
        marks = {"folder": repository.root, "remote": repository.remote}
    with transaction(store):
        if not sum(tombstones.remove(store, kind, name) for kind, name in marks.items()):
            raise MinerError("that is not being kept out. Give a purged project's folder, or the purged words.")
        files.rewind_withheld(store)


def _purge_backup(path: Path, target: Target) -> None:
    with old_copies.opened(path) as copy:
        if format_of(copy) == FORMAT:
            erase(copy, target)
            return
        with closing(in_memory(copy)) as upgraded:
            erase(upgraded, target)
            old_copies.follow_purge(copy, upgraded, target)
