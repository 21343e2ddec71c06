import json
import os
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.store.database_file import FORMAT
from miner.system import locations
from tests.processes import daemon, eventually
from tests.recalling import SHOP, Agent, by_process, by_text

RULE = "Use bun here, never npm."
START = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": SHOP, "source": "startup"})


def hook(data):
    return subprocess.run(["miner-hook"], input=data, capture_output=True)


@pytest.mark.parametrize("data", [b"", b'{"prompt":', b"[]", b"null", b"\xff\xfe\x00", b"[" * 100_000])
def test_input_that_is_no_event_gets_silence_and_status_0(remember, data):
    remember(RULE)
    done = hook(data)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_without_a_store_it_is_silent_and_creates_none():
    assert by_process(json.loads(START)) == {}
    assert not os.path.exists(locations.home())


def test_a_damaged_store_makes_it_tell_the_user_once_that_guards_are_off():
    os.makedirs(locations.home())
    Path(locations.database()).write_bytes(b"not a database" * 100)
    agent = Agent(by_process)
    agent.runs("npm i")
    assert "guards are off" in agent.output["systemMessage"]
    agent.runs("npm i")
    assert agent.output == {}
    assert "file is not a database" in Path(locations.logs(), "hook.log").read_text()
    assert "guards are off" in by_process(json.loads(START))["systemMessage"]


def test_a_guard_is_decided_however_late_it_is(remember, cli):
    cli("guard", "on", remember(RULE))
    call = {"hook_event_name": "PreToolUse", "cwd": SHOP, "tool_name": "Bash", "tool_input": {"command": "npm i"}}
    program = "from miner.agents import hook; hook.DEADLINE_SECONDS = 1e-6; hook.main()"
    (event := Path(locations.home(), "event")).write_text(json.dumps(call))
    with event.open() as given:
        assert b'"deny"' in subprocess.run([sys.executable, "-c", program], stdin=given, capture_output=True).stdout


def test_a_store_of_a_newer_format_is_left_alone(store, remember, agent):
    remember(RULE)
    store.execute(f"PRAGMA user_version = {FORMAT + 1}")
    assert agent.starts() == []


def test_it_gives_up_when_its_input_never_ends():
    with subprocess.Popen(["miner-hook"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(30) == 0
        assert process.stdout.read() == b""


def test_it_imports_only_the_standard_library_and_the_stemmer(remember):
    remember(RULE)
    program = (
        "import sys; before = set(sys.modules); from miner.agents.hook import respond;"
        f"assert respond({START.encode()!r}, 'claude'); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    packages = {name.split(".")[0] for name in loaded if not name.startswith("_cython")}
    assert packages - sys.stdlib_module_names <= {"miner", "Stemmer", "cython_runtime"}
    assert not {"typing", "dataclasses", "pathlib", "logging"} & set(loaded)


def test_a_daemon_that_never_answers_is_not_waited_for(remember):
    rule = remember(RULE)
    with socket.socket(socket.AF_UNIX) as hung:
        os.makedirs(os.path.dirname(locations.socket()), exist_ok=True)
        hung.bind(locations.socket())
        hung.listen()
        assert Agent(by_process).starts() == [rule]


def test_inside_the_scribe_it_says_and_records_nothing(remember, monkeypatch, cli):
    remember(RULE)
    monkeypatch.setenv("MINER_SCRIBE", "1")
    assert Agent(by_process).starts() == []
    assert cli.json("recalls") == []


def test_a_locked_store_still_answers_once_and_logs_later(remember, agent, cli):
    rule = remember(RULE)
    writer = sqlite3.connect(locations.database(), isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    assert (agent.starts(), agent.runs("npm install")) == ([rule], [])
    writer.close()
    agent.hears("hello")
    assert [recall["memory_id"] for recall in cli.json("recalls")] == [rule]


def test_parallel_tool_calls_state_a_memory_once(remember):
    rule = remember("In src/db.py, every query needs a timeout.")
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: Agent(by_process, session_id="same").opens("src/db.py"), range(4))
    assert sorted(answers) == [[], [], [], [rule]]


def test_a_secret_that_an_older_redactor_missed_is_not_shown(remember, agent):
    remember("Deploy with --token ghp_" + "a1B2" * 9)
    agent.starts()
    assert "a1B2" not in json.dumps(agent.output) and "Deploy with" in agent.text


def test_half_a_surrogate_pair_and_a_huge_paste_are_only_text(remember):
    rule = remember("Database migrations must be reversible.")
    assert Agent(by_process).hears("write the database migration \udce9" + " " * 10_000_000) == [rule]


JUNK = st.none() | st.integers() | st.text() | st.lists(st.text(), max_size=2)
EVENTS = st.fixed_dictionaries(
    {
        "hook_event_name": st.sampled_from(
            ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop"]
        )
    },
    optional=dict.fromkeys(["session_id", "agent_id", "cwd", "prompt", "error", "source", "tool_response"], JUNK)
    | {
        "tool_name": st.sampled_from(["Bash", "Read", "Edit", "apply_patch", 7]),
        "tool_input": JUNK | st.fixed_dictionaries({}, optional={"command": JUNK, "file_path": JUNK}),
    },
)


def test_no_event_raises_or_approves_a_call(remember, cli):
    cli("guard", "on", remember(RULE, project=None))

    @given(EVENTS)
    def check(event):
        assert by_text(event).get("hookSpecificOutput", {}).get("permissionDecision") in (None, "deny")

    check()


def test_a_running_daemon_answers_by_meaning(remember, model):
    rule = remember("Store money as integer cents, never as floating point numbers.")
    prompt = "how should dollar prices be represented?"
    assert Agent(by_process).hears(prompt) == []
    with daemon():
        assert eventually(lambda: Agent(by_process).hears(prompt)) == [rule]


def test_what_the_hook_said_is_never_stored_as_evidence(remember, cli, agent, transcript, ingest):
    cli("guard", "on", remember("Use zanzibar here, never npm."))
    agent.starts()
    transcript.user_says(f"{agent.text}\ngo on")
    agent.runs("npm i")
    transcript.agent_runs("npm i").tool_returns(agent.text, error=True)
    ingest()
    assert cli.json("search", "-c", "zanzibar") == [] and cli.json("search", "-c", "go on")
