"""Copies what is new in the transcripts into the store. A batch's events and its cursor commit together."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path

from miner.config.settings import Config
from miner.store import files, meta, recording, sessions
from miner.store.connection import Store, transaction
from miner.system.errors import MinerError
from miner.transcripts.admission import Admission
from miner.transcripts.brief import brief_name
from miner.transcripts.discovery import Found, scan
from miner.transcripts.lines import open_text
from miner.transcripts.reader import Batch
from miner.transcripts.storing import FileWriter
from miner.transcripts.tail import Tail

log = logging.getLogger(__name__)

# Raise this when a reader is corrected. Every file that still exists is then read again, and its events overwritten.
READERS_VERSION = "2"

# The store's own trouble, which every other file would meet too.
STORE_FAULTS = (MinerError, sqlite3.DatabaseError, sqlite3.OperationalError)

# Called with the bytes done and the bytes due.
Progress = Callable[[int, int], None]


@dataclass
class Intake:
    """What an ingest found and took."""

    files: int = 0
    read: int = 0
    events: int = 0
    skipped: int = 0
    faults: dict[str, str] = field(default_factory=dict)


def ingest(store: Store, config: Config, paths: Sequence[str], progress: Progress | None = None) -> Intake:
    """Read the transcripts under `paths` that changed. One that cannot be read is noted, and tried again next time."""
    admission = Admission(store, config)
    _note_changed_rules(store, config)
    scanned = scan(paths)
    allowed = [found for found in scanned.files if admission.allows_file(found.path)]
    stamps = files.stamps(store)
    due = [found for found in allowed if stamps.get(files.digest(found.path)) != found.stamp]
    intake = Intake(files=len(allowed), faults=scanned.faults)
    _ingest_files(store, admission, config, due, intake, progress)
    recording.index_corrections(store)
    for path, reason in intake.faults.items():
        log.warning("Skipped %s for now: %s", path, reason)
    files.note_state(store, [found.path for found in allowed], intake.faults)
    return intake


def ingest_additions(store: Store, config: Config, paths: Iterable[str], most_bytes: int) -> bool:
    """Read what a few transcripts gained, unless that is over `most_bytes`. Returns whether all of it was read."""
    _note_changed_rules(store, config)
    admission, scanned = Admission(store, config), scan(paths)
    allowed = [found for found in scanned.files if admission.allows_file(found.path)]
    unread = {found: files.unread_bytes(store, found.path, found.stamp) for found in allowed}
    if sum(unread.values()) > most_bytes:
        return False
    intake = Intake(faults=scanned.faults)
    _ingest_files(store, admission, config, [found for found in allowed if unread[found]], intake, None)
    return not intake.faults


def _note_changed_rules(store: Store, config: Config) -> None:
    """Have files read again if the readers or the exclusions are not those of the last read."""
    exclusions = files.digest(ascii(config.sources))
    if (meta.get(store, "readers"), meta.get(store, "exclusions")) != (READERS_VERSION, exclusions):
        with transaction(store):
            if meta.replace(store, "readers", READERS_VERSION):
                files.mark_outdated(store)
            if meta.replace(store, "exclusions", exclusions):
                files.rewind_withheld(store)


def _ingest_files(
    store: Store, admission: Admission, config: Config, due: list[Found], intake: Intake, progress: Progress | None
) -> None:
    done, total = 0, sum(found.size for found in due)
    for found in due:
        try:
            _ingest_file(store, admission, config, found, intake)
        except FileNotFoundError:
            pass
        except OSError as error:
            intake.faults[found.path] = error.strerror or str(error)
        except Exception as error:
            if type(error) in STORE_FAULTS:
                raise
            log.info("Could not read %s", found.path, exc_info=True)
            intake.faults[found.path] = f"miner failed on it ({type(error).__name__}); its log says more"
        done += found.size
        if progress:
            progress(done, total)


def _ingest_file(store: Store, admission: Admission, config: Config, found: Found, intake: Intake) -> None:
    path = Path(found.path)
    stream, can_seek = open_text(path)
    with stream:
        tail = Tail(path, stream, can_seek, files.cursor(store, found.path, found.inode, found.size))
        restart, corrects = tail.from_start, files.is_outdated(store, found.path)
        writer = FileWriter(store, admission, path.parent.name, restart, corrects, _expiry_day(config))
        for batch, cursor, is_last in tail.batches():
            if is_last and _awaits_folder(store, batch):
                return
            with transaction(store):
                file_id = files.ensure(store, found.path, restart)
                stored = writer.write(batch, file_id)
                problems = {line: brief_name(reason)[:120] for line, reason in batch.problems.items()}
                if stored.kept or (problems and not stored.withheld):
                    files.describe(store, file_id, found.path, problems, batch.skipped)
                files.advance(store, file_id, cursor, found.stamp if is_last else "", stored.withheld)
            restart = False
            intake.events += stored.added
            intake.skipped += batch.skipped
    intake.read += 1


def _awaits_folder(store: Store, batch: Batch) -> bool:
    """A session can open with a queued prompt, whose line does not say which project it is for."""
    return bool(batch.sightings) and all(
        not s.setting.folder and s.event.via == "queued" and not sessions.rows_of(store, *s.conversation)
        for s in batch.sightings.values()
    )


def _expiry_day(config: Config) -> str:
    """The day before which retention deletes events, or an empty string if it keeps all."""
    days = config.retention.days
    return date.fromordinal(max(1, datetime.now(UTC).toordinal() - days)).isoformat() if days else ""
