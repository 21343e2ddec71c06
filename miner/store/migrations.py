"""The steps from each released format to the next. A step calls no live code, and never changes once it is released.

Only an upgrade imports this module, because importing sqlite-utils takes longer than most commands.
"""

from collections.abc import Callable
from pathlib import Path

from sqlite_utils import Database

from miner.store.connection import Store, format_of, transaction
from miner.store.database_file import FORMAT
from miner.store.format2 import implied_acts, unreviewed
from miner.text import redact

HERE = Path(__file__).parent


def to_format_2(db: Database) -> None:
    _run_scripts(db, "format2/*.sql")
    implied_acts.record(db)
    unreviewed.hold_back(db)


def to_format_3(db: Database) -> None:
    _run_scripts(db, "format3/*.sql")


STEPS: dict[int, Callable[[Database], None]] = {2: to_format_2, 3: to_format_3}


def migrate(store: Store) -> None:
    """Create the store's tables, or bring them to the newest format, in one transaction."""
    store.execute("PRAGMA foreign_keys = OFF")  # or rebuilding a table would delete the rows that point at it
    with transaction(store):
        if found := format_of(store):  # read under the lock, since another process may have got here first
            for number in range(found + 1, FORMAT + 1):
                STEPS[number](store.db)
        else:
            _run_scripts(store.db, "schema.sql")
            store.insert("meta", key="redactor", value=redact.VERSION)
        store.execute(f"PRAGMA user_version = {FORMAT}")
    store.execute("PRAGMA foreign_keys = ON")


def _run_scripts(db: Database, pattern: str) -> None:
    for script in sorted(HERE.glob(pattern)):
        db.executescript(script.read_text(encoding="utf-8"))
