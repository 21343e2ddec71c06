import json
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest

from miner.mining.journal import plan
from miner.mining.journal.backends.base import tokens
from tests.mining.journal.fake_api import entry, events_in
from tests.processes import daemon, eventually
from tests.teaching import summaries

RULE = "from now on always use pnpm"


def echo(prompt):
    return [entry(f"Mind this: {event['person']}.", [event["n"]]) for event in events_in(prompt)]


def sent(api):
    return [[event["person"] for event in events_in(prompt)] for prompt in api.prompts]


def some_time_ago(session, **span):
    session.time = datetime.now(UTC) - timedelta(**span)
    return session


def test_a_key_in_the_environment_does_not_switch_it_on(api, cli, transcript):
    api.settings(backend="offline")
    transcript.user_says(RULE)
    cli("backfill")
    assert (api.prompts, summaries(cli.json("list"))) == ([], [RULE])


def test_sessions_share_a_call_oldest_first_and_the_latest_project_goes_first(api, cli, new_transcript):
    for day, project in [(2, "shop"), (1, "shop"), (3, "blog")]:
        new_transcript(day=day, cwd=f"/home/me/{project}").user_says(f"tidy {project} {day}")
    cli("backfill")
    assert sent(api) == [["tidy blog 3"], ["tidy shop 1", "tidy shop 2"]]


@pytest.mark.parametrize(("backend", "dollars", "key"), [("anthropic", 0.0004, "Bearer test-key"), ("openai", 0, None)])
def test_only_what_is_new_is_sent_and_status_shows_the_cost(api, cli, transcript, backend, dollars, key):
    api.settings("", backend)
    transcript.user_says("tidy the parser")
    cli("backfill")
    cli("remine")
    transcript.user_says("rename the lexer")
    cli("backfill")
    assert sent(api) == [["tidy the parser"], ["rename the lexer"]]
    assert api.requests[0][0]["Authorization"] == key
    scribe = cli.json("status")["scribe"]
    assert scribe["today"] == {"requests": 2, "tokens": 2400, "dollars": dollars}
    assert (scribe["sessions_read"], scribe["sessions_unread"]) == (1, 0)


@pytest.mark.parametrize("backend", ["anthropic", "openai"])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"status": 401}, "login was not accepted"),
        ({"status": 429}, "quota"),
        ({"status": 529}, "unavailable"),
        ({"is_cut_off": True}, "stopped"),
        ({"decide": lambda prompt: '{"entries": [{"state": "delete"}]}'}, "schema"),
    ],
)
def test_after_a_fault_the_offline_result_stands_and_the_work_is_retried(api, cli, transcript, backend, fault, words):
    api.settings(backend=backend)
    transcript.user_says(RULE).user_says("tidy the parser")
    vars(api).update(fault)
    assert "will try again" in cli("backfill").stderr
    assert words in cli.json("status")["scribe"]["last_error"]
    assert summaries(cli.json("list")) == [RULE]
    vars(api).update(
        status=200, is_cut_off=False, decide=lambda prompt: [e for e in echo(prompt) if "tidy" in e["text"]]
    )
    cli("backfill")
    assert summaries(cli.json("list")) == ["Mind this: tidy the parser.", RULE]


@pytest.mark.parametrize("backend", ["anthropic", "openai"])
def test_an_outage_costs_nothing(api, cli, transcript, backend):
    api.settings(backend=backend)
    transcript.user_says(RULE)
    api.shutdown()
    api.server_close()
    assert "did not answer" in cli("backfill").stderr
    assert cli.json("status")["scribe"]["in_all"]["tokens"] == 0


def test_a_scheduled_pass_waits_until_a_call_is_worth_it_and_backs_off(api, cli, new_transcript):
    some_time_ago(new_transcript(cwd="/home/me/old"), days=30).user_says("tidy the old parser")
    some_time_ago(new_transcript(cwd="/home/me/calm"), hours=1).user_says("tidy the calm parser")
    some_time_ago(new_transcript(cwd="/home/me/live"), seconds=30).user_says("wtf, tidy the live parser")
    some_time_ago(new_transcript(cwd="/home/me/cross"), hours=1).user_says("wtf, tidy the cross parser")
    cli("consent", "--yes")
    api.override = lambda body, prompt: (503, {"error": "not now"})
    for _ in range(3):
        cli("run", "--once")
    assert sent(api) == [["wtf, tidy the cross parser"], ["tidy the old parser"]]


def test_a_slow_model_holds_up_neither_the_daemon_nor_a_plain_rule(api, cli, new_transcript):
    answered = threading.Event()
    api.decide = lambda prompt: answered.wait(60) and echo(prompt)[:1]
    new_transcript().user_says("tidy the parser")
    cli("consent", "--yes")
    with daemon():
        eventually(lambda: api.prompts)
        some_time_ago(new_transcript(), seconds=10).user_says(RULE)
        eventually(lambda: summaries(cli.json("list")) == [RULE])
        answered.set()
        eventually(lambda: summaries(cli.json("list")) == ["Mind this: tidy the parser.", RULE])


