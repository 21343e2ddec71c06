"""A full disk, made by forbidding the process to grow any file, and a read-only folder."""

import json
import os
import resource
import shutil
import sqlite3
from pathlib import Path

import pytest

from miner.store.database_file import connect_read_only
from miner.system import locations
from tests.processes import run

PUSH = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push origin main"}}


def on_a_full_disk(*command, **options):
    return run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)), **options)


@pytest.fixture
def guarded(cli):
    cli("add", "Never push to main.")
    cli("guard", "on", 1, "--forbid", "git push main")


def test_on_a_full_disk_guards_recall_list_and_export_work_and_a_write_names_the_cause(guarded):
    assert "deny" in on_a_full_disk("miner-hook", input=json.dumps(PUSH)).stdout
    assert "[m:1]" in on_a_full_disk("miner-hook", input='{"hook_event_name": "SessionStart"}').stdout
    assert all("Never push" in on_a_full_disk("miner", command).stdout for command in ("list", "export"))
    refused = on_a_full_disk("miner", "add", "Use bun.")
    assert (refused.returncode, "full" in refused.stderr) == (1, True)


def test_a_read_only_connection_sees_what_is_only_in_the_log(store, guarded, tmp_path):
    for ending in ("", "-wal"):
        shutil.copy(f"{store.path}{ending}", tmp_path / f"a copy?.db{ending}")
    before = {path: path.read_bytes() for path in tmp_path.glob("a copy*")}
    connection = connect_read_only(str(tmp_path / "a copy?.db"))
    assert connection.execute("SELECT summary FROM memories").fetchall() == [("Never push to main.",)]
    connection.close()
    assert {path: path.read_bytes() for path in tmp_path.glob("a copy*")} == before


@pytest.mark.skipif(os.geteuid() == 0, reason="a folder's mode does not stop root")
def test_a_store_in_a_read_only_folder_is_listed_and_backed_up_elsewhere(cli, guarded, tmp_path):
    Path(locations.home()).chmod(0o500)
    try:
        assert len(cli.json("list")) == 1
        cli("backup", tmp_path / "copy.db")
    finally:
        Path(locations.home()).chmod(0o700)
    assert sqlite3.connect(tmp_path / "copy.db").execute("SELECT count(*) FROM guards").fetchone() == (1,)
