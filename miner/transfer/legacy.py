"""Holds back the unreviewed memories of an export by an earlier version, as the upgrade of a store does."""

import hashlib
from collections import Counter

from msgspec.structs import replace

from miner.store.legacy import REWORDED, UNCONFIRMED
from miner.transfer.records import MemoryRecord


def held_back(record: MemoryRecord) -> list[MemoryRecord]:
    """Return the memories that this version imports for the record.

    One that an earlier version mined, and that the user never acted on, becomes a suggestion. That includes a
    word-for-word quotation, since no later pass sees its conversation and could confirm it.
    """
    if record.acts is not None:
        return [record]
    if not record.confirmed:
        record = replace(record, held_because=record.held_because or UNCONFIRMED)
    if record.origin != "mined" or record.touched_at or record.guard or record.status == "forgotten":
        return [record]
    record = replace(record, confirmed=False, held_because=record.held_because or REWORDED)
    return _narrowed(record) if record.project is None and record.sources else [record]


def _narrowed(record: MemoryRecord) -> list[MemoryRecord]:
    """A global memory as one for each project where it was said. The project with most sources keeps the uid."""
    copies: list[MemoryRecord] = []
    for project, _ in Counter(source.project for source in record.sources).most_common():
        copy = replace(record, project=project, sources=[each for each in record.sources if each.project == project])
        if copies:
            # A second import must recognise the copy, so its uid is derived and not random.
            copy.uid = hashlib.blake2b(f"{record.uid} {project}".encode(), digest_size=16).hexdigest()
            copy.recalls = []
        copies.append(copy)
    return copies
