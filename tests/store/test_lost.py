import gzip
import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from miner.store import backup
from miner.system import locations
from tests.stores import RULE, files_holding

LOSSES = {"deleted": Path.unlink, "emptied": lambda path: path.write_bytes(b"")}


def run_once():
    subprocess.run(["miner", "run", "--once"], check=True)


@pytest.fixture
def database(configure):
    configure('[embedding]\nbackend = "none"\n')
    return Path(locations.database())


@pytest.mark.parametrize("lose", LOSSES.values(), ids=LOSSES)
@pytest.mark.parametrize(("way_back", "is_guarded"), [([], True), (["--new"], False)])
def test_a_lost_store_stops_everything_until_the_user_chooses(
    cli, database, transcript, agent, lose, way_back, is_guarded
):
    transcript.user_says("Ask the zeppelin team.")
    cli("guard", "on", cli.json("add", "Never use npm.")["id"], "--forbid", "npm")
    cli("purge", "--pattern", "zeppelin", "--yes")
    run_once()
    lose(database)
    for command in (["backfill"], ["list"], ["add", "Use bun."], ["purge", "--pattern", "x", "--dry-run"]):
        assert "miner restore --new" in cli(*command, status=1).stderr
    assert "miner restore" in cli("doctor", status=1).stdout
    agent.starts()
    assert "guards" in agent.output["systemMessage"]
    cli("restore", *way_back)
    cli("backfill")
    agent.runs("npm install")
    assert (agent.denied, files_holding(database.parent, "zeppelin")) == (is_guarded, [])


def test_deleting_the_whole_data_folder_is_noticed_and_purged_words_stay_out(cli, transcript, monkeypatch):
    monkeypatch.delenv("MINER_HOME")
    transcript.user_says("Ask the zeppelin team.")
    cli("purge", "--pattern", "zeppelin", "--yes")
    shutil.rmtree(locations.home())
    assert "is missing" in cli("backfill", status=1).stderr
    cli("restore", "--new")
    assert cli.json("backfill")["events"] == 0
    cli("uninstall", "--delete-data", "--yes")
    assert cli.json("list") == []


def test_the_daemon_keeps_one_copy_for_each_of_three_days_and_only_after_a_change(cli, database):
    for day in range(1, 6):
        cli("add", f"Keep {day} ledgers.")
        run_once()
        made = backup.backups(database)[-1]
        if day < 4:
            made.rename(made.with_name(f"{made.name.partition('-at-')[0]}-at-2026010{day}T090000.000000Z.db"))
    kept = backup.backups(database)
    run_once()
    assert backup.backups(database) == kept
    assert [sqlite3.connect(path).execute("SELECT count(*) FROM acts").fetchone()[0] for path in kept] == [2, 3, 5]


@pytest.mark.parametrize("number", [1, 2])
def test_an_upgrades_backup_is_redacted_and_purged_in_its_own_format_and_then_expires(cli, database, number):
    database.write_bytes(gzip.decompress(Path(__file__).with_name(f"format{number}.db.gz").read_bytes()))
    secret = "ghp_" + "a1B2" * 9
    with sqlite3.connect(database) as old:
        old.execute("UPDATE events SET text = text || ?, redactor = 0 WHERE id = 2", [f" {secret}"])
        old.execute("UPDATE events SET text = text || ' zeppelin' WHERE id = (SELECT max(event_id) FROM sources)")
        events = old.execute("SELECT count(*) FROM events").fetchone()[0]
    old.close()
    cli("purge", "--pattern", "zeppelin", "--yes")
    assert files_holding(database.parent, secret) + files_holding(database.parent, "zeppelin") == []
    [path] = backup.backups(database)
    copy = sqlite3.connect(path)
    state = "SELECT *, (SELECT count(*) FROM events) FROM pragma_user_version"
    assert copy.execute(state).fetchall() + copy.execute("PRAGMA foreign_key_check").fetchall() == [
        (number, events - 1)
    ]
    cli("restore", path)
    cli("backfill")
    assert path.exists()
    os.utime(path, (0, 0))
    cli("backfill")
    assert not path.exists()


def test_uninstall_deletes_the_backups_in_its_folder_and_names_the_others(cli, database, transcript, home):
    transcript.user_says(RULE)
    cli("backfill")
    for target in ([], [database.parent / "backups/mine.db"], [home / "elsewhere.db"]):
        cli("backup", *target)
    database.unlink()
    assert "elsewhere.db" in cli("uninstall", "--delete-data", "--yes").stdout
    assert not database.parent.exists()
