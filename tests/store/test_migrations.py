import gzip
import sqlite3
import subprocess
import sys
from copy import deepcopy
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


def test_a_store_of_format_1_keeps_its_rows_and_gets_a_fresh_stores_schema(old_store, tmp_path, cli):
    before = rows(sqlite3.connect(old_store))
    store = open_store(old_store)
    assert all(set(ids) <= set(rows(store.conn)[table]) for table, ids in before.items())
    assert schema(store) == schema(open_store(tmp_path / "fresh.db"))
    cli("backfill")
    assert "Deploy only on weekdays." in [memory["summary"] for memory in cli.json("search", "weekdays")]
    assert any(memory["sources"] for memory in cli.json("list"))


def test_an_upgrade_takes_a_backup_first(old_store):
    before = rows(sqlite3.connect(old_store))
    open_store(old_store)
    copy = sqlite3.connect(backups(old_store)[-1])
    assert (copy.execute("PRAGMA user_version").fetchone(), rows(copy)) == ((1,), before)


def test_a_running_process_stops_writing_once_the_format_has_changed(store):
    store.execute(f"PRAGMA user_version = {store.format + 1}")
    with pytest.raises(MinerError, match="changed the store's format"), transaction(store):
        pass


def test_an_upgrade_whose_last_step_fails_changes_nothing(old_store, monkeypatch):
    before = schema(connection := sqlite3.connect(old_store))
    monkeypatch.setattr(migrations, "steps", deepcopy(migrations.steps))
    migrations.steps(name="broken")(lambda db: db.execute("DROP TABLE missing"))
    with pytest.raises(sqlite3.OperationalError):
        open_store(old_store)
    assert (schema(connection), connection.execute("PRAGMA user_version").fetchone()) == (before, (1,))


def test_opening_a_current_store_does_not_import_sqlite_utils(store):
    code = "import sys, miner.api; miner.api.Miner(); sys.exit('sqlite_utils' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_guard_works_before_the_store_is_upgraded(old_store, agent):
    with sqlite3.connect(old_store) as connection:
        connection.execute("INSERT INTO guards SELECT id, 'command', 'fly', '', 1 FROM memories WHERE origin = 'user'")
    agent.runs("fly deploy")
    assert agent.denied and connection.execute("PRAGMA user_version").fetchone() == (1,)


def test_a_dry_run_does_not_even_upgrade_the_store(old_store, cli):
    before = old_store.read_bytes()
    assert "1 memory" in cli("purge", "--pattern", "weekdays", "--dry-run").stdout
    assert old_store.read_bytes() == before


@pytest.mark.parametrize(("version", "message"), [(99, "newer version"), (0, "not a miner store")])
def test_a_newer_store_or_a_strangers_database_is_refused_untouched(old_store, cli, version, message):
    connection = sqlite3.connect(old_store)
    connection.execute(f"PRAGMA user_version = {version}")
    connection.close()
    before = old_store.read_bytes()
    for command in (["list"], ["backfill"], ["add", "Use bun."], ["backup"]):
        assert message in cli(*command, status=1).stderr
    assert old_store.read_bytes() == before


def test_the_acts_of_a_format_1_store_are_listed_and_can_be_undone(old_store, cli):
    with sqlite3.connect(old_store) as connection:
        connection.execute("UPDATE memories SET votes = 1, touched_at = '2026-05-01T10:00:00.000Z' WHERE id = 4")
        connection.execute(
            "INSERT INTO audit VALUES (1, '2026-05-01T10:00:00.004Z', NULL, 'mcp', 'vote', '4 up', 1, '')"
        )
    found = {act["kind"]: act["memory_id"] for act in cli.json("acts")}
    assert found.pop("add") and found == {"vote": 1, "pin": 2, "forget": 3}
    assert connection.execute("SELECT votes, user_votes, touched_at FROM memories WHERE id = 4").fetchone() == (
        1,
        0,
        None,
    )
    cli("undo", 3)
    assert cli.json("show", 3)["status"] == "active"


def test_an_upgrade_holds_back_what_was_never_reviewed_and_says_so(old_store, cli):
    unreviewed = (
        "SELECT id, project_id FROM memories WHERE origin = 'mined' AND touched_at IS NULL AND status = 'active'"
    )
    before = dict(sqlite3.connect(old_store).execute(unreviewed))
    assert None in before.values()
    assert "are now suggestions" in cli("list").stderr
    upgraded = [memory for memory in cli.json("list") if memory["id"] in before]
    assert all(memory["project"] for memory in upgraded)
    assert not any(memory["confirmed"] for memory in upgraded if memory["trigger"] == "recovery")
    cli("backfill")
    assert all(cli.json("show", memory_id)["status"] == "active" for memory_id in before)
    assert any(memory["confirmed"] for memory in cli.json("list") if memory["trigger"] == "recovery")
