import signal
import subprocess
import sys
import tempfile

import pytest

from benchmarks import corpus
from benchmarks.crash import crashes
from miner.store.locks import mining_lock
from tests.processes import run
from tests.stores import RULE

HEAVY = {"onnxruntime", "tokenizers", "torch", "anthropic", "mcp", "flask", "huggingface_hub"}


def imported_by(*arguments):
    done = run(sys.executable, "-X", "importtime", "-c", "from miner.cli.main import main; main()", *arguments)
    assert done.returncode == 0, done.stderr
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_a_backfill_ends_with_a_summary_and_the_best_memories_and_a_second_changes_nothing(cli, store, transcript):
    transcript.user_says(RULE)
    output = cli("backfill").stdout
    assert "Read 1 of 1 transcript" in output and "1 new memory" in output and "linter" in output
    before = list(store.conn.iterdump())
    assert "0 new events" in cli("backfill", transcript.path).stdout
    assert list(store.conn.iterdump()) == before


def test_a_path_that_does_not_exist_is_an_error(cli, tmp_path):
    assert "no such file or folder" in cli("backfill", tmp_path / "nowhere", status=1).stderr


def test_with_no_transcripts_the_example_is_mined_into_a_scratch_store(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    best = cli.json("backfill", "--or-example")["best"]
    assert {"correction", "recovery"} <= {memory["trigger"] for memory in best}
    assert sum(len(memory["sources"]) > 1 for memory in best) >= 4
    assert cli.json("list") == []


def test_ctrl_c_says_how_to_go_on(store, cli, transcript):
    transcript.user_says(RULE)
    with mining_lock(store.path), subprocess.Popen(["miner", "backfill"], stderr=subprocess.PIPE, text=True) as process:
        assert "Waiting" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "goes on where it stopped" in process.stderr.read()
    assert (process.returncode, cli.json("backfill")["memories"]) == (1, 1)


def test_a_backfill_that_is_killed_and_run_again_ends_in_the_same_store(tmp_path):
    assert [fault for _, fault in crashes(corpus.generate(tmp_path / "corpus", 5), moments=3)] == [""] * 3


@pytest.mark.parametrize("command", ["--help", "list", "backfill"])
def test_help_a_listing_and_a_pass_with_nothing_new_load_no_model_and_no_sdk(cli, transcript, command):
    transcript.user_says(RULE)
    cli("backfill")
    assert imported_by(command) & (HEAVY | {"numpy"}) == set()


def test_a_pass_with_the_model_at_hand_opens_no_connection(cli, new_transcript):
    new_transcript().user_says(RULE)
    cli("backfill")
    new_transcript(day=2).user_says("No, never use npm here, use bun.")
    spy = (
        "import sys; sys.addaudithook(lambda name, _: name in ('socket.connect', 'socket.getaddrinfo') and print(name))"
    )
    done = run(sys.executable, "-c", f"{spy}; from miner.cli.main import main; main()", "backfill")
    assert "1 new event" in done.stdout and "socket." not in done.stdout
