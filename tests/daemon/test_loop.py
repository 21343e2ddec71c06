import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import miner
from miner.store.locks import mining_lock
from miner.system import locations
from tests.processes import daemon, eventually, hook, ping, run
from tests.stores import RULE


@pytest.fixture(autouse=True)
def quick(configure):
    configure('[schedule]\ndebounce = "100ms"\n[embedding]\nbackend = "none"')


def test_a_rule_appended_to_a_transcript_becomes_a_memory_long_before_the_next_scheduled_pass(
    cli, transcript, configure
):
    configure("")
    transcript.user_says("Add a footer.")
    with daemon():
        transcript.user_says(RULE)
        [memory] = eventually(lambda: cli.json("list"))
        assert "linter" in memory["summary"]
        assert f"[m:{memory['id']}]" in hook()


def test_calls_that_worked_are_stored_without_a_pass(cli, transcript):
    transcript.user_says("Add a footer.").agent_says("I will look around.")
    with daemon():
        for count in (3, 4, 5):
            transcript.agent_runs(f"grep -rn footer{count} src")
            eventually(lambda count=count: cli.json("status")["counts"]["events"] == count)
        assert (ping()["passes"], ping()["mining"]) == (1, False)


def test_a_source_folder_that_appears_later_or_again_is_watched(cli, home, new_transcript):
    shutil.rmtree(home / ".claude")
    with daemon():
        for count in (1, 2):
            new_transcript().user_says("Hello.")
            eventually(lambda count=count: cli.json("status")["counts"]["sessions"] == count)
            shutil.rmtree(home / ".claude")


def test_passes_follow_a_changed_interval(configure):
    with daemon():
        configure('[schedule]\ninterval = "200ms"\n[embedding]\nbackend = "none"')
        assert eventually(lambda: ping().get("passes", 0) > 3)


def test_a_second_daemon_is_refused_and_sigterm_ends_the_first_cleanly(cli):
    with daemon() as first:
        second = run("miner", "run")
        assert (second.returncode, "already running" in second.stderr) == (1, True)
        assert cli.json("status")["daemon"]["pid"] == first.pid
        assert os.stat(locations.socket()).st_mode & 0o077 == 0
    assert first.returncode == 0
    assert not os.path.exists(locations.socket())
    assert cli.json("status")["daemon"]["running"] is False


def test_what_a_killed_daemon_left_keeps_no_new_one_out():
    with daemon() as first:
        first.kill()
    assert os.path.exists(locations.socket())
    with daemon() as second:
        assert ping()["pid"] == second.pid


def children_of(pid):
    rows = [line.split() for line in run("ps", "-A", "-o", "pid=,ppid=,nice=").stdout.splitlines()]
    return [(int(child), int(nice)) for child, parent, nice in rows if int(parent) == pid]


def is_alive(pid):
    return run("ps", "-o", "stat=", "-p", pid).stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_pass_runs_at_low_priority_never_delays_a_hook_and_ends_with_the_daemon(cli, store, ending):
    cli("add", "Always run the linter.")
    with mining_lock(store.path), daemon(passes=0) as process:
        [worker] = eventually(lambda: [child for child, nice in children_of(process.pid) if nice >= 10])
        assert "linter" in hook()
        process.send_signal(ending)
        assert eventually(lambda: not is_alive(worker))


def test_a_scribe_that_forks_and_hangs_leaves_no_descendant_when_the_daemon_stops(cli, configure, transcript, tmp_path):
    pids = tmp_path / "pids"
    command = json.dumps(["sh", "-c", f"sleep 600 & echo $$ $! > {pids}; wait"])
    configure(f'[embedding]\nbackend = "none"\n[scribe]\nbackend = "command"\ncommand = {command}')
    transcript.user_says(RULE).agent_says("I will.")
    cli("consent", input="y\n")
    with daemon(passes=0):
        descendants = eventually(lambda: pids.exists() and pids.read_text().split())
    assert eventually(lambda: not any(map(is_alive, descendants)))


def test_a_stopped_daemon_does_not_count_as_running_and_hooks_answer_without_it(cli):
    cli("add", "Always run the linter.")
    with daemon() as process:
        process.send_signal(signal.SIGSTOP)
        try:
            assert cli.json("status")["daemon"]["running"] is False
            assert "linter" in hook()
        finally:
            process.send_signal(signal.SIGCONT)


def test_a_home_too_long_for_a_socket_works(home, monkeypatch, configure):
    monkeypatch.setenv("MINER_HOME", str(home / ("long" * 40)))
    configure('[embedding]\nbackend = "none"')
    with daemon():
        assert Path(locations.socket()).parent.stat().st_mode & 0o077 == 0


def test_a_bad_request_does_not_disturb_the_daemon():
    with daemon():
        for request in (b"", b"{\n", b"[]\n", b'{"event": 5}\n'):
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(locations.socket())
                connection.sendall(request)
        assert ping()["faults"] == []


def test_a_failing_pass_is_shown_and_mining_goes_on_once_the_cause_is_gone(cli, configure, transcript):
    with daemon():
        configure("[schedule]\nintervall = 1")
        transcript.user_says(RULE)
        assert "intervall" in eventually(lambda: ping().get("faults"))[0]
        configure('[embedding]\nbackend = "none"')
        eventually(lambda: ping().get("faults") == [])
        assert len(cli.json("list")) == 1


def test_a_daemon_of_another_version_is_named_and_stops_once_the_store_is_migrated(cli, transcript):
    cli("add", "Always run the linter.")
    older = "import miner; miner.__version__ = '0.0.1'; from miner.cli.main import main; main(['run'])"
    with daemon(command=[sys.executable, "-c", older]) as process:
        assert f"version 0.0.1, but miner is {miner.__version__}" in cli("status").stdout
        assert "linter" in hook()
        database = sqlite3.connect(locations.database())
        database.execute("PRAGMA user_version = 99")
        transcript.user_says(RULE)
        assert eventually(process.poll) == 1
    assert database.execute("SELECT count(*) FROM events").fetchone() == (0,)


def test_once_makes_one_pass(cli, transcript):
    transcript.user_says(RULE)
    assert run("miner", "run", "--once").returncode == 0
    assert len(cli.json("list")) == 1


def test_the_daemon_two_backfills_hooks_and_the_cli_at_once_give_no_error_and_no_duplicate(cli, new_transcript):
    for day in range(1, 31):
        new_transcript(day=day).user_says(RULE).agent_runs("make", output="built").agent_says("Done.")
    commands = [["backfill"], ["backfill"], ["add", "Deploy only on weekdays."], ["list"], ["status"], ["backup"]]
    processes = [
        subprocess.Popen(["miner", *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for words in commands
    ]
    with daemon(passes=0):
        for number in range(5):
            hook(session=str(number))
        for process in processes:
            assert b"lock" not in process.communicate()[1]
            assert process.returncode == 0
        eventually(lambda: ping().get("passes"))
        assert ping()["faults"] == []
    assert cli.json("status")["counts"]["events"] == 90
    assert sorted(len(memory["sources"]) for memory in json.loads(run("miner", "list", "--json").stdout)) == [0, 30]
