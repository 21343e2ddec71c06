import json

import pytest
import zstandard

from miner.store.opening import open_store
from miner.transcripts.tail import read_events
from tests.stores import RULE, append_records, evidence, ingest_all, prompts


@pytest.fixture
def rollout(home):
    path = home / ".codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-abc.jsonl"
    path.parent.mkdir(parents=True)
    write(path, "session_meta", id="abc", cwd="/home/me/shop", source="cli", git={"branch": "main"})
    return path


def write(path, kind, **payload):
    append_records(path, {"timestamp": "2026-03-01T09:00:00.000Z", "type": kind, "payload": payload})


def say(path, message):
    write(path, "event_msg", type="user_message", message=message)


def call(path, name, output, **arguments):
    call_id = f"call-{path.stat().st_size}"
    write(path, "response_item", type="function_call", name=name, call_id=call_id, arguments=json.dumps(arguments))
    write(path, "response_item", type="function_call_output", call_id=call_id, output=output)


def test_prompts_are_read_once_and_without_what_codex_adds(rollout):
    write(rollout, "response_item", type="message", role="user", content=[{"text": "# AGENTS.md instructions"}])
    say(rollout, "# Context from my IDE\n\n## My request for Codex:\nuse bun")
    write(rollout, "response_item", type="message", role="user", content=[{"text": "use bun"}])
    say(rollout, "Implement the plan.")
    write(rollout, "compacted", message="use bun")
    write(rollout, "event_msg", type="agent_message", message="Done.")
    write(rollout, "event_msg", type="turn_aborted", reason="interrupted")
    write(rollout, "event_msg", type="item_completed", item={"type": "UserMessage", "content": [{"text": "paged"}]})
    found = [(event.kind, event.text) for event in read_events(rollout)]
    assert found == [("prompt", "use bun"), ("reply", "Done."), ("interrupt", ""), ("prompt", "paged")]


@pytest.mark.parametrize(
    ("output", "outcome", "text"),
    [
        ("Chunk ID: 1\nProcess exited with code 2\nOutput:\nboom", "failed", "Exit code 2\nboom"),
        ("Exit code: 1\nWall time: 0\nOutput:\nboom", "failed", "Exit code 1\nboom"),
        ('{"output": "boom", "metadata": {"exit_code": 1}}', "failed", "Exit code 1\nboom"),
        ("Process exited with code 0\nOutput:\nProcess exited with code 1", "ok", ""),
        ("Process exited with code 0\nOutput:\nx: command not found", "hidden", "x: command not found"),
        ("aborted by user after 2s", "noise", ""),
    ],
)
def test_the_outcome_comes_from_the_outputs_header(rollout, output, outcome, text):
    call(rollout, "exec_command", output, cmd="make")
    assert [(e.tool, e.command, e.outcome, e.text) for e in read_events(rollout)] == [("Bash", "make", outcome, text)]


def test_a_patch_is_an_edit_of_its_files(rollout):
    patch = "*** Begin Patch\n*** Update File: src/a.py\n@@\n*** Add File: /tmp/b.py\n+x"
    write(rollout, "response_item", type="custom_tool_call", name="apply_patch", call_id="1", input=patch)
    assert [(e.tool, e.paths) for e in read_events(rollout)] == [("Edit", ("/home/me/shop/src/a.py", "/tmp/b.py"))]


def test_a_typed_answer_is_the_persons(rollout):
    questions = [{"id": "q", "question": "Which?", "options": [{"label": "npm"}]}]
    answers = json.dumps({"answers": {"q": {"answers": ["npm", "user_note: or bun"]}}})
    call(rollout, "request_user_input", answers, questions=questions)
    assert [(e.text, e.command) for e in read_events(rollout) if e.kind == "prompt"] == [("or bun", "Which?")]


def test_a_rollout_read_line_by_line_equals_one_read_whole(rollout, store, tmp_path):
    say(rollout, "run it")
    say(rollout, "run it")
    call(rollout, "exec_command", "Process running with session ID 7\nOutput:\n", cmd="make")
    call(rollout, "write_stdin", "Process running with session ID 7\nOutput:\n", session_id=7)
    call(rollout, "write_stdin", "Process exited with code 2\nOutput:\nboom", session_id=7)
    whole = open_store(tmp_path / "whole.db")
    ingest_all(whole)
    lines = rollout.read_text().splitlines(keepends=True)
    rollout.write_text("")
    for line in lines:
        with rollout.open("a") as file:
            file.write(line)
        ingest_all(store)
    assert evidence(store) == evidence(whole)
    assert store.execute("SELECT outcome, command FROM events WHERE kind = 'call'").fetchall() == [("failed", "make")]


def test_an_archived_and_compressed_rollout_counts_once(rollout, store, home):
    say(rollout, "use bun")
    ingest_all(store)
    say(rollout, "and be brief")
    archived = home / ".codex/archived_sessions" / f"{rollout.name}.zst"
    archived.parent.mkdir()
    archived.write_bytes(zstandard.compress(rollout.read_bytes()))
    rollout.unlink()
    ingest_all(store)
    assert prompts(store) == ["use bun", "and be brief"]
    assert {path for (path,) in store.execute("SELECT path FROM places")} == {str(archived)}


def test_a_damaged_archive_is_reported_and_the_rest_is_read(rollout, store):
    say(rollout, "use bun")
    rollout.with_name("rollout-bad.jsonl.zst").write_bytes(b"not zstd")
    [reason] = ingest_all(store).faults.values()
    assert "damaged" in reason
    assert prompts(store) == ["use bun"]


def test_a_rule_taught_to_both_agents_is_one_memory(rollout, transcript, cli):
    say(rollout, RULE)
    transcript.user_says(RULE)
    cli("backfill")
    [memory] = cli.json("list")
    assert {source["path"] for source in memory["sources"]} == {str(rollout), str(transcript.path)}
