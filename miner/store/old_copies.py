"""Purges and redacts a backup of an earlier format in that format, so that it stays the way back to its release."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from miner.store import meta, purge, scrub, tombstones
from miner.store.connection import Store, transaction
from miner.store.purge import Target
from miner.text import redact

# An upgrade keeps each of these rows under its key, so what a purge takes from an upgraded copy can be found again.
KEYS = {"memories": "id", "events": "id", "sessions": "id", "projects": "id", "recalls": "id", "folders": "path"}


@contextmanager
def opened(path: Path) -> Iterator[Store]:
    """Open a backup as it is. It is a single file again afterwards."""
    with closing(Store(path)) as copy:
        copy.execute("PRAGMA foreign_keys = ON")
        yield copy
        copy.execute("PRAGMA journal_mode = DELETE")


def follow_purge(old: Store, purged: Store, target: Target) -> None:
    """Take from `old` what the purge took from `purged`, which is its upgraded copy."""
    with transaction(old):
        for table, key in KEYS.items():
            staying = json.dumps([value for (value,) in purged.execute(f"SELECT {key} FROM {table}")])
            old.execute(f"DELETE FROM {table} WHERE {key} NOT IN (SELECT value FROM json_each(?))", [staying])
        _replace_erased_wordings(old, purged)
        emptied = purged.execute("SELECT id FROM files WHERE path = ''").fetchall()
        old.conn.executemany("UPDATE files SET path = '', withheld = 1 WHERE id = ?", emptied)
        old.conn.executemany("DELETE FROM problems WHERE file_id = ?", emptied)
        tombstones.add(old, tombstones.every(purged))
        purge.delete_other_matches(old, target)
        _rebuild_derived(old)
    scrub.erase_free_pages(old)


def redact_again(copy: Store) -> None:
    """Apply the rules that would redact the store."""
    if scrub.is_redacted(copy):
        return
    with transaction(copy):
        for table, columns in scrub.free_text_columns(copy).items():
            for column in columns if table != "files" else ():
                scrub.rewrite(copy, table, column, redact.redact)
        _rebuild_derived(copy)
        copy.execute("UPDATE events SET redactor = ?", [redact.VERSION])
        meta.replace(copy, "redactor", str(redact.VERSION))
    scrub.erase_free_pages(copy)


def _replace_erased_wordings(old: Store, purged: Store) -> None:
    rows = purged.execute(
        "SELECT DISTINCT memory_id, summary FROM lessons JOIN memories ON memories.id = memory_id WHERE text = ''"
    )
    for memory_id, summary in rows.fetchall():
        old.execute("UPDATE memories SET summary = ?, key = NULL, signature = NULL WHERE id = ?", [summary, memory_id])
        old.execute("UPDATE recalls SET cue = '' WHERE memory_id = ?", [memory_id])
        old.execute("DELETE FROM links WHERE memory_id = ?", [memory_id])
        if old.db["originals"].exists():
            old.execute("UPDATE originals SET summary = ? WHERE memory_id = ?", [summary, memory_id])


def _rebuild_derived(old: Store) -> None:
    """Empty all that reflects the deleted text. The release that opens it mines its sessions again."""
    statements = """
        INSERT INTO event_index (event_index) VALUES ('delete-all');
        INSERT INTO event_index (rowid, text) SELECT id, command || ' ' || text FROM events;
        DELETE FROM memory_index;
        INSERT INTO memory_index (rowid, text) SELECT id, summary FROM memories;
        INSERT INTO memory_index (memory_index) VALUES ('rebuild');
        DELETE FROM entities WHERE id NOT IN (SELECT entity_id FROM links);
        DELETE FROM vectors;
        DELETE FROM candidates;
        UPDATE sessions SET changed = changed + 1"""
    for statement in statements.split(";"):
        old.execute(statement)
