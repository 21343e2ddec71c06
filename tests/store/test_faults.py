import os
import resource
import sqlite3
import subprocess
import threading

import pytest

from miner.store import connection
from miner.system import locations
from tests.processes import run
from tests.stores import RULE


@pytest.fixture(autouse=True)
def without_a_model(configure):
    configure('[embedding]\nbackend = "none"')


def test_a_full_disk_is_named_and_the_next_pass_loses_nothing(cli, new_transcript):
    cli("status")
    for day in range(1, 21):
        transcript = new_transcript(day=day)
        for number in range(20):
            transcript.agent_says(" ".join(f"word{day}x{number}x{word}" for word in range(80)))
    limit = (400_000, 400_000)
    done = run("miner", "backfill", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert (done.returncode, "full" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    cli("backfill")
    assert cli.json("status")["counts"]["events"] == 400


def test_writers_wait_for_a_lock_and_lose_nothing(cli, store, transcript):
    transcript.user_says(RULE)
    store.execute("BEGIN IMMEDIATE")
    threading.Timer(3, store.conn.rollback).start()
    with subprocess.Popen(["miner", "add", "Deploy only on weekdays."], stdout=subprocess.DEVNULL) as adding:
        cli("backfill")
    assert (adding.returncode, len(cli.json("list"))) == (0, 2)


def test_a_lock_that_stays_is_named_and_reading_still_works(cli, store, transcript, monkeypatch):
    monkeypatch.setattr(connection, "LOCK_WAIT_SECONDS", 0.05)
    transcript.user_says(RULE)
    store.execute("BEGIN IMMEDIATE")
    assert "another program keeps the store locked" in cli("backfill", status=1).stderr
    assert cli.json("list") == []
    store.conn.rollback()
    assert cli.json("backfill")["memories"] == 1


def test_a_read_only_store_is_named_and_mining_goes_on_once_it_is_writable(cli, store, transcript, monkeypatch):
    transcript.user_says(RULE)
    connect = sqlite3.connect
    with monkeypatch.context() as patch:  # a file's mode would not stop root, as whom CI runs
        patch.setattr(sqlite3, "connect", lambda path, **options: connect(f"file:{path}?mode=ro", uri=True, **options))
        assert "the store is read-only" in cli("backfill", status=1).stderr
        assert "the store is read-only" in cli("doctor", status=1).stdout
        assert cli.json("list") == []
    os.chmod(side_file := f"{locations.database()}-shm", 0o400)  # as SQLite leaves it after opening a read-only store
    assert cli.json("backfill")["memories"] == 1
    assert os.stat(side_file).st_mode & 0o777 == 0o600


def test_the_store_is_for_its_owner_only_whatever_the_umask(home, monkeypatch, transcript):
    monkeypatch.setenv("MINER_HOME", str(home / "new"))
    transcript.user_says("Hello.")
    assert run("miner", "backfill", umask=0).returncode == 0
    assert [path for path in [home / "new", *(home / "new").iterdir()] if path.stat().st_mode & 0o077] == []
    os.chmod(locations.database(), 0o644)
    run("miner", "list")
    assert os.stat(locations.database()).st_mode & 0o777 == 0o600
