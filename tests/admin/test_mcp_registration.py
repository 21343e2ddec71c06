import json
import shutil
import tomllib

import pytest

THEIR_JSON = {"userID": "Zoë", "mcpServers": {"other": {"command": "other"}}}
THEIR_TOML = '# my settings\nmodel = "big"  # the best\n\n[mcp_servers.other]\ncommand = "other"\n'


@pytest.fixture(autouse=True)
def both_agents(home, configure):
    configure('[embedding]\nbackend = "none"\n')
    (home / ".codex").mkdir()
    (home / ".claude.json").write_text(json.dumps(THEIR_JSON))
    (home / ".codex/config.toml").write_text(THEIR_TOML)


def checked(cli):
    return next(check for check in cli.json("doctor") if check["check"] == "mcp")


def test_setup_registers_the_server_with_both_agents_and_uninstall_restores_the_rest(cli, home):
    assert "Claude Code: not registered" in checked(cli)["detail"] and "Codex: not" in checked(cli)["detail"]
    cli("setup", "--yes", "--no-service")
    assert cli("setup", "--yes", "--no-service").stdout.count("server is already") == 2
    for_claude = json.loads((home / ".claude.json").read_text())["mcpServers"]["miner"]
    assert for_claude == tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["miner"]
    assert (for_claude["command"], for_claude["args"]) == (shutil.which("miner"), ["mcp"])
    assert for_claude["env"]["MINER_HOME"] == str(home / "miner")
    assert checked(cli)["level"] == "ok"
    cli("uninstall", "--yes")
    assert json.loads((home / ".claude.json").read_text()) == THEIR_JSON
    assert (home / ".codex/config.toml").read_text().rstrip() == THEIR_TOML.rstrip()


def test_an_older_installation_is_replaced_and_keeps_its_options(cli, home):
    (path := home / ".codex/config.toml").write_text('[mcp_servers.miner]\ncommand = "/old/miner"\nenabled = false\n')
    assert "does not exist" in checked(cli)["detail"]
    cli("setup", "--yes", "--no-service")
    server = tomllib.loads(path.read_text())["mcp_servers"]["miner"]
    assert (server["command"], server["enabled"]) == (shutil.which("miner"), False)


@pytest.mark.parametrize("text", ["model = ", "mcp_servers = 5"])
def test_a_file_that_cannot_be_parsed_is_left_untouched(cli, home, text):
    (home / ".codex/config.toml").write_text(text)
    assert "It is untouched" in cli("setup", "--yes", "--no-service", status=1).output
    assert (home / ".codex/config.toml").read_text() == text
