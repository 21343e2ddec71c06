import json
import os
import subprocess

import pytest

from tests.builder import Transcript
from tests.mining.journal.fake_api import FakeApi, entry
from tests.stores import files_holding

CLAUDE = """#!/bin/sh
folder=${CLAUDE_CONFIG_DIR:-$HOME/.claude}
case "$*" in "auth status") cat "$folder/status.json"; exit;; esac
{ printf "%s %s " "$folder" "${ANTHROPIC_BASE_URL:-direct}"; tr "\\n" " "; echo; } >> "$HOME/calls"
echo '{"entries": []}'
"""


def log_in(folder, email):
    folder.mkdir(exist_ok=True)
    status = {"loggedIn": True, "authMethod": "claude.ai", "apiProvider": "firstParty", "email": email}
    (folder / "status.json").write_text(json.dumps(status))


@pytest.fixture
def calls(home, configure, monkeypatch):
    """Puts a `claude` on the PATH that only takes notes. Returns a reader of each call's folder, address and prompt."""
    (home / "bin").mkdir()
    (home / "bin/claude").write_text(CLAUDE)
    (home / "bin/claude").chmod(0o755)
    (home / "calls").touch()
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    log_in(home / ".claude", "me@example.test")
    configure('[embedding]\nbackend = "none"\n[scribe]\nbackend = "claude"\n')
    return lambda: [line.split(" ", 2) for line in (home / "calls").read_text().splitlines()]


def problems(cli):
    return " ".join(cli.json("status")["scribe"]["problems"])


def test_the_daemon_sends_nothing_until_the_user_has_agreed_and_the_question_names_it_all(calls, cli, transcript):
    transcript.user_says("tidy the parser")
    cli("run", "--once")
    assert calls() == [] and "miner consent" in problems(cli)
    asked = cli("consent", input="n\n", status=1).stdout
    assert all(words in asked for words in ("me@example.test", "plan", "(Codex)", "(Claude Code)", "instruction files"))
    cli("consent", input="y\n")
    cli("run", "--once")
    assert (len(calls()), problems(cli)) == (1, "")


def test_a_process_without_the_shells_variables_keeps_to_the_gateway(calls, cli, new_transcript, monkeypatch, home):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9/gateway")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "opensesame")
    cli("consent", "--yes")
    assert files_holding(home / "miner", "opensesame") == []
    new_transcript().user_says("tidy the parser")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN")
    cli("run", "--once")
    assert calls() == [] and "ANTHROPIC_AUTH_TOKEN is not set" in problems(cli)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "opensesame")
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    cli("run", "--once")
    assert [call[1] for call in calls()] == ["http://127.0.0.1:9/gateway"]


@pytest.mark.parametrize("change", ["login", "settings"])
def test_a_destination_that_has_changed_gets_no_call_not_even_from_a_backfill(calls, cli, transcript, home, change):
    cli("backfill")
    if change == "login":
        log_in(home / ".claude", "other@example.test")
    else:
        (home / ".claude/settings.json").write_text('{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}}')
    transcript.user_says("tidy the parser")
    cli("backfill")
    assert calls() == [] and "you agreed to Anthropic, through Claude Code, as me@example.test" in problems(cli)
    cli("consent", "--yes")
    cli("backfill")
    assert (len(calls()), problems(cli)) == (1, "")


def test_each_login_sends_only_its_own_sessions_whichever_shell_runs(calls, cli, new_transcript, home, monkeypatch):
    cli("backfill")
    log_in(work := home / ".claude-work", "me@work.test")
    Transcript(work / "projects").user_says("tidy the payroll")
    new_transcript().user_says("tidy the blog")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(work))
    cli("hooks", "install")
    cli("backfill", "--estimate", home / ".claude/projects")
    cli("backfill")
    sent = {(call[0], "payroll" in call[2], "the blog" in call[2]) for call in calls()}
    assert sent == {(str(work), True, False), (str(home / ".claude"), False, True)}


def test_a_backfill_records_only_the_paths_that_it_names_and_never_undoes_a_withdrawal(api, cli, tmp_path, transcript):
    for name in ("named", "other"):
        Transcript(tmp_path / name).user_says(f"tidy the {name} parser")
    transcript.user_says("tidy the usual parser")
    cli("consent", "--withdraw")
    cli("backfill", "--estimate", tmp_path, transcript.path)
    cli("backfill", tmp_path / "named")
    assert [("named" in each, "other parser" in each, "usual parser" in each) for each in api.prompts] == [
        (True, False, False)
    ]


def test_an_entry_from_sessions_that_may_not_go_there_is_not_shown_either(api, cli, tmp_path, transcript):
    Transcript(tmp_path / "work").user_says("the payroll is zeppelin")
    api.decide = lambda prompt: [entry("The payroll is zeppelin.")] if len(api.prompts) == 1 else []
    cli("backfill", tmp_path / "work")
    cli("consent", "--withdraw", tmp_path / "work")
    transcript.user_says("tidy the parser")
    cli("backfill")
    assert ["zeppelin" in each for each in api.prompts] == [True, False]


def test_another_address_in_the_config_needs_a_new_consent(api, cli, transcript, configure):
    cli("backfill")
    other = FakeApi()
    configure(f'[embedding]\nbackend = "none"\n[scribe]\nbackend = "openai"\nmodel = "small"\nbase_url = "{other.url}"')
    transcript.user_says("tidy the parser")
    assert other.url in cli("backfill").stderr
    other.shutdown()
    assert api.prompts == other.prompts == []


def test_tracked_instruction_files_are_shown_but_not_to_one_who_agreed_before_they_were(
    api, cli, store, home, new_transcript
):
    (shop := home / "shop").mkdir()
    (shop / "CLAUDE.md").write_text(f"- Every migration needs a down step.\n- The token is ghp_{'a1B2' * 9} here.\n")
    (shop / "AGENTS.md").write_text("- This ignored file is private.\n")
    (shop / "CLAUDE.local.md").write_text("- This personal file is never shown, even if it is not ignored.\n")
    (shop / ".gitignore").write_text("AGENTS.md")
    for command in ("init", "add CLAUDE.md"):
        subprocess.run(["git", "-C", shop, *command.split()], check=True, capture_output=True)
    store.insert("meta", key="calls before consent", value="1")
    new_transcript(cwd=shop).user_says("tidy the parser")
    assert "May the model also see the instruction files" in cli("backfill").stderr
    cli("consent", "--yes")
    new_transcript(cwd=shop, day=2).user_says("tidy the lexer")
    cli("backfill")
    assert ["down step" in each for each in api.prompts] == [False, True]
    assert "ghp_" not in api.prompts[1] and "ignored" not in api.prompts[1]


def test_the_question_counts_unread_sessions_and_a_no_holds_for_a_backfill(calls, cli, transcript):
    transcript.user_says("tidy the parser")
    assert "read 1 session in" in cli("consent", input="n\n", status=1).stdout
    cli("backfill")
    shown = cli("status").stdout
    assert calls() == [] and "0 to go" in shown and "lack of consent: 1 session." in shown


def test_a_yes_for_other_folders_leaves_a_withdrawal(calls, cli, home):
    withdrawn = [str(home / ".codex/sessions"), str(home / ".claude/projects/private")]
    cli("consent", "--withdraw", *withdrawn)
    cli("consent", "--yes")
    destinations = cli.json("status")["scribe"]["destinations"]
    assert sorted(path for path, destination in destinations.items() if not destination) == sorted(withdrawn)
