import json
import os
import subprocess
from pathlib import Path

import miner
from miner import clients
from tests.processes import daemon
from tests.recalling import SHOP
from tests.stores import RULE

PLUGIN = Path(__file__).parents[2] / "plugin"
HOOKS = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]


def fire(name, **environment):
    """Runs the plugin's hook as Claude Code does."""
    event = json.dumps({"hook_event_name": name, "cwd": SHOP})
    variables = os.environ | {"CLAUDE_PLUGIN_ROOT": str(PLUGIN)} | environment
    command = HOOKS[name][0]["hooks"][0]["command"]
    return subprocess.run(
        command, shell=True, input=event, env=variables, capture_output=True, text=True, check=True
    ).stdout


def test_the_plugin_has_the_version_and_the_hooks_of_the_program():
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == miner.__version__
    groups = [(event, group.get("matcher"), group["hooks"][0]) for event in HOOKS for group in HOOKS[event]]
    awaited = [(event, matcher, hook["timeout"]) for event, matcher, hook in groups if not hook.get("async")]
    assert tuple(awaited) == clients.named("claude").hooks


def test_it_answers_only_the_events_that_setup_wrote_no_hook_for(cli, remember, home):
    rule = remember(RULE)
    assert f"[m:{rule}]" in fire("SessionStart")
    cli("hooks", "install")
    settings = json.loads((path := home / ".claude/settings.json").read_text())
    del settings["hooks"]["SubagentStart"]
    path.write_text(json.dumps(settings))
    assert fire("SessionStart") == "" and f"[m:{rule}]" in fire("SubagentStart")


def test_without_miner_it_says_once_how_to_install_it():
    said = json.loads(fire("SessionStart", PATH="/usr/bin:/bin"))["systemMessage"]
    assert said.endswith(f"pipx install '{PLUGIN.parent}'")
    assert fire("UserPromptSubmit", PATH="/usr/bin:/bin") == fire("Stop", PATH="/usr/bin:/bin") == ""


def test_it_mines_at_the_end_of_a_turn_unless_a_daemon_runs(cli, configure, transcript):
    configure('[embedding]\nbackend = "none"\n[schedule]\ndebounce = "1h"')
    with daemon():
        transcript.user_says(RULE)
        assert (fire("Stop"), cli.json("list")) == ("", [])
    assert fire("Stop") == "" and len(cli.json("list")) == 1
