import gzip
import sqlite3
from pathlib import Path

import pytest

from miner.store import migrations
from miner.store.backup import backups
from miner.store.connection import transaction
from miner.store.opening import open_store
from miner.system import locations
from miner.system.errors import MinerError

FIXTURE = Path(__file__).with_name("format1.db.gz")


@pytest.fixture
def old_store():
    """A store of format 1, which every later version must open. make_format1.py wrote it."""
    path = Path(locations.database())
    path.parent.mkdir()
    path.write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    return path


def schema(store):
    return sorted(store.execute("SELECT name, sql FROM sqlite_master WHERE sql NOTNULL"))


def rows(connection):
    tables = ("memories", "events", "sessions", "projects")
    return {table: connection.execute(f"SELECT id FROM {table} ORDER BY id").fetchall() for table in tables}


def add_a_column(store):
    store.db["memories"].add_column("colour", str)


def test_a_store_of_format_1_keeps_its_rows_and_gets_a_fresh_stores_schema(old_store, tmp_path, cli):
    before = rows(sqlite3.connect(old_store))
    store = open_store(old_store)
    assert rows(store.conn) == before
    assert schema(store) == schema(open_store(tmp_path / "fresh.db"))
    cli("backfill")
    assert "Deploy only on weekdays." in [memory["summary"] for memory in cli.json("search", "weekdays")]
    assert any(memory["sources"] for memory in cli.json("list"))


def test_a_migration_takes_a_backup_first_and_stops_older_writers(old_store, monkeypatch):
    older = open_store(old_store)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, add_a_column])
    assert "colour" in open_store(old_store).db["memories"].columns_dict
    copy = sqlite3.connect(backups(old_store)[-1])
    assert copy.execute("PRAGMA user_version").fetchone() == (older.format,)
    assert rows(copy) == rows(older.conn)
    with pytest.raises(MinerError, match="changed the store's format"), transaction(older):
        pass


def test_a_migration_that_fails_changes_nothing(old_store, monkeypatch):
    before = schema(store := open_store(old_store))
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, add_a_column, add_a_column])
    with pytest.raises(sqlite3.OperationalError):
        open_store(old_store)
    assert (schema(store), store.value("PRAGMA user_version")) == (before, store.format)


@pytest.mark.parametrize(("version", "message"), [(99, "newer version"), (0, "not a miner store")])
def test_a_newer_store_or_a_strangers_database_is_refused_untouched(old_store, cli, version, message):
    connection = sqlite3.connect(old_store)
    connection.execute(f"PRAGMA user_version = {version}")
    connection.close()
    before = old_store.read_bytes()
    for command in (["list"], ["backfill"], ["add", "Use bun."], ["backup"]):
        assert message in cli(*command, status=1).stderr
    assert old_store.read_bytes() == before
