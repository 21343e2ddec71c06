import os
from pathlib import Path

import pytest

from miner.admin import service
from miner.system import locations

LOGGED_IN = '{"loggedIn": true, "authMethod": "claude.ai", "apiProvider": "firstParty", "email": "a@example.com"}'


@pytest.fixture(autouse=True)
def service_manager(home, monkeypatch, configure):
    """Stands in for systemctl and launchctl, so that no test touches the user's real services."""
    configure('[embedding]\nbackend = "none"\n')
    monkeypatch.setattr(service, "START_SECONDS", 0)
    (folder := home / "bin").mkdir()
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text("#!/bin/sh\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("answer", ["n\n", ""])
def test_setup_says_what_it_will_change_and_waits_for_a_yes(cli, home, answer):
    plan = cli("setup", input=answer, status=1).output
    assert all(str(path) in plan for path in (locations.database(), service.path(), home / ".claude/settings.json"))
    assert not (
        os.path.exists(locations.database()) or service.path().exists() or cli.json("hooks", "status")["installed"]
    )


def test_uninstall_undoes_setup_and_keeps_the_data(cli, home, transcript):
    (home / ".codex").mkdir()
    transcript.user_says("where is zanzibar?")
    cli("setup", input="y\n")
    assert service.path().exists() and cli.json("hooks", "status", "--agent", "codex")["installed"]
    assert "memories stay" in cli("uninstall", "--yes").stdout
    assert not service.path().exists() and "miner" not in (home / ".claude/settings.json").read_text()
    assert not cli.json("hooks", "status", "--agent", "codex")["installed"]
    assert len(cli.json("search", "-c", "zanzibar")) == 1


def test_settings_that_cannot_be_parsed_stop_setup_before_it_changes_anything(cli, home):
    (home / ".claude/settings.json").write_text("{")
    assert "not valid JSON" in cli("setup", "--yes", status=1).output
    assert not service.path().exists()


def test_deleting_the_data_spares_what_is_not_miners(cli, transcript, agent):
    transcript.user_says("hello")
    cli("setup", "--yes", "--no-service")
    cli("backup")
    agent.starts()
    Path(locations.home(), "mine.txt").touch()
    cli("uninstall", "--yes", "--delete-data")
    assert os.listdir(locations.home()) == ["mine.txt"] and transcript.path.exists()


def test_setup_points_to_review_and_shows_what_a_session_will_be_told(cli, remember):
    told, held = remember("Deploy with fly."), remember("Sign commits.", confirmed=False)
    shown = cli("setup", "--yes", "--no-service").stdout
    assert "1 suggestion to keep" in shown and f"[m:{told}] Deploy with fly." in shown and f"[m:{held}]" not in shown
    assert cli.json("recalls") == []


@pytest.mark.parametrize(
    ("options", "keys", "backend"),
    [
        ([], "y\ny\n", "claude"),
        ([], "y\n\n", "offline"),
        (["--yes"], "", "offline"),
        (["--yes", "--scribe", "claude"], "", "claude"),
    ],
)
def test_setup_says_what_a_model_would_be_sent_and_sends_nothing_itself(cli, home, transcript, options, keys, backend):
    (home / "bin/claude").write_text(f"#!/bin/sh\n[ $1 = auth ] && echo '{LOGGED_IN}' || touch {home}/ran\n")
    (home / "bin/claude").chmod(0o755)
    transcript.user_says("tidy the parser")
    said = cli("setup", *options, input=keys).stdout
    assert ("1 session in 1 call" in said) == (options != ["--yes"])
    assert cli.json("config")["scribe"]["backend"] == backend and not (home / "ran").exists()


def test_switching_the_scribe_keeps_the_users_file(cli, configure):
    configure('# mine\n[embedding]\nbackend = "none"\n[scribe]\ntokens_per_day = 5\n')
    assert "scribe.model" in cli("setup", "--yes", "--scribe", "openai", status=1).stderr
    assert not service.path().exists()
    cli("setup", "--yes", "--scribe", "claude")
    scribe = cli.json("config")["scribe"]
    assert (scribe["model"], scribe["tokens_per_day"]) == ("sonnet", 5)
    assert Path(locations.config()).read_text().startswith("# mine")
