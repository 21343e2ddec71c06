"""The steps from an empty file to today's format. A step never changes once it is released: add another.

Only an upgrade imports this module, because importing sqlite-utils takes longer than most commands.
"""

from pathlib import Path

from sqlite_utils import Database, Migrations

from miner.store import implied_acts, legacy
from miner.store.connection import Store, format_of, transaction
from miner.store.database_file import FORMAT
from miner.text import redact

# sqlite-utils runs these in order, and records in `_sqlite_migrations` which have run.
steps = Migrations("miner")


@steps()
def format_2_tables(db: Database) -> None:
    _run_scripts(db, "format2")


@steps()
def format_2_acts(db: Database) -> None:
    implied_acts.record_format_1(Store(Path(), db.conn))


@steps()
def unreviewed_memories_become_suggestions(db: Database) -> None:
    legacy.hold_back(db)


@steps()
def format_3(db: Database) -> None:
    _run_scripts(db, "format3")


def migrate(store: Store) -> None:
    """Bring the store to the newest format, in one transaction."""
    store.execute("PRAGMA foreign_keys = OFF")  # or rebuilding a table would delete the rows that point at it
    with transaction(store):
        if format_of(store) == 0:  # read under the lock, since another process may have got here first
            _run_scripts(store.db, "format1")
            store.insert("meta", key="redactor", value=redact.VERSION)
        steps.apply(store.db)
        store.execute(f"PRAGMA user_version = {FORMAT}")
    store.execute("PRAGMA foreign_keys = ON")


def _run_scripts(db: Database, folder: str) -> None:
    for script in sorted(Path(__file__).with_name(folder).glob("*.sql")):
        db.executescript(script.read_text(encoding="utf-8"))
