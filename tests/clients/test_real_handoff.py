"""Each agent takes over from the other."""

from tests.clients.test_real_codex import runs


def test_codex_takes_over_from_claude_code_through_mcp(cli, clients):
    cli("setup", "--yes", "--no-service")
    clients.claude("Add the zeppelin page", "The mooring is still missing.")
    cli("backfill")
    clients.codex("Take over", runs("sleep 5"), ["exec", "text(await tools.mcp__miner__handoff({}));"])
    assert clients.was_sent("Claude Code session", "zeppelin page", "mooring is still missing")
    assert not clients.was_sent("STILL RUNNING")


def test_claude_code_takes_over_from_codex_with_the_plugins_command(cli, clients, plugin):
    clients.codex("Add the zeppelin page", "The mooring is still missing.")
    cli("backfill")
    clients.claude("Hello there", ["Bash", {"command": "miner handoff $CLAUDE_CODE_SESSION_ID | head -3"}])
    assert clients.was_sent("is STILL RUNNING") and not clients.was_sent("zeppelin")
    run = ["Bash", {"command": "miner handoff"}]
    clients.claude("/miner:handoff", run, allow="Read")
    assert clients.was_sent("Codex session", "zeppelin page", "mooring is still missing")
