import json
from datetime import UTC, datetime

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


def script(path, source, *items, output="{}"):
    """A call in JavaScript, as most of Codex's models make them."""
    call_id = f"call-{path.stat().st_size}"
    write(path, "response_item", type="custom_tool_call", name="exec", call_id=call_id, input=source)
    for item in items:
        write(path, "event_msg", type="item_completed", item={"id": "exec-1"} | item)
    printed = [{"text": "Script completed\nOutput:\n"}, {"text": output}]
    write(path, "response_item", type="custom_tool_call_output", call_id=call_id, output=printed)


def ran(command, exit_code, output="", status="completed"):
    report = {"command": ["/bin/bash", "-c", command], "exit_code": exit_code, "aggregated_output": output}
    return {"type": "CommandExecution", "status": status} | report


def read_line_by_line(store, path):
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("")
    for line in lines:
        with path.open("a") as file:
            file.write(line)
        ingest_all(store)


def test_the_outcomes_of_a_script_come_from_codexs_own_items(rollout, store):
    rollout.write_text("")
    write(rollout, "session_meta", id="abc", cwd="/home/me/shop", history_mode="paginated")
    script(rollout, 'f({cmd:"make"}); f({cmd:"ls"})', ran("make", 2, "boom"), ran("ls", 0))
    script(rollout, "f({cmd: name})", ran("git push", None, status="declined"))
    script(rollout, "patch(text)", {"type": "FileChange", "status": "completed", "changes": {"/a.py": {}}})
    script(rollout, 'f({cmd:"slow"})')
    script(rollout, 'f({cmd:"pwd"})', ran("slow", 1, "late"), ran("pwd", 0))
    expected = [
        ("make", "", "failed", "Exit code 2\nboom"),
        ("ls", "", "ok", ""),
        ("git push", "", "rejected", ""),
        ("", "/a.py", "ok", ""),
        ("slow", "", "failed", "Exit code 1\nlate"),
        ("pwd", "", "ok", ""),
    ]
    assert [(e.command, "".join(e.paths), e.outcome, e.text) for e in read_events(rollout)] == expected
    read_line_by_line(store, rollout)
    assert store.execute("SELECT command, paths, outcome, text FROM events ORDER BY position").fetchall() == expected


def test_without_items_a_printed_result_gives_the_outcome(rollout):
    script(rollout, 'f({cmd:"make"})', output=json.dumps({"chunk_id": "1", "exit_code": 2, "output": "boom"}))
    assert [(e.outcome, e.text) for e in read_events(rollout)] == [("failed", "Exit code 2\nboom")]


def test_a_reply_to_a_question_counts_if_it_was_typed(rollout, store):
    call(rollout, "request_user_input_async", "{}", questions=[{"title": "Which?", "options": ["npm"]}])
    replies = json.dumps([{"question": "Which?", "answer": answer} for answer in ("npm", "always bun")])
    say(rollout, f"<send_user_message_question_reply>\n{replies}\n</send_user_message_question_reply>")
    read_line_by_line(store, rollout)
    assert prompts(store) == ["always bun"]


def test_turns_that_were_rolled_back_and_prompts_of_a_program_are_in_doubt(rollout, store):
    for message in ("one", "two", "three"):
        say(rollout, message)
    write(rollout, "event_msg", type="thread_rolled_back", num_turns=2)
    say(rollout, "four")
    write(rollout, "event_msg", type="task_started", turn_attribution={"turn_trigger": "exec"})
    say(rollout, "five")
    read_line_by_line(store, rollout)
    doubts = [doubt for (doubt,) in store.execute("SELECT doubt FROM events ORDER BY id")]
    assert doubts == ["", "rewound", "rewound", "", "scripted"]


def id_of(day):
    milliseconds = f"{int(datetime(2026, 3, day, tzinfo=UTC).timestamp()) * 1000:012x}"
    return f"{milliseconds[:8]}-{milliseconds[8:]}-7000-8000-000000000000"


def thread(folder, day, turns, **meta):
    """A rollout that was written on `day`, with turns that began on days of their own."""
    records = [("session_meta", {"id": id_of(day), "cwd": "/home/me/shop"} | meta)]
    for began, message in turns.items():
        records.append(("event_msg", {"type": "task_started", "turn_id": id_of(began)}))
        records.append(("event_msg", {"type": "user_message", "message": message}))
        records.append(("event_msg", {"type": "agent_message", "message": "Yes."}))
    written = f"2026-03-0{day}T00:00:00.000Z"
    path = folder / f"rollout-{day}.jsonl"
    append_records(path, *({"timestamp": written, "type": kind, "payload": payload} for kind, payload in records))
    return path


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 1)])
def test_a_forks_copied_turns_count_once_under_their_first_time(store, tmp_path, order):
    forks = [thread(tmp_path, day, {1: "old", day: f"new {day}"}, forked_from_id=id_of(1)) for day in (5, 6)]
    paths = [thread(tmp_path, 1, {1: "old"}), *forks]
    for index in order:
        ingest_all(store, paths[index])
    found = store.execute("SELECT text, substr(at, 9, 2) FROM events WHERE kind = 'prompt' ORDER BY at").fetchall()
    assert found == [("old", "01"), ("new 5", "05"), ("new 6", "06")]


def test_a_subagent_does_not_repeat_its_parents_history(tmp_path):
    path = thread(tmp_path, 5, {1: "old", 5: "task"}, source={"subagent": {}}, subagent_history_start_ordinal=4)
    assert [event.kind for event in read_events(path)] == ["reply"]


def test_a_rollout_is_recognised_whatever_its_name_and_the_order_of_its_keys(tmp_path):
    payload = {"message": "word " * 99 + "end", "type": "user_message"}
    append_records(path := tmp_path / "copy.jsonl", {"ordinal": 1.0, "payload": payload, "type": "event_msg"})
    assert [event.text for event in read_events(path)] == [payload["message"]]


def test_a_plan_is_kept_once_it_is_accepted_and_so_are_the_tasks(rollout):
    for plan in ("Use Redis.", "Use SQLite."):
        write(rollout, "event_msg", type="item_completed", item={"type": "Plan", "text": plan})
    say(rollout, "Implement the plan.")
    say(rollout, "PLEASE IMPLEMENT THIS PLAN:\nAdd an index.")
    call(rollout, "update_plan", "Plan updated", plan=[{"step": "Migrate", "status": "pending"}])
    script = 'await tools.update_plan({plan: [{step: "Migrate", status: "completed"}]})'
    write(rollout, "response_item", type="custom_tool_call", name="exec", call_id="script", input=script)
    assert [event.text for event in read_events(rollout) if event.kind in ("plan", "tasks")] == [
        "Use SQLite.",
        "Add an index.",
        "1\tpending\tMigrate",
        "1\tcompleted\tMigrate",
    ]
