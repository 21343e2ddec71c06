import sqlite3
from pathlib import Path

import pytest

from miner.store import rotation
from miner.system import locations


def summaries(cli):
    return [memory["summary"] for memory in cli.json("list")]


def test_restore_brings_the_backup_back_and_keeps_the_store_that_it_replaces(cli, store):
    cli("add", "Use bun.")
    backup = Path(cli.json("backup")["path"])
    cli("add", "Deploy on weekdays.")
    cli("restore")
    assert summaries(cli) == ["Use bun."]
    assert store.value("SELECT count(*) FROM memories") == 1  # a connection that was open all along
    assert backup.stat().st_mode & 0o077 == 0
    cli("restore", cli.json("backup", "--list")[-1])
    assert summaries(cli) == ["Use bun.", "Deploy on weekdays."]


def test_a_backup_never_replaces_a_file(cli, tmp_path):
    (target := tmp_path / "notes.txt").write_text("mine")
    assert "exists already" in cli("backup", target, status=1).stderr
    assert target.read_text() == "mine"


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: b"junk" * 999, lambda data: data[: len(data) // 2]])
def test_a_bad_backup_is_refused_and_the_store_stays(cli, tmp_path, spoil):
    cli("add", "Use bun.")
    cli("backup", copy := tmp_path / "copy.db")
    copy.write_bytes(spoil(copy.read_bytes()))
    assert str(copy) in cli("restore", copy, status=1).stderr
    assert summaries(cli) == ["Use bun."]


@pytest.mark.parametrize("start", [0, 20_000])
def test_a_damaged_store_is_never_overwritten_and_a_restore_sets_it_aside(cli, transcript, start):
    cli("add", "Use bun.")
    cli("backup")
    database = Path(locations.database())
    data = database.read_bytes()
    database.write_bytes(damaged := data[:start] + b"\xff" * 9000 + data[start + 9000 :])
    transcript.user_says("Hello.")
    assert "miner restore" in cli("backfill", status=1).stderr
    assert "damaged" in cli("doctor", status=1).stdout
    assert database.read_bytes() == damaged
    cli("restore")
    assert summaries(cli) == ["Use bun."]
    assert next(database.with_name("backups").glob("damaged*.db")).read_bytes() == damaged


def test_a_restore_is_the_way_back_from_a_newer_format(cli, store):
    cli("add", "Use bun.")
    cli("backup")
    store.execute("PRAGMA user_version = 99")
    cli("restore")
    assert summaries(cli) == ["Use bun."]


def test_a_backup_from_a_newer_version_is_refused(cli, tmp_path):
    cli("backup", copy := tmp_path / "copy.db")
    sqlite3.connect(copy).execute("PRAGMA user_version = 99")
    assert "newer version" in cli("restore", copy, status=1).stderr


def test_a_new_start_takes_the_last_copy_out_of_the_rotation(cli, store):
    cli("add", "Use bun.")
    rotation.back_up_if_due(store)
    cli("restore", "--new")
    cli("add", "Deploy on weekdays.")
    rotation.back_up_if_due(store)
    cli("restore", next(path for path in cli.json("backup", "--list") if "before-new-start" in path))
    assert summaries(cli) == ["Use bun."]


def test_a_new_start_keeps_the_automatic_copy_and_leaves_a_file_of_the_user_alone(cli, store):
    cli("add", "Use bun.")
    rotation.back_up_if_due(store)
    [made] = map(Path, cli.json("backup", "--list"))
    cli("backup", mine := made.with_name("auto-mine.db"))
    rotation.keep_latest(store.path)
    kept = made.with_name(made.name.replace("auto-", "before-new-start-"))
    assert set(made.parent.glob("*.db")) == {kept, mine}
