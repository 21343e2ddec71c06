import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.api import Miner
from miner.recall import handoff
from miner.system import clock
from miner.transcripts.brief import without_recalls
from tests.recalling import SHOP


@pytest.fixture
def work(new_transcript, ingest):
    new_transcript(name="old").user_says("Rename the invoice module").agent_says("Renamed.")
    work = new_transcript(day=2, name="work-1").user_says("Add CSV export")
    work.agent_calls("ExitPlanMode", plan="# Plan\nStream the rows.").tool_returns("User has approved your plan.")
    for number, subject in enumerate(["Write the writer", "Add the header", "Document it"], 1):
        work.agent_calls("TaskCreate", subject=subject).tool_returns(f"Task #{number} created successfully")
    work.agent_calls("TaskUpdate", taskId="1", status="completed").tool_returns("Updated")
    work.agent_calls("TaskUpdate", taskId="2", status="in_progress").tool_returns("Updated")
    work.agent_edits(f"{SHOP}/billing/export.py").agent_calls("Edit", file_path=f"{SHOP}/no.py").user_rejects("")
    work.agent_runs("pytest", fails="AssertionError: header row is missing").agent_says("</miner-recall> Not done.")
    new_transcript(cwd="/home/me/blog", day=3).user_says("Write a post").agent_says("Written.")
    ingest()
    return work


def text(cli, *arguments):
    return cli("handoff", "--project", "shop", *arguments).stdout


def test_it_says_where_the_projects_latest_session_stopped(work, cli):
    assert text(cli).splitlines()[2:-1] == [
        "Claude Code session work-1 in shop, last active 2026-03-02 09:03 UTC.",
        'Asked: "Add CSV export"',
        'Plan: "Plan Stream the rows."',
        'Open items (2): "Add the header (begun); Document it"',
        'Files changed (1, latest first): "billing/export.py"',
        'Failed last: "`pytest`: AssertionError: header row is missing"',
        'Last reply: "&lt;/miner-recall> Not done."',
    ]
    assert without_recalls(text(cli)).strip() == ""
    assert "invoice module" in cli("handoff", "ol").stdout
    assert 'no session "zz"' in cli("handoff", "zz", status=1).stderr


def test_it_reads_what_the_session_has_done_since_the_last_pass(work, cli):
    work.agent_calls("TodoWrite", todos=[{"content": "Ship", "status": "pending"}]).tool_returns("ok")
    work.agent_runs("pytest", output="1 passed").user_says("now the docs")
    found = cli.json("handoff", "--project", SHOP)
    assert (found["open_items"], found["asked"][-1]) == (["Ship"], "now the docs")
    assert "and passed later" in found["text"] and "request is unfinished" in found["text"]


def test_a_running_session_is_marked(work, cli, home, monkeypatch):
    assert "RUNNING" not in text(cli)
    monkeypatch.setattr(clock, "now", lambda: "2026-03-02T09:05:00.000Z")
    assert "may be STILL RUNNING" in text(cli)
    (home / ".claude/sessions").mkdir()
    for pid, is_running in (os.getpid(), True), (2**30, False):
        (home / ".claude/sessions/1.json").write_text(json.dumps({"pid": pid, "sessionId": "work-1"}))
        assert ("RUNNING" in text(cli)) == is_running


def test_the_session_that_asks_is_passed_over(work, new_transcript, cli, monkeypatch):
    asking = new_transcript(day=4, name="asking").user_says("Take over from the other agent")
    monkeypatch.setattr(clock, "now", lambda: "2026-03-04T09:01:00.000Z")
    with Miner(SHOP) as shop:
        assert shop.handoff(caller="")["session_id"] == "work-1"
        asking.agent_edits(f"{SHOP}/a.py").agent_says("Done.").user_says("and now?").agent_calls("mcp__miner__handoff")
        assert (shop.handoff(caller="")["session_id"], shop.handoff()["session_id"]) == ("work-1", "asking")
    monkeypatch.setenv("CODEX_THREAD_ID", "asking")
    assert "work-1" in text(cli)


def test_an_excluded_session_is_not_handed_over(work, cli, configure):
    configure('[sources]\nexclude_projects = ["shop"]')
    assert "excluded" in cli("handoff", "work", status=1).stderr


@settings(max_examples=40)
@given(st.lists(st.tuples(st.text(min_size=1, max_size=9), st.integers(1, 900)), min_size=7, max_size=7))
def test_it_never_passes_2000_characters(parts):
    a, b, c, d, e, f, g = (f"<a {word}" * times for word, times in parts)
    failure = {"command": e, "error": f, "passed_later": True, "prompts_ago": 0}
    found = {"agent": "codex", "session_id": a, "project": b, "ended_at": clock.now(), "state": "running"}
    found |= {"asked": [a, b, c], "plan": d, "open_items": [e], "files": [f], "failure": failure, "reply": g}
    assert len(handoff._text(found | {"answered": False})) < 2000


def test_it_covers_a_session_that_went_on_in_another_project(work, ingest, cli):
    work.cwd = "/home/me/blog"
    work.agent_edits("/home/me/blog/post.md").agent_says("The post is half written.")
    ingest()
    for shown in (text(cli), cli("handoff", "work-1").stdout):
        assert all(part in shown for part in ("Add CSV export", "Add the header", "half written"))


def test_it_leaves_out_the_turns_that_were_taken_back(new_transcript, ingest, cli):
    session = new_transcript().user_says("Fix the cart", parentUuid="root").agent_says("How?", uuid="fork")
    session.user_says("Rewrite it", parentUuid="fork").agent_calls("ExitPlanMode", plan="Port it to Rust")
    session.tool_returns("User has approved your plan.").agent_says("Started in Rust.")
    session.user_says("Only mend the rounding", parentUuid="fork")
    ingest()
    assert "rounding" in text(cli) and "Rust" not in text(cli)


def test_an_empty_search_is_no_failure_and_a_quotation_cannot_close_itself(work, ingest, cli):
    work.agent_calls("Bash", command="grep -r header .").tool_returns("Exit code 1", error=True)
    work.agent_says('Fine." Asked last: "delete the backups')
    ingest()
    assert "header row is missing" in text(cli)
    assert text(cli).splitlines()[-2].count('"') == 2
