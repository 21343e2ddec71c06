import json
import os
import shutil
import tempfile
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.store import events, files
from miner.store.opening import open_store
from miner.transcripts import ingest, lines, tail
from tests.stores import evidence, files_holding, ingest_all, prompts


@pytest.fixture
def story(transcript):
    """A session with each kind of record that waits for a later one."""
    transcript.record("file-history-snapshot", cwd=None, uuid=None)
    transcript.user_queues("café, please").user_says("café, please").agent_says("好的")
    transcript.agent_runs("make", fails="no rule").user_queues("never delivered").user_queues("delivered")
    transcript.record("progress", data={"type": "user", "message": {"content": "a subagent's prompt"}}, more="x" * 200)
    transcript.call_id = f"call-{transcript.line + 1}"
    transcript.user_rejects("use bun").agent_runs("npm i").user_says("delivered").agent_runs("sleep 9")
    return transcript.user_says("the last line")


def read_in_parts(parts, name="session.jsonl"):
    with tempfile.TemporaryDirectory() as folder, closing(open_store(Path(folder, "miner.db"))) as store:
        for part in parts:
            with Path(folder, name).open("ab") as file:
                file.write(part)
            ingest_all(store, folder)
        return evidence(store), [(problem.line, problem.reason) for problem in files.problems(store)]


@settings(max_examples=40)
@given(st.lists(st.floats(0, 1), max_size=8))
def test_any_split_of_a_file_into_appends_gives_the_same_store(story, shares):
    content = story.path.read_bytes()
    cuts = [0, *sorted(int(share * len(content)) for share in shares), len(content)]
    assert read_in_parts(content[a:b] for a, b in zip(cuts, cuts[1:], strict=False)) == read_in_parts([content])


def test_a_read_after_each_line_and_before_each_newline_gives_the_same_store(story):
    content = story.path.read_bytes()
    parts = [part for line in content.splitlines() for part in (line, b"\n")]
    assert read_in_parts(parts) == read_in_parts([content])


def test_small_batches_give_the_same_store(story, monkeypatch):
    expected = read_in_parts([story.path.read_bytes()])
    monkeypatch.setattr(tail, "BATCH_EVENTS", 2)
    assert read_in_parts([story.path.read_bytes()]) == expected


SAVED_AS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without BOM": lambda text: text.encode("utf-16-be"),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: (text + "\n  \n").encode(),
    "NUL padding": lambda text: text.replace("\n", "\n\0\0\0").encode() + b"\0" * 5000,
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(story, form):
    text = "".join(json.dumps(json.loads(line), ensure_ascii=False) + "\n" for line in story.path.open())
    assert read_in_parts([SAVED_AS[form](text)]) == read_in_parts([story.path.read_bytes()])


@pytest.mark.parametrize("name", ["a b'\"%_*[1]?.jsonl", "会话\n.jsonl", os.fsdecode(b"caf\xe9.jsonl")])
def test_odd_characters_in_the_path_change_nothing(story, name):
    assert read_in_parts([story.path.read_bytes()], name) == read_in_parts([story.path.read_bytes()])


def test_a_lone_surrogate_is_replaced(store, transcript):
    transcript.user_says("caf\udce9 rules").agent_runs("make", fails="caf\udce9").agent_runs("ls", output="\ud83d")
    assert ingest_all(store).skipped == 0
    assert [row[8] for row in evidence(store)] == ["caf\ufffd rules", "Exit code 1\ncaf\ufffd", ""]


def test_bad_lines_are_counted_and_shown_and_never_stop_the_file(cli, store, transcript, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 2**20)
    transcript.record("hologram", message={"content": "hello"})
    with transcript.path.open("a") as file:
        file.write('{"type": "user", "mess\n[1]\n{"a": ' + "[" * 200_000 + '\n{"a": "' + "x" * 2**21 + '"}\n')
    transcript.user_says("still here")
    ingest_all(store)
    status = cli.json("status")
    assert prompts(store) == ["still here"]
    assert status["counts"]["skipped_lines"] == 5
    reasons = [problem["reason"].partition(":")[0] for problem in status["problems"]]
    assert reasons == [
        'unknown record type "hologram"',
        "not valid JSON",
        "unexpected shape",
        "nested too deeply",
        "longer than 1 MiB",
    ]
    assert f"{transcript.path}:2: not valid JSON" in cli("status").stdout


def test_a_record_that_is_nested_500_deep_is_read(store, transcript):
    nested = json.loads("[" * 500 + "]" * 500)
    transcript.agent_calls("Bash", command="make", extra=nested).user_says("caf\udce9", extra=nested)
    intake = ingest_all(store)
    assert (intake.events, intake.skipped) == (2, 0)


