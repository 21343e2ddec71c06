import json

import pytest

from tests.recalling import Agent, by_text
from tests.store.test_unwritable import on_a_full_disk


class Session(Agent):
    def lints(self, command="make lint", ends="PostToolUse", output="", **given):
        call = {"tool_name": "Bash", "tool_input": {"command": command} | given, "tool_use_id": "call-1"}
        self.send("PreToolUse", **call)
        if ends:
            self.send(ends, **call, tool_response={"stdout": output}, error=f"Exit code 1\n{output}")

    def is_sent_back(self, **fields):
        self.send("Stop", **fields)
        return self.output.get("decision") == "block"


@pytest.fixture
def session(cli, remember):
    cli("guard", "on", remember("Lint before you finish."), "--require", "make lint", "--before-finish")
    session = Session(by_text)
    session.opens("a.py", "Edit")
    return session


def test_the_agent_is_sent_back_once_with_the_rule(session):
    assert session.is_sent_back() and "Lint before you finish." in session.output["reason"]
    session.opens("a.py", "Edit")
    assert not session.is_sent_back(stop_hook_active=True) and not session.is_sent_back()


@pytest.mark.parametrize(
    ("how", "counts"),
    [
        ({}, True),
        ({"command": "docker compose exec web make lint | tail", "output": "0 errors"}, True),
        ({"command": "make lint | grep error", "ends": "PostToolUseFailure"}, True),
        ({"command": "set -o pipefail; make lint | grep error", "ends": "PostToolUseFailure"}, False),
        ({"command": "make lint 2>&1 | tail", "output": "make: *** [lint] Error 1"}, False),
        ({"command": "make lint && echo x > a.py"}, False),
        ({"command": "echo make lint"}, False),
        ({"command": "make lint >/dev/null 2>&1; echo $?", "output": "1"}, False),
        ({"command": "make lint >/dev/null 2>&1; echo $?", "output": "0"}, True),
        ({"command": 'make lint; rc=$?; echo "lint gave $rc"; ls', "output": "lint gave 2\na.py"}, False),
        ({"command": "make lint | tail; echo rc=${PIPESTATUS[0]}", "output": "rc=2"}, False),
        ({"command": "make lint && echo fine || echo broken", "output": "broken"}, False),
        ({"command": "make lint && echo fine || echo broken", "output": "fine"}, True),
        ({"command": "make lint >/dev/null 2>&1 || true"}, False),
        ({"command": "make lint &"}, False),
        ({"command": "test -f Makefile && make lint; true"}, False),
        ({"command": "cd nope && make lint; ls", "output": "bash: line 1: cd: nope: No such file or directory"}, False),
        ({"command": "cd nope && make lint | grep -v x", "ends": "PostToolUseFailure", "output": "cd: nope"}, False),
        ({"command": "make lint | grep passed", "ends": "PostToolUseFailure"}, False),
        ({"command": "cd web && make lint 2>&1 | tail -3; git status", "output": "clean"}, True),
        ({"command": "(cd ../other && make lint)"}, False),
        ({"command": "make -C ../other lint"}, False),
        ({"ends": "PostToolUseFailure"}, False),
        ({"ends": None}, False),
        ({"run_in_background": True}, False),
    ],
)
def test_only_a_step_that_passed_after_the_last_edit_counts(session, how, counts):
    session.lints(**how)
    assert session.is_sent_back() != counts


def test_an_edit_that_failed_or_lies_outside_the_project_makes_no_step_due(session, home):
    def edits(path, call_id, ends=""):
        for name in filter(None, ["PreToolUse", ends]):
            session.send(name, tool_name="Edit", tool_input={"file_path": str(path)}, tool_use_id=call_id)

    session.lints()
    edits("/home/me/.claude/plans/cart.md", "a")
    edits("a.py", "b", "PostToolUseFailure")
    assert not session.is_sent_back()
    edits("a.py", "c")
    edits("b.py", "d", "PostToolUseFailure")
    assert session.is_sent_back()
    edits("a.py", "e", "PostToolUseFailure")
    assert not session.is_sent_back()
    session.runs("git apply fix.patch")
    assert session.is_sent_back()


def test_nobody_is_sent_back_for_a_turn_that_the_user_interrupted(session):
    session.hears("stop, only explain it")
    assert not session.is_sent_back()
    session.opens("a.py", "Edit")
    session.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": "sleep 9"}, is_interrupt=True)
    assert not session.is_sent_back()


def test_a_step_can_be_limited_to_edits_of_some_files(cli, remember):
    cli("guard", "on", remember("Compile the paper."), "--require", "latexmk", "--before-finish", "--in", "*.tex")
    session = Session(by_text)
    session.opens("notes.md", "Edit")
    assert not session.is_sent_back()
    session.opens("main.tex", "Edit")
    assert session.is_sent_back()


def test_a_full_disk_does_not_make_a_finished_step_look_undone(session):
    session.answer = lambda event: json.loads(on_a_full_disk("miner-hook", input=json.dumps(event)).stdout or "{}")
    session.lints()
    assert not session.is_sent_back()
    session.opens("a.py", "Edit")
    assert session.is_sent_back()
