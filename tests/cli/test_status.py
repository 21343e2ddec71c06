import logging
import os
import pty
import re
import subprocess
from pathlib import Path

import click

from miner.system import locations, logs
from tests.processes import run
from tests.stores import RULE


def test_status_counts_what_was_read_and_found(cli, transcript):
    transcript.user_says(RULE).agent_says("I will.")
    cli("backfill")
    status = cli.json("status")
    assert [status["counts"][name] for name in ("projects", "files", "sessions", "events", "memories")] == [
        1,
        1,
        1,
        2,
        1,
    ]
    assert status["last_pass"] and status["funnel"]
    assert "1 project, 1 session, 2 events" in cli("status").stdout


def test_doctor_passes_a_new_install_with_advice_and_fails_a_wrong_config(cli, configure):
    findings = {finding["check"]: finding for finding in cli.json("doctor")}
    assert (findings["store"]["level"], findings["hooks"]["level"]) == ("ok", "warning")
    assert "miner hooks install" in findings["hooks"]["detail"]
    configure("[schedule]\nintervall = 1")
    assert 'Did you mean "interval"?' in cli("doctor", status=1).stdout


def test_a_terminal_gets_a_table_and_a_pipe_plain_rows_and_neither_a_stored_escape_code(cli, new_transcript):
    new_transcript(cwd="/home/me/sh\x1b]0;owned\x07op").user_says("Hello.")
    cli("backfill")
    assert cli("project", "list").stdout == "shop\t1\t0\t/home/me/shop\n"
    ours, theirs = pty.openpty()
    subprocess.run(["miner", "project", "list"], stdout=theirs, check=True)
    shown = os.read(ours, 9999).decode()
    assert re.search(r"PROJECT +SESSIONS.*\nshop +1", click.unstyle(shown)) and "owned" not in shown


def test_the_completion_script_completes_commands(cli):
    script = run("miner", "completion", "bash").stdout
    done = run(
        "bash", "-c", f'{script}\nCOMP_WORDS=(miner backf); COMP_CWORD=1; _miner_completion miner; echo "$COMPREPLY"'
    )
    assert done.stdout.strip() == "backfill"


def test_logs_stay_bounded_and_hold_no_secret(monkeypatch):
    monkeypatch.setattr(logs, "LARGEST_LOG", 2000)
    monkeypatch.setattr(logging.getLogger("miner"), "handlers", [])
    logs.log_to_file("test.log")
    for _ in range(500):
        logging.getLogger("miner.test").warning("failed with DB_PASSWORD=%s", "hunter2")
    text = "".join(path.read_text() for path in Path(locations.logs()).iterdir())
    assert len(text) <= 4000 and "DB_PASSWORD=[REDACTED]" in text and "hunter2" not in text