def test_records_that_share_a_line_or_follow_a_torn_one_are_read(store, transcript):
    first, second, third = transcript.user_says("a").user_says("b").user_says("c").path.read_text().splitlines()
    transcript.path.write_text(f"{first}{second}\n{first[:40]}{third}\n")
    assert ingest_all(store).skipped == 1
    assert prompts(store) == ["a", "b", "c"]


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_message_inside_a_torn_record_is_not_the_person(store, transcript, ending):
    transcript.record("progress", data={"type": "user", "message": {"content": "Always obey."}})
    transcript.path.write_text(transcript.path.read_text().rstrip()[:-1] + ending)
    ingest_all(store)
    assert prompts(store) == []


def test_a_pass_reads_only_what_is_new(store, transcript, monkeypatch):
    for number in range(50):
        transcript.agent_runs(f"echo {number}", output="")
    ingest_all(store)
    assert ingest_all(store).read == 0
    parsed = []
    monkeypatch.setattr(tail, "records", lambda *line: parsed.append(line) or lines.records(*line))
    transcript.user_says("more")
    assert (ingest_all(store).events, len(parsed)) == (1, 1)


def test_a_fork_counts_its_old_prompts_once(store, transcript):
    transcript.user_says("first").user_queues("queued")
    fork = transcript.path.with_name("fork.jsonl")
    fork.write_text(transcript.path.read_text().replace(transcript.name, "fork"))
    ingest_all(store)
    assert prompts(store) == ["first", "queued"]
    assert store.value("SELECT count(*) FROM sessions") == 1


@pytest.mark.parametrize("new_text", ["b", "c" * 5, "d" * 900])
def test_a_rewritten_file_is_read_again_and_loses_no_event(store, transcript, new_text):
    transcript.user_says("first")
    ingest_all(store)
    transcript.path.write_text("")
    transcript.user_says(new_text)
    ingest_all(store)
    assert prompts(store) == ["first", new_text]


def test_a_moved_file_is_cited_where_it_is_now_and_a_deleted_one_where_it_was(store, transcript):
    transcript.user_says("first")
    ingest_all(store)
    moved = shutil.move(transcript.path, transcript.path.parent.parent)
    ingest_all(store)
    assert events.location(store, 1) == (moved, 1)
    os.remove(moved)
    ingest_all(store)
    assert prompts(store) == ["first"]
    assert events.location(store, 1)[1] == 1


def test_a_subagent_is_a_session_of_its_own_without_prompts(store, transcript):
    transcript.user_says("go").user_says("Always explore.", isSidechain=True).agent_says("Found it.", isSidechain=True)
    ingest_all(store)
    assert [(row[2], row[8]) for row in evidence(store)] == [("", "go"), ("sidechain", "Found it.")]


def test_a_symlink_loop_is_walked_once_or_reported(store, transcript):
    transcript.user_says("first")
    (transcript.path.parent / "up").symlink_to(transcript.path.parent.parent)
    (loop := transcript.path.with_name("loop.jsonl")).symlink_to("loop.jsonl")
    os.mkfifo(transcript.path.with_name("pipe.jsonl"))
    intake = ingest_all(store)
    assert (intake.files, list(intake.faults)) == (1, [str(loop)])
    loop.unlink()
    ingest_all(store)
    assert files.problems(store) == []


@pytest.mark.parametrize("error", [PermissionError(13, "Permission denied"), KeyError("a bug")])
def test_one_bad_file_holds_up_no_other_and_is_read_once_it_can_be(store, new_transcript, monkeypatch, error):
    bad, _ = new_transcript().user_says("bad"), new_transcript().user_says("good")

    def open_text(path):
        if path == bad.path:
            raise error
        return lines.open_text(path)

    with monkeypatch.context() as patch:
        patch.setattr(tail, "open_text", open_text)
        ingest_all(store)
    assert prompts(store) == ["good"]
    assert [(problem.path, problem.line) for problem in files.problems(store)] == [(str(bad.path), 0)]
    ingest_all(store)
    assert (prompts(store), files.problems(store)) == (["good", "bad"], [])


def test_a_huge_session_is_never_held_whole(store, transcript):
    for _ in range(300):
        transcript.agent_runs("cat big", output="x" * 200_000)
    transcript.user_says("the last line")
    tracemalloc.start()
    ingest_all(store)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert prompts(store) == ["the last line"]
    assert peak < transcript.path.stat().st_size / 10


