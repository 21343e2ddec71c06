import pytest

from miner.text import redact
from tests.processes import hook, run
from tests.stores import files_holding

SECRET = "hunter2hunter2"


def test_planted_secrets_reach_no_byte_of_the_store_the_logs_or_an_export(cli, home, store, new_transcript):
    for day in (1, 2, 3):
        transcript = new_transcript(day=day).user_says(f"From now on, always log in first. The password is {SECRET}")
        transcript.agent_says(f"I'll set DB_PASSWORD={SECRET}").user_queues(f"or try postgres://me:{SECRET}@db/shop")
        transcript.agent_runs(f"deploy --api-key {SECRET}", fails=f"unknown flag --api-key; invalid token {SECRET}")
        transcript.agent_runs(f"deploy --token {SECRET}", output="ok").agent_runs(f"gpg --passphrase {SECRET}")
        transcript.agent_calls("mcp__db__open", password=SECRET).record(f"token={SECRET}")
    assert run("miner", "run", "--once").returncode == 0
    cli("add", f"Deploy with --token {SECRET}")
    assert store.value("SELECT count(*) FROM events WHERE text || command LIKE '%[REDACTED]%'") == 21
    assert files_holding(home / "miner", SECRET) == []
    assert SECRET not in cli("export").stdout


@pytest.mark.parametrize("first_reader", ["cli", "hook"])
def test_a_store_from_a_weaker_redactor_is_redacted_again_before_anything_shows_it(
    cli, home, transcript, monkeypatch, first_reader
):
    transcript.user_says(f"From now on, always deploy with --token {SECRET} from the vault.")
    with monkeypatch.context() as patch:
        patch.setattr(redact, "VERSION", redact.VERSION - 1)
        patch.setattr(redact.labelled, "find", lambda text, lowered: [])
        cli("backfill")
        cli("add", f"The staging password is {SECRET}")
    assert files_holding(home / "miner", SECRET) == ["miner.db"]
    if first_reader == "hook":
        assert "password is [REDACTED]" in hook()
    assert "password is [REDACTED]" in cli("search", "staging").stdout
    assert files_holding(home / "miner", SECRET) == []
