"""The `claude` scribe, through the real Claude Code."""

import json

import pytest

ANSWER = {"[miner scribe]": ['{"entries": [{"text": "Keep the files sorted.", "events": [1]}]}']}
LOUD = {"verbose": True, "viewMode": "verbose", "model": "opus", "effortLevel": "max", "language": "Klingon"}
COSTLY = {
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "64000",
    "CLAUDE_CODE_EFFORT_LEVEL": "max",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "0",
    "CLAUDE_CODE_EXTRA_BODY": '{"max_tokens": 50000}',
}


@pytest.fixture(autouse=True)
def unsorted(clients, configure, transcript):
    transcript.user_says("why are the files not sorted?")
    configure('[embedding]\nbackend = "none"\n[scribe]\nbackend = "claude"')


def test_the_users_settings_change_neither_the_call_nor_its_cap(cli, clients, home):
    (home / ".claude/settings.json").write_text(json.dumps(LOUD | {"outputStyle": "Explanatory", "env": COSTLY}))
    clients.run("miner", "backfill", script=ANSWER)
    [request] = map(json.loads, clients.requests)
    assert (request["max_tokens"], request["output_config"], request["tools"]) == (8000, {"effort": "low"}, [])
    assert "sonnet" in request["model"] and not clients.was_sent("Klingon") and not clients.was_sent("Explanatory")
    assert [memory["summary"] for memory in cli.json("list") if memory["told"]] == ["Keep the files sorted."]


def test_a_service_reaches_the_shells_gateway_or_sends_nothing(cli, clients):
    assert "A key pays" in clients.run("miner", "consent", "--yes")
    del clients.environment["ANTHROPIC_BASE_URL"]
    token = clients.environment.pop("ANTHROPIC_AUTH_TOKEN")
    clients.run("miner", "run", "--once", script=ANSWER)
    assert clients.requests == [] and "ANTHROPIC_AUTH_TOKEN is not set" in cli("status").stdout
    clients.environment["ANTHROPIC_AUTH_TOKEN"] = token
    clients.run("miner", "run", "--once", script=ANSWER)
    assert clients.was_sent("not sorted")


def test_a_key_that_the_settings_gain_later_stops_the_calls(cli, clients, home):
    clients.run("miner", "consent", "--yes")
    (home / ".claude/settings.json").write_text('{"apiKeyHelper": "echo another-made-up-key"}')
    clients.run("miner", "backfill", script=ANSWER)
    assert clients.requests == [] and "you agreed to" in cli("status").stdout


def test_doctor_tries_a_call(clients):
    assert "answered a test call" in clients.run(
        "miner", "doctor", "--call", script={"[miner scribe]": ['{"entries":[]}']}
    )
