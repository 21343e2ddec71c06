"""Copies what is new in the transcripts into the store. A batch's events and its cursor commit together."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from miner.config.settings import Config
from miner.store import events, files, meta, projects, sessions, tombstones
from miner.store.connection import Store, transaction
from miner.system.errors import MinerError
from miner.transcripts.admission import SCRIBE_MARK, Admission
from miner.transcripts.brief import brief_name
from miner.transcripts.discovery import Found, scan
from miner.transcripts.lines import open_text
from miner.transcripts.reader import Batch, Conversation, Setting, Sighting
from miner.transcripts.tail import Tail

log = logging.getLogger(__name__)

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
    if meta.replace(store, "exclusions", files.digest(ascii(config.sources))):
        files.rewind_withheld(store)
    scanned = scan(paths)
    allowed = [found for found in scanned.files if admission.allows_file(found.path)]
    stamps = files.stamps(store)
    due = [found for found in allowed if stamps.get(files.digest(found.path)) != found.stamp]
    intake = Intake(files=len(allowed), faults=scanned.faults)
    _ingest_files(store, admission, due, intake, progress)
    for path, reason in intake.faults.items():
        log.warning("Skipped %s for now: %s", path, reason)
    files.note_state(store, [found.path for found in allowed], intake.faults)
    return intake


def ingest_additions(store: Store, config: Config, paths: Iterable[str], most_bytes: int) -> bool:
    """Read what a few transcripts gained, unless that is over `most_bytes`. Returns whether all of it was read."""
    admission, scanned = Admission(store, config), scan(paths)
    allowed = [found for found in scanned.files if admission.allows_file(found.path)]
    unread = {found: files.unread_bytes(store, found.path, found.stamp) for found in allowed}
    if sum(unread.values()) > most_bytes:
        return False
    intake = Intake(faults=scanned.faults)
    _ingest_files(store, admission, [found for found in allowed if unread[found]], intake, None)
    return not intake.faults


def _ingest_files(
    store: Store, admission: Admission, due: list[Found], intake: Intake, progress: Progress | None
) -> None:
    done, total = 0, sum(found.size for found in due)
    for found in due:
        try:
            _ingest_file(store, admission, found, intake)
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


def _ingest_file(store: Store, admission: Admission, found: Found, intake: Intake) -> None:
    path = Path(found.path)
    stream, can_seek = open_text(path)
    with stream:
        tail = Tail(path, stream, can_seek, files.cursor(store, found.path, found.inode, found.size))
        restart = tail.from_start
        for batch, cursor, is_last in tail.batches():
            if is_last and _awaits_folder(store, batch):
                return
            with transaction(store):
                file_id = files.ensure(store, found.path, restart)
                added, kept, withheld = _store_batch(store, admission, batch, file_id, path.parent.name)
                problems = {line: brief_name(reason)[:120] for line, reason in batch.problems.items()}
                if kept or (problems and not withheld):
                    files.describe(store, file_id, found.path, problems, batch.skipped)
                files.advance(store, file_id, cursor, found.stamp if is_last else "", withheld)
            restart = False
            intake.events += added
            intake.skipped += batch.skipped
    intake.read += 1


def _awaits_folder(store: Store, batch: Batch) -> bool:
    """A session can open with a queued prompt, whose line does not say which project it is for."""
    if batch.settings or not batch.sightings:
        return False
    return all(s.event.via == "queued" and not sessions.find(store, *s.conversation) for s in batch.sightings.values())


def _store_batch(store: Store, admission: Admission, batch: Batch, file_id: int, slug: str) -> tuple[int, bool, bool]:
    """Returns how many events were new, whether any is in the store, and whether any was kept out."""
    grouped: dict[Conversation, list[Sighting]] = {}
    for sighting in batch.sightings.values():
        grouped.setdefault(sighting.conversation, []).append(sighting)
    added, kept, withheld = 0, False, False
    for conversation, sightings in grouped.items():
        agent, name, subagent = conversation
        setting = batch.settings.get(conversation, Setting(""))
        session_id = sessions.find(store, agent, name, subagent)
        first_prompt = next((s.event.text for s in sightings if s.event.kind == "prompt"), "")
        if session_id is None and first_prompt.startswith(SCRIBE_MARK):
            tombstones.bury(store, "session", [name])
        allowed = admission.allows(name, setting.folder)
        buried = tombstones.barred(store, [sighting.event for sighting in sightings])
        withheld |= bool(buried) or not allowed
        if not allowed or not (sightings := [s for s in sightings if s.event.key not in buried]):
            continue
        if session_id is None:
            project_id = projects.ensure(store, setting.folder or slug, setting.versioned)
            session_id = sessions.ensure(store, agent, name, subagent, project_id, setting.scripted)
        added += events.record(store, session_id, file_id, [(s.event, s.line, s.replaces) for s in sightings])
        kept = True
    return added, kept, withheld
