"""Stores the batches of one transcript, each event under its session and project."""

from typing import NamedTuple

from miner.store import recording, sessions, tombstones
from miner.store.connection import Store
from miner.transcripts.admission import SCRIBE_MARK, Admission
from miner.transcripts.brief import brief_name
from miner.transcripts.placement import Placement
from miner.transcripts.reader import Batch, Conversation, Sighting


class Stored(NamedTuple):
    """How many of a batch's events were new, whether any is in the store, and whether any was kept out."""

    added: int
    kept: bool
    withheld: bool


class FileWriter:
    """Writes one read of one file.

    With `corrects`, an older version read the file before, and its events are overwritten. Events before
    `expired_before` are then not added again, since retention has deleted them.
    """

    def __init__(
        self, store: Store, admission: Admission, slug: str, from_start: bool, corrects: bool, expired_before: str
    ) -> None:
        self.store, self.admission, self.slug, self.from_start = store, admission, slug, from_start
        self.corrects, self.expired_before = corrects, expired_before
        self._placements: dict[Conversation, Placement] = {}

    def write(self, batch: Batch, file_id: int) -> Stored:
        """Call this inside a transaction."""
        replaced = {key for sighting in batch.sightings.values() for key in sighting.replaces}
        grouped: dict[Conversation, list[Sighting]] = {}
        for key, sighting in batch.sightings.items():
            if key not in replaced:
                grouped.setdefault(sighting.conversation, []).append(sighting)
        results = [self._write_session(conversation, found, file_id) for conversation, found in grouped.items()]
        recording.retract(self.store, batch.retracted)
        for first_line, last_line in batch.rewound:
            recording.mark_rewound(self.store, file_id, first_line, last_line)
        return Stored(sum(r.added for r in results), any(r.kept for r in results), any(r.withheld for r in results))

    def _write_session(self, conversation: Conversation, sightings: list[Sighting], file_id: int) -> Stored:
        store = self.store
        if sightings[0].event.key.startswith(sessions.COPY_PREFIX) and sessions.has_own_events(store, *conversation):
            return Stored(0, kept=False, withheld=False)
        stored_rows = sessions.rows_of(store, *conversation)
        first_prompt = next((s.event.text for s in sightings if s.event.kind == "prompt"), "")
        if not stored_rows and first_prompt.startswith(SCRIBE_MARK):
            tombstones.record(store, "session", [conversation.name])
        if conversation not in self._placements or self._placements[conversation].is_stale():
            self._placements[conversation] = Placement(store, self.admission, sightings[0], self.from_start, self.slug)
        placement = self._placements[conversation]
        purged = tombstones.blocked_events(store, [sighting.event for sighting in sightings])
        admitted = [s for s in sightings if placement.admits(s) and s.event.key not in purged]
        by_row = self._by_session_row(placement, self._without_expired(admitted))
        outdated = stored_rows if self.corrects else set()
        added = sum(recording.record(store, row, file_id, seen, outdated) for row, seen in by_row.items())
        folders = [brief_name(folder) for folder in {s.setting.folder for s in admitted} if folder]
        for row in by_row:
            sessions.note_folders(store, row, folders)
        for row in stored_rows | by_row.keys():
            sessions.drop_if_empty(store, row)
        return Stored(added, kept=bool(by_row), withheld=len(admitted) < len(sightings))

    def _by_session_row(self, placement: Placement, sightings: list[Sighting]) -> dict[int, list[recording.Seen]]:
        by_row: dict[int, list[recording.Seen]] = {}
        project_id = row = 0
        for sighting in sightings:
            if (found := placement.project_of(sighting)) != project_id:
                project_id = found
                row = sessions.ensure(self.store, *sighting.conversation, project_id, sighting.setting.scripted)
            by_row.setdefault(row, []).append((sighting.event, sighting.line, sighting.replaces))
        return by_row

    def _without_expired(self, sightings: list[Sighting]) -> list[Sighting]:
        if not self.corrects:
            return sightings
        old = [s.event.key for s in sightings if s.event.at < self.expired_before]
        expired = set(old) - recording.stored_keys(self.store, old)
        return [sighting for sighting in sightings if sighting.event.key not in expired]
