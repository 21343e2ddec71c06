"""Rewrites all free text in the store, for purge and redaction, and erases the old copies that SQLite keeps."""

import re
from collections.abc import Callable

from miner.store import events, meta
from miner.store.connection import Store, transaction
from miner.system.errors import MinerError
from miner.text import redact
from miner.text.terms import index_text

# Columns of ids, times and fixed values. Every other text column is free text, so a new one is covered by default.
STRUCTURAL = re.compile(
    r"(?:meta|tombstones|ages|vectors|folders)\..*|sessions\..*|events\.key|files\.(?:stamp|cursor)"
    r"|.*\.(?:uid|digest|kind|status|state|origin|scribe|trigger|tier|verdict|via|outcome|shown|surface|operation"
    r"|doubt|role|moment|author|hold|waits|withheld|revision_uid|event_ids"
    r"|session|subagent|day|at|\w+_at|\w+_seen|\w+_id)"
)


def free_text_columns(store: Store) -> dict[str, list[str]]:
    """Each table's columns of free text."""
    indexes = tuple(store.db.table_names(fts5=True))
    found = {
        table.name: [
            c.name for c in table.columns if c.type == "TEXT" and not STRUCTURAL.fullmatch(f"{table.name}.{c.name}")
        ]
        for table in store.db.tables
        if not table.name.startswith(indexes)
    }
    return {table: columns for table, columns in found.items() if columns}


def rewrite(store: Store, table: str, column: str, change: Callable[[str], str]) -> None:
    store.define("changed", lambda text: text and change(text))
    # Rows that would become equal in a unique column stay apart by a random ending.
    for value in (f"changed({column})", f"changed({column}) || ' ' || hex(randomblob(4))"):
        store.execute(f"UPDATE OR IGNORE {table} SET {column} = {value} WHERE {column} != changed({column})")


def rebuild_derived(store: Store) -> None:
    """Rebuild the indexes and drop the vectors, which still reflect deleted text. Call it in a transaction."""
    rebuild_indexes(store)
    store.execute("DELETE FROM entities WHERE id NOT IN (SELECT entity_id FROM links)")
    store.execute("DELETE FROM vectors")


def rebuild_indexes(store: Store) -> None:
    """Call it in a transaction."""
    events.reindex(store)
    store.define("index_text", index_text)
    store.execute("DELETE FROM memory_index")
    store.execute("INSERT INTO memory_index (rowid, text) SELECT id, index_text(summary) FROM memories")
    store.execute("INSERT INTO memory_index (memory_index) VALUES ('rebuild')")
    store.execute("DELETE FROM meta WHERE key = 'indexes'")


def erase_free_pages(store: Store) -> None:
    """Rewrite the file, and empty its write-ahead log."""
    store.db.vacuum()
    if store.value("PRAGMA wal_checkpoint(TRUNCATE)") == 1:
        raise MinerError(
            f"another program is reading {store.path}, so its log still holds deleted text. Close it and try again."
        )


def is_redacted(store: Store) -> bool:
    """Whether today's redaction rules have been applied to all that is stored."""
    versions = [int(meta.get(store, "redactor") or 0), store.value("SELECT min(redactor) FROM events")]
    return all(version is None or version >= redact.VERSION for version in versions)


def redact_again(store: Store) -> None:
    """Apply today's rules to all that a weaker redactor let into the store."""
    if is_redacted(store):
        return
    with transaction(store):
        prose = {table: columns for table, columns in free_text_columns(store).items() if table != "files"}
        for table, columns in prose.items():
            for column in columns:
                rewrite(store, table, column, redact.redact)
        rebuild_derived(store)
        store.execute("UPDATE events SET redactor = ?", [redact.VERSION])
        meta.replace(store, "redactor", str(redact.VERSION))
    erase_free_pages(store)