def test_an_answer_cannot_bring_back_what_was_purged_during_its_call(api, cli, transcript):
    transcript.user_says("tidy the zeppelin parser").user_says("rename the lexer")
    purge = ["miner", "purge", "--pattern", "zeppelin", "--yes"]
    api.decide = lambda prompt: [entry("Tidy the airship lexer.", [1, 2])] * (len(api.prompts) == 1)
    api.override = lambda body, prompt: "zeppelin" in prompt and subprocess.run(purge, check=True) and None
    assert "the store changed" in cli("backfill").stderr
    assert cli.json("list") == []


@pytest.mark.parametrize("cap", ["tokens_per_day", "tokens_per_backfill"])
def test_a_cap_is_never_passed(api, cli, new_transcript, cap):
    api.settings(f"{cap} = 14000")
    for day in range(1, 13):
        new_transcript(day=day, cwd=f"/home/me/shop{day}").user_says(f"tidy parser {day}")
    assert "token cap" in cli("backfill").stderr
    assert 0 < len(api.prompts) < 12
    assert cli.json("status")["scribe"]["today"]["tokens"] <= 14000


def test_a_long_session_takes_several_calls_and_is_cut_to_its_cap(api, cli, transcript):
    api.settings("tokens_per_session = 15000")
    for number in range(200):
        transcript.user_says(f"{number}: {'please tidy the parser, and mind its corners. ' * 6}")
    cli("backfill")
    sessions = [prompt.partition("\nSessions:\n")[2] for prompt in api.prompts]
    assert len(sessions) == 2 and len(sessions[0]) < 1.1 * plan.STRETCH
    assert 14000 < sum(map(tokens, sessions)) <= 15000
    assert cli.json("status")["scribe"]["sessions_unread"] == 0


def test_an_estimate_sends_nothing(api, cli, transcript):
    transcript.user_says(RULE)
    estimate = cli.json("backfill", "--estimate")
    assert "Nothing was sent" in cli("backfill", "--estimate").stdout
    assert api.prompts == []
    cli("backfill")
    assert (estimate["sessions"], estimate["calls"], estimate["input_tokens"]) == (1, 1, tokens(api.prompts[0]))


@pytest.mark.parametrize("setting", ['exclude_projects = ["shop"]', 'exclude_paths = ["/home/me/shop/client"]'])
def test_what_was_excluded_after_it_was_read_is_not_sent(api, cli, transcript, setting):
    transcript.agent_says("Hello.").cwd = "/home/me/shop/client"
    transcript.user_says("tidy the parser")
    cli("backfill", "--estimate")
    api.settings(f"[sources]\n{setting}")
    cli("backfill")
    assert api.prompts == []


PROGRAM = """
import json, os, sys
from tests.builder import Transcript
prompt = sys.stdin.read()
assert "@" not in prompt and os.environ["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
Transcript(os.path.expanduser("~/.claude/projects"), cwd=os.getcwd()).user_says(prompt).user_says("always use yarn")
answer = {"entries": [{"text": "Keep the parser tidy.", "events": [1]}]}
"""


@pytest.fixture
def program(configure, monkeypatch, request):
    def use(last_line, timeout="1m"):
        monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
        command = json.dumps([sys.executable, "-c", PROGRAM + last_line])
        configure(
            f'[embedding]\nbackend = "none"\n[scribe]\nbackend = "command"\ncommand = {command}\ntimeout = "{timeout}"'
        )

    return use


@pytest.mark.parametrize(
    "last_line",
    [
        "print('```json', json.dumps(answer), '```')",
        "print(json.dumps({'is_error': False, 'structured_output': answer, 'usage': {'output_tokens': 5}}))",
        "print(json.dumps({'is_error': False, 'result': json.dumps(answer)}))",
    ],
)
def test_a_program_answers_is_sent_no_file_mention_and_its_own_sessions_are_never_mined(
    program, cli, transcript, last_line
):
    program(last_line)
    transcript.user_says("tidy the parser in @/etc/hosts").agent_runs("make", fails="make: cannot find @~/notes")
    cli("backfill")
    cli("backfill")
    assert summaries(cli.json("list")) == ["Keep the parser tidy."]
    assert cli.json("status")["counts"]["sessions"] == 1


@pytest.mark.parametrize(
    ("last_line", "problem"),
    [
        ("sys.exit('no disk')", "exited with 1 (no disk)"),
        ("print(json.dumps({'is_error': True, 'result': 'Please run /login'})); sys.exit(1)", "it is not logged in"),
        ("print(json.dumps({'is_error': True, 'subtype': 'success', 'result': 'Usage limit reached'}))", "used up"),
        ("import time; time.sleep(600)", "took more than 3 seconds"),
    ],
)
def test_a_failing_program_is_reported_in_plain_words(program, cli, transcript, last_line, problem):
    program(last_line, timeout="3s" if "sleep" in last_line else "1m")
    transcript.user_says(RULE)
    assert problem in cli("backfill").stderr
    assert summaries(cli.json("list")) == [RULE]


def test_nothing_is_skipped_for_a_program_that_crashes(program, cli, transcript):
    program("import no_such_module")
    transcript.user_says("tidy the parser")
    for _ in range(6):
        assert "kept refusing" not in cli("backfill").stderr
    assert cli.json("status")["scribe"]["sessions_unread"] == 1
