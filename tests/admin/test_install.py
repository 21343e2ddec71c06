import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builder import Transcript
from tests.recalling import SHOP
from tests.stores import ingest_all, prompts

THEIRS = {
    "env": {"NAME": "Zoë"},
    "permissions": {"allow": ["Bash(ls:*)"]},
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo miner-hook"}]}],
        "Stop": [],
    },
}


@pytest.fixture
def settings(home):
    return home / ".claude/settings.json"


@pytest.mark.parametrize("original", [THEIRS, {}, {"hooks": {}}, {"hooks": {"SessionStart": []}}])
def test_installing_twice_adds_each_hook_once_and_uninstalling_restores_the_rest(cli, settings, original):
    settings.write_text(json.dumps(original))
    cli("hooks", "install")
    assert "already" in cli("hooks", "install").stdout
    assert settings.read_text().count("/miner-hook") == 8 and len(cli.json("hooks", "status")["events"]) == 7
    assert json.loads(settings.with_name("settings.json.miner-backup").read_text()) == original
    cli("hooks", "uninstall")
    assert json.loads(settings.read_text()) == original
    assert not cli.json("hooks", "status")["installed"]


def test_an_older_installation_is_replaced_even_inside_anothers_group(cli, settings):
    other = {"type": "command", "command": "say done"}
    old = {"type": "command", "command": "'/old place/miner-hook'"}
    settings.write_text(json.dumps({"hooks": {"SessionStart": [{"hooks": [other, old]}]}}))
    assert "/old place/miner-hook does not exist" in cli("hooks", "status").stdout
    cli("hooks", "install")
    assert json.loads(settings.read_text())["hooks"]["SessionStart"][0]["hooks"][0] == other
    assert "/old place" not in settings.read_text()
    assert cli.json("hooks", "status")["problems"] == []


@pytest.mark.parametrize("text", ['{"hooks": {},}', "[]", '{"hooks": null}', '{"hooks": {"Stop": {}}}'])
def test_settings_that_cannot_be_parsed_are_refused_untouched(cli, settings, text):
    settings.write_text(text)
    for action in ("install", "uninstall"):
        assert "It is untouched" in cli("hooks", action, status=1).output
    assert settings.read_text() == text


def test_a_linked_file_stays_linked_with_its_mode(cli, settings, home):
    (real := home / "dotfiles.json").write_text("\ufeff{}\r\n")
    real.chmod(0o640)
    settings.symlink_to(real)
    cli("hooks", "install")
    assert settings.is_symlink() and "miner-hook" in real.read_text() and real.stat().st_mode & 0o777 == 0o640


def test_the_command_works_from_a_path_with_a_space_and_a_bare_environment(settings, home, remember):
    rule = remember("Use bun here, never npm.")
    (tools := home / "My Tools").mkdir()
    for name in ("miner", "miner-hook"):
        shutil.copy(Path(sys.executable).with_name(name), tools)
    subprocess.run([tools / "miner", "hooks", "install"], check=True)
    command = json.loads(settings.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": SHOP})
    done = subprocess.run(["/bin/sh", "-c", command], input=event, env={}, capture_output=True, text=True)
    assert "My Tools" in command and f"[m:{rule}]" in done.stdout


def test_codex_gets_the_events_that_it_has(cli, settings, home):
    assert "Trust them" in cli("hooks", "install", "--agent", "codex").stdout
    hooks = json.loads((home / ".codex/hooks.json").read_text())["hooks"]
    assert list(hooks) == ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"]
    assert hooks["SessionStart"][0]["hooks"][0]["command"].endswith("miner-hook --codex") and not settings.exists()


def test_in_codex_no_other_hook_moves_and_ours_stay_as_they_were_trusted(cli, home):
    theirs = {"type": "command", "command": "team-check"}
    ours = {"type": "command", "command": "/old/miner-hook --codex", "timeout": 5}
    groups = [{"matcher": "Bash|apply_patch", "hooks": [ours, theirs]}, {"hooks": [ours]}, {"hooks": [theirs]}]
    (home / ".codex").mkdir()
    (path := home / ".codex/hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": groups}}))
    for action in ("install", "uninstall", "install"):
        cli("hooks", action, "--agent", "codex")
        groups = json.loads(path.read_text())["hooks"]["PreToolUse"]
        assert groups[0]["hooks"][1] == groups[2]["hooks"][0] == theirs and "/old/" not in str(groups)
    path.write_text(path.read_text().replace('"timeout": 60', '"timeout": 5'))
    assert "already" in cli("hooks", "install", "--agent", "codex").stdout


@pytest.mark.parametrize("how", ["installed", "copied"])
def test_every_config_folder_that_has_the_hooks_is_mined(cli, home, monkeypatch, store, agent, settings, how):
    Transcript(home / "work/projects").user_says("from the second account")
    cli("hooks", "install")
    with monkeypatch.context() as second_account:
        second_account.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
        if how == "installed":
            cli("hooks", "install")
        else:
            shutil.copy(settings, home / "work")
            agent.starts()
    ingest_all(store)
    assert prompts(store) == ["from the second account"]
    cli("uninstall", "--yes")
    assert "miner" not in (home / "work/settings.json").read_text()
    assert not any("/work/" in source["path"] for source in cli.json("status")["sources"])
