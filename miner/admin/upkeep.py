"""Purge, project merge and restore. Each holds the mining lock, so that no pass runs meanwhile."""

import re
import shutil
import sqlite3
import unicodedata
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from miner.config.settings import Config
from miner.mining import stages
from miner.store import acts, backup, files, projects, purge, scrub, sessions, tombstones
from miner.store import restore as store_restore
from miner.store.connection import Store, transaction
from miner.store.locks import mining_lock
from miner.store.opening import open_scratch_copy
from miner.store.purge import Target
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.repository import repository_of
from miner.transcripts.admission import Admission

# Later text is searched for a purged phrase word by word, so "C++" would keep out every "C".
DISTINCTIVE_PHRASE = r"(?s)\w(?:.*\w)?|(?:\W*\w){6}.*"


def project_target(store: Store, name_or_folder: str) -> Target:
    project_id = projects.resolve(store, name_or_folder)
    project = next(project for project in projects.every(store) if project.id == project_id)
    return Target(project=project.name, folders=project.folders)


def session_target(store: Store, name_or_file: str) -> Target:
    name = Path(name_or_file).name.partition(".jsonl")[0]
    name = name[-36:] if name.startswith("rollout-") else name
    if not sessions.exists(store, name) and not tombstones.buried(store, "session", name):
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
        for path in backup.every_copy(store):  # first, since only the store can still name the target on a retry
            try:
                with store_restore.opened_in_place(path) as copy:
                    purge.purge(copy, target)
            except (MinerError, sqlite3.DatabaseError) as error:
                failed[path] = str(error)
        shutil.rmtree(store.path.with_name("contexts"), ignore_errors=True)
        for log in Path(locations.logs()).glob("*.log*"):
            log.write_bytes(b"")
        purge.purge(store, target)
        stages.mine(store, config)
        scrub.erase_free_pages(store)  # again, for what mining has just rewritten
    return failed


def merge_projects(store: Store, config: Config, source_id: int, target_id: int) -> None:
    """Merge two projects and mine again, so that a lesson of both becomes one memory unless the user acted on both."""
    with mining_lock(store.path):
        projects.merge(store, source_id, target_id)
        stages.mine(store, config)


def readmit(store: Store, folder: str | None, phrase: str | None) -> None:
    """Let a purged project or phrase in again, in what has not been read yet. What was purged stays out."""
    marks: dict[tombstones.Kind, str] = {"phrase": phrase or ""}
    if folder:
        repository = repository_of(locations.absolute(folder))
        marks = {"folder": repository.root, "remote": repository.remote}
    with transaction(store):
        if not sum(tombstones.lift(store, kind, name) for kind, name in marks.items()):
            raise MinerError("that is not being kept out. Give a purged project's folder, or the purged words.")
        files.rewind_withheld(store)


class Restored(NamedTuple):
    """Where the old store is kept, and how many of the user's acts only that one holds."""

    kept: Path | None
    later_acts: int


def restore(database: Path, source: Path, config: Config) -> Restored:
    """Bring a backup back, without what was purged since, and without excluded projects that the store lacks."""
    with mining_lock(database), closing(store_restore.load(database, source)) as loaded:
        try:
            with closing(open_scratch_copy(database)) as store:
                buried = tombstones.every(store)
                present = {folder for project in projects.every(store) for folder in project.folders}
                later_acts = sum(not act.undone_at and not acts.by_uid(loaded, act.uid) for act in acts.by_user(store))
        except (sqlite3.DatabaseError, MinerError):  # the store is damaged, or of a newer format
            buried, present, later_acts = _tombstones_if_readable(database), set(), 0
        with transaction(loaded):
            missed_a_purge = tombstones.add(loaded, buried)
        if missed_a_purge:
            purge.purge(loaded, purge.BURIED)
        admission = Admission(loaded, config)
        for project in projects.every(loaded):
            if present.isdisjoint(project.folders) and not all(admission.allows("", each) for each in project.folders):
                purge.purge(loaded, Target(project=project.name, for_good=False))
                files.rewind_withheld(loaded)
        return Restored(store_restore.replace_store(database, loaded), later_acts)


def _tombstones_if_readable(database: Path) -> list[str]:
    try:
        with closing(Store(database)) as store:
            return tombstones.every(store)
    except sqlite3.DatabaseError:
        return []