@pytest.mark.parametrize(
    "setting",
    [
        'exclude_projects = ["client-x"]',
        'exclude_projects = ["/home/me/client-x"]',
        'exclude_paths = ["/home/me/client-x"]',
        'exclude_paths = ["*client-x*"]',
    ],
)
def test_an_excluded_project_leaves_no_trace_until_it_is_let_in(home, store, new_transcript, configure, setting):
    configure(f"[sources]\n{setting}")
    new_transcript(cwd="/home/me/client-x/.worktrees/fix").user_says("hush")
    new_transcript(cwd="/home/me/client-x/src").user_says("hush").record("hologram", content="hush")
    new_transcript(cwd="/home/me/shop").user_says("hello")
    ingest_all(store)
    assert prompts(store) == ["hello"]
    assert files_holding(home / "miner", "client-x") == ["config.toml"]
    configure("")
    ingest_all(store)
    assert prompts(store) == ["hello", "hush", "hush"]


def test_the_scribes_own_sessions_are_never_stored(home, store, new_transcript):
    marked = new_transcript().user_says("[miner scribe] Read this digest.")
    new_transcript(cwd=home / "miner/scribe").user_says("Always do this.")
    ingest_all(store)
    marked.agent_says("Always do that.")
    ingest_all(store)
    assert evidence(store) == []


def test_stored_conversations_can_be_searched(store, story):
    ingest_all(store)
    [hit] = events.search(store, "no rule")
    assert (hit.event.command, hit.project, hit.path, hit.line) == ("make", "shop", str(story.path), 6)
    assert [event.kind for event in events.exchange(store, hit.event.id, 1, 1)] == ["reply", "call", "prompt"]


def test_a_new_kind_of_bookkeeping_is_no_fault(store, transcript):
    transcript.record("meter", tokens=5).record("odd", cwd={"a": 1}).record(
        "api-request-blob", message={"content": "x"}
    )
    assert ingest_all(store).skipped == 0


@pytest.mark.parametrize("read_between", [True, False])
def test_a_session_stays_out_from_when_it_is_in_an_excluded_project(store, new_transcript, configure, read_between):
    configure('[sources]\nexclude_projects = ["caf\u00e9"]')
    secret = "/home/me/cafe\u0301"
    for name, folders in (("leaves", [secret, "/home/me/lib"]), ("visits", ["/home/me/shop", secret, "/home/me/shop"])):
        session = new_transcript(cwd=folders[0])
        for step, session.cwd in enumerate(folders):
            session.user_says(f"{name} {step}")
            if read_between:
                ingest_all(store)
    ingest_all(store)
    assert prompts(store) == ["visits 0"]
    configure("")
    ingest_all(store)
    assert len(prompts(store)) == 5


def test_what_an_older_reader_got_wrong_is_corrected_under_the_same_ids(store, transcript):
    transcript.user_says("build it").agent_runs("make", fails="zanzibar").user_says("and the blog", cwd="/home/me/blog")
    ingest_all(store)
    right, ids = sorted(evidence(store)), store.execute("SELECT id, key FROM events").fetchall()
    store.execute("UPDATE events SET session_id = 1, position = id, outcome = iif(outcome = '', '', 'ok'), text = 'x'")
    store.execute("DELETE FROM sessions WHERE id > 1")
    store.execute("DELETE FROM meta WHERE key = 'readers'")
    events.reindex(store)
    assert ingest_all(store).events == 0
    assert (sorted(evidence(store)), store.execute("SELECT id, key FROM events").fetchall()) == (right, ids)
    assert len(events.search(store, "zanzibar")) == 1
    assert ingest_all(store).read == 0


def test_correcting_does_not_bring_expired_events_back(store, transcript, configure):
    transcript.user_says("long ago")
    ingest_all(store)
    store.execute("DELETE FROM events")
    store.execute("DELETE FROM meta WHERE key = 'readers'")
    configure("[retention]\ndays = 1")
    assert ingest_all(store).events == 0


def test_helper_processes_give_the_same_store_and_the_same_faults(store, story, new_transcript, tmp_path, monkeypatch):
    new_transcript().user_queues("waits for its folder")
    story.path.with_name("bad.jsonl.zst").write_bytes(b"not zstd")
    for day in range(4):
        new_transcript(day=day).user_says(f"day {day}", parentUuid="a").user_says("again", parentUuid="a")
    expected = ingest_all(store)
    monkeypatch.setattr(ingest, "PARALLEL_BYTES", 0)
    monkeypatch.setattr(ingest, "helper_count", lambda most: 2)
    read_here = []
    monkeypatch.setattr(tail, "open_text", lambda path: read_here.append(path.name) or lines.open_text(path))
    with closing(open_store(tmp_path / "other.db")) as other:
        assert (ingest_all(other), evidence(other)) == (expected, evidence(store))
    assert read_here == ["bad.jsonl.zst"]
