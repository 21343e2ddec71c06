"""Copies what is new in the transcripts into the store. A batch's events and its cursor commit together."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from miner.config.settings import Config
from miner.store import files, meta, recording, retention, sessions
from miner.store.connection import Store, transaction
from miner.system.errors import MinerError
from miner.system.helpers import helper_count
from miner.transcripts.admission import Admission
from miner.transcripts.brief import brief_name
from miner.transcripts.discovery import Found, scan
from miner.transcripts.read_ahead import MOST_HELPERS, HelperFailed, Parser
from miner.transcripts.reader import Batch
from miner.transcripts.storing import FileWriter
from miner.transcripts.tail import Chunk, read_chunks

log = logging.getLogger(__name__)

# Raise this when a reader is corrected. Every file that still exists is then read again, and its events overwritten.
READERS_VERSION = "3"

# Below this, starting helper processes takes longer than they save.
PARALLEL_BYTES = 50_000_000

# These errors come from the store and not from one file, so they end the ingest.
STORE_FAULTS = (MinerError, sqlite3.DatabaseError, sqlite3.OperationalError)

# Called with the bytes done and the bytes due.
Progress = Callable[[int, int], None]


@dataclass
class Intake:
    """The counts of one ingest, and the reason for each path that could not be read."""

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
    _Run(store, admission, config, intake).read(due, progress)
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
    _Run(store, admission, config, intake).read([found for found in allowed if unread[found]])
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


class _Run:
    """One ingest of some files, which adds what it does to `intake`."""

    def __init__(self, store: Store, admission: Admission, config: Config, intake: Intake) -> None:
        self.store, self.admission, self.intake = store, admission, intake
        self.expired_before = retention.cutoff_day(config.retention.days)

    def read(self, due: list[Found], progress: Progress | None = None) -> None:
        unread = sum(files.unread_bytes(self.store, found.path, found.stamp) for found in due)
        done, total = 0, sum(found.size for found in due)
        with ExitStack() as stack:
            helpers = self._start_helpers(due, stack) if unread > PARALLEL_BYTES else []
            for index, found in enumerate(due):
                self._read_or_note_fault(found, helpers[index % len(helpers)] if helpers else None)
                done += found.size
                if progress:
                    progress(done, total)

    def _start_helpers(self, due: list[Found], stack: ExitStack) -> list[Parser]:
        jobs, count = [(found.path, self._cursor(found)) for found in due], min(helper_count(MOST_HELPERS), len(due))
        helpers = []
        for first in range(count):
            helpers.append(helper := Parser(jobs[first::count]))
            stack.callback(helper.stop)
        return helpers

    def _read_or_note_fault(self, found: Found, helper: Parser | None) -> None:
        try:
            if helper:
                with suppress(HelperFailed):
                    return self._store_file(found, helper.next_file())
            self._store_file(found, read_chunks(Path(found.path), self._cursor(found)))
        except FileNotFoundError:
            pass
        except OSError as error:
            self.intake.faults[found.path] = error.strerror or str(error)
        except Exception as error:
            if type(error) in STORE_FAULTS:
                raise
            log.info("Could not read %s", found.path, exc_info=True)
            self.intake.faults[found.path] = f"miner failed on it ({type(error).__name__}); its log says more"

    def _cursor(self, found: Found) -> str:
        return files.cursor(self.store, found.path, found.inode, found.size)

    def _store_file(self, found: Found, chunks: Iterator[Chunk]) -> None:
        store, first = self.store, next(chunks)
        restart, corrects = first.from_start, files.is_outdated(store, found.path)
        slug = Path(found.path).parent.name
        writer = FileWriter(store, self.admission, slug, restart, corrects, self.expired_before)
        for batch, cursor, _, is_last in chain([first], chunks):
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
            self.intake.events += stored.added
            self.intake.skipped += batch.skipped
        self.intake.read += 1


def _awaits_folder(store: Store, batch: Batch) -> bool:
    """Whether the batch must wait, since it holds only queued prompts, whose lines do not name the project."""
    return bool(batch.sightings) and all(
        not s.setting.folder and s.event.via == "queued" and not sessions.rows_of(store, *s.conversation)
        for s in batch.sightings.values()
    )
