import gzip
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from miner.memory.derive import derive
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
    """Each table's columns and keys, and the text of all else, without comments and layout."""
    found = {}
    for kind, name, sql in store.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOTNULL").fetchall():
        if kind == "table" and "VIRTUAL" not in sql:
            columns = sorted(row[1:] for row in store.execute(f"PRAGMA table_xinfo('{name}')"))
            keys = sorted(row[2:] for row in store.execute(f"PRAGMA foreign_key_list('{name}')"))
            found[name] = columns, keys, "AUTOINCREMENT" in sql, "WITHOUT ROWID" in sql, sql.count("UNIQUE")
        else:
            found[name] = re.sub(r"--.*", "", sql).split()
    return found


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
    monkeypatch.setitem(migrations.STEPS, max(migrations.STEPS), lambda db: db.execute("DROP TABLE missing"))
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
    gone = [memory["summary"] for memory in upgraded if cli.json("show", memory["id"])["status"] != "active"]
    assert gone == ["Money is always stored as integer cents in this codebase."]  # a reminder of an earlier rule
    assert any(memory["confirmed"] for memory in cli.json("list") if memory["trigger"] == "recovery")


@pytest.fixture
def released():
    """What release 0.2.0 listed and exported of the store in format2.db.gz. make_format2.py wrote both."""
    return json.loads(gzip.decompress(FIXTURE.with_name("format2.json.gz").read_bytes()))


@pytest.fixture
def format_2_store():
    path = Path(locations.database())
    path.parent.mkdir()
    path.write_bytes(gzip.decompress(FIXTURE.with_name("format2.db.gz").read_bytes()))
    return path


def like(found, wanted, without=()):
    """The rows with only the fields that the release gave. An undone `add` had placeholders in them."""
    names = wanted[0].keys() - set(without)
    kept = (row for row in found if "was undone" not in row["summary"] or "status" not in row)
    return sorted(json.dumps({name: row[name] for name in sorted(names)}) for row in kept)


def test_a_store_of_format_2_opens_whole_and_derives_to_the_same(format_2_store, released, tmp_path, cli, agent):
    before = rows(sqlite3.connect(format_2_store))
    store = open_store(format_2_store)
    assert (rows(store.conn), schema(store)) == (before, schema(open_store(tmp_path / "fresh.db")))
    assert store.execute("PRAGMA foreign_key_check").fetchall() == []
    for step in (lambda: None, lambda: derive(store)):
        step()
        times = ("first_seen", "last_seen")
        listed = cli.json("list", "--all", "--forgotten")
        assert like(listed, released["list"], times) == like(released["list"], released["list"], times)
        assert like(cli.json("acts"), released["acts"]) == like(released["acts"], released["acts"])
    assert cli.json("show", 9)["status"] == "forgotten"
    agent.runs("git push origin main")
    assert agent.denied


def test_what_a_model_or_the_user_did_in_format_2_can_be_taken_back(format_2_store, released, cli):
    ids = {memory["summary"]: memory["id"] for memory in released["list"]}
    cli("undo", ids["Dates are ISO 8601."])
    cli("revert", ids["Name each changeset."])
    cli("revert", ids["Keep prices in cents."])
    told = {memory["summary"] for memory in cli.json("list") if memory["told"]}
    assert {"Name each changeset.", "Money is cents, never floats."} <= told
    assert "Dates are ISO 8601." not in told and any("dates as ISO 8601" in each for each in told)


def test_an_export_of_release_0_2_arrives_whole_and_adds_nothing_to_its_own_store(released, cli, request):
    cli("import", "-", input=released["export"])
    apart = ("id", "superseded_by", "first_seen", "last_seen")
    listed = cli.json("list", "--all", "--forgotten")
    assert like(listed, released["list"], apart) == like(released["list"], released["list"], apart)
    shutil.rmtree(Path(locations.database()).parent)
    request.getfixturevalue("format_2_store")
    assert cli.json("import", "-", input=released["export"])["unchanged"] == len(listed)
