import pytest

RULE = "Use bun here, never npm."


def runs(command):
    """The default model runs its commands through JavaScript."""
    return ["exec", f'text((await tools.exec_command({{cmd: "{command}"}})).output);']


@pytest.fixture
def rule(cli, clients):
    memory_id = cli.json("add", RULE, "--project", clients.folder)["id"]
    cli("setup", "--yes", "--no-service")
    return memory_id


def test_a_scripted_session_is_read_with_the_true_outcomes(cli, clients, store):
    clients.codex("Build it", runs("cat missing.txt"), runs("pwd"))
    cli("backfill")
    assert cli.json("status")["problems"] == []
    calls = store.execute("SELECT command, outcome FROM events WHERE kind = 'call' ORDER BY id").fetchall()
    assert calls == [("cat missing.txt", "failed"), ("pwd", "ok")]
    assert store.execute("SELECT text, doubt FROM events WHERE kind = 'prompt'").fetchall() == [
        ("Build it", "scripted")
    ]


def test_the_block_reaches_the_model_and_a_subagent(clients, rule):
    spawn = ["collaboration.spawn_agent", {"task_name": "kid", "message": "HELPER JOB", "fork_turns": "none"}]
    clients.codex("Ask a helper", spawn, ["collaboration.wait_agent", {"timeout_ms": 20000}])
    assert clients.was_sent("Ask a helper", f"[m:{rule}]")
    helpers = [request for request in clients.requests if "HELPER JOB" in request and "Ask a helper" not in request]
    assert helpers and all(RULE in request for request in helpers)


def test_a_guard_denies_a_command(cli, clients, rule):
    cli("guard", "on", rule, "--forbid", "touch")
    clients.codex("Make two files", runs("touch denied"), runs("mkdir allowed"))
    assert clients.was_sent("miner guard")
    assert [path.name for path in clients.folder.glob("[a-z]*")] == ["allowed"]


def test_the_server_that_setup_registered_answers(cli, clients, rule):
    cli("hooks", "uninstall", "--agent", "codex")
    clients.codex("Look it up", runs("sleep 5"), ["exec", 'text(await tools.mcp__miner__search({query: "bun"}));'])
    assert clients.was_sent(RULE)
