import subprocess

import pytest

from tests.guards.test_steps import Session
from tests.recalling import by_text


@pytest.fixture
def code(home):
    for name in ("shop", "notes"):
        subprocess.run(["git", "init", "-qb", "main", home / "code" / name], check=True)
        (home / "code" / name / ".env").write_text(f"KEY={name}")
        (home / "code" / name / "dist").mkdir()
    return home / "code"


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        (["--forbid", "git commit", "--on-branch", "main"], "cd {} && git commit -m x"),
        (["--forbid", "git commit"], "git -C {} commit -m x"),
        (["--forbid", "npm"], "npm --prefix {} ci"),
        (["--forbid-edit", "dist"], "touch {}/dist/a.js"),
        (["--forbid-edit", "dist"], "rm -r {}"),
        (["--forbid-read", ".env"], "grep -r KEY {}"),
        (["--forbid-text", "TODO"], "echo TODO > {}/a.py"),
        (["--forbid-text", "TODO"], "git -C {} commit -m TODO"),
        (["--require", "make lint", "--before", "git push"], "cd {} && git push"),
    ],
)
def test_a_guard_follows_what_the_call_touches_and_not_the_session(cli, remember, code, flags, line):
    cli("guard", "on", remember("A rule.", project=code / "shop"), *flags)
    for cwd, up in ((code, ""), (code / "shop", "../"), (code / "notes", "../")):
        session = Session(by_text, cwd)
        assert [bool(session.runs(line.format(up + name))) for name in ("shop", "notes")] == [True, False]


def test_a_place_in_no_project_counts_as_the_sessions(cli, remember, code):
    cli("guard", "on", remember("A rule.", project=code / "shop"), "--forbid", "npm")
    for line in ("cd /opt && npm i", 'cd "$DIR" && npm i'):
        assert Session(by_text, code / "shop").runs(line) and not Session(by_text, code / "notes").runs(line)


def test_a_step_counts_in_the_checkout_where_it_ran(cli, remember, code):
    cli("guard", "on", remember("A rule.", project=None), "--require", "make lint", "--before", "git push")
    session = Session(by_text, code)
    call = {"tool_name": "Bash", "tool_input": {"command": "cd shop && make lint"}, "tool_use_id": "a"}
    session.send("PreToolUse", **call)
    session.send("PostToolUse", **call, cwd=str(code / "shop"))
    session.opens("notes/a.md", "Write")
    assert not session.runs("git -C shop push") and session.runs("git -C notes push")
    session.opens("shop/a.py", "Write")
    assert session.runs("git -C shop push")


@pytest.mark.parametrize(
    ("flags", "is_denied"),
    [(["--forbid-edit", "*.md"], False), (["--forbid-text", "TODO"], False), (["--forbid-edit", "MEMORY.md"], True)],
)
def test_the_agents_own_files_are_guarded_only_by_name(cli, remember, code, monkeypatch, flags, is_denied):
    cli("guard", "on", remember("A rule.", project=code / "shop"), *flags)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/home/me/.claude")  # the test's own home is a temporary folder
    assert bool(Session(by_text, code / "shop").runs("echo TODO > /home/me/.claude/projects/x/MEMORY.md")) == is_denied
