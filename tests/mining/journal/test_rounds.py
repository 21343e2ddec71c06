import json
import sys
from datetime import UTC, datetime, timedelta

import pytest

from miner.mining.journal.backend import ANSWER_TOKENS
from miner.mining.journal.digest import tokens
from tests.mining.journal.fake_api import decision, events_in

RULE = "from now on always use pnpm"


def echo(prompt):
    return [decision("store", [event["id"]], f"Mind this: {event['person']}.") for event in events_in(prompt)]


def summaries(cli):
    return sorted(memory["summary"] for memory in cli.json("list"))


def test_a_key_in_the_environment_does_not_switch_it_on(api, cli, configure, transcript):
    configure(f'[embedding]\nbackend = "none"\n[scribe]\nbase_url = "{api.url}"')
    transcript.user_says(RULE)
    cli("backfill")
    assert (api.prompts, summaries(cli)) == ([], ["Always use pnpm."])


def test_only_what_is_new_is_sent_and_status_shows_the_cost(api, cli, transcript):
    transcript.user_says("tidy the parser")
    cli("backfill")
    cli("backfill")
    cli("remine")
    transcript.user_says("rename the lexer")
    cli("backfill")
    assert [[event["person"] for event in events_in(p)] for p in api.prompts] == [
        ["tidy the parser"],
        ["rename the lexer"],
    ]
    assert api.bodies[0]["output_config"]["format"]["type"] == "json_schema"
    assert cli.json("status")["scribe"]["today"] == {"requests": 2, "tokens": 2400, "dollars": 0.0004}
    assert "2,400 tokens" in cli("status").stdout


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 401},
        {"status": 429},
        {"status": 529},
        {"stop_reason": "refusal"},
        {"stop_reason": "max_tokens"},
        {"decide": lambda prompt: '{"decisions": [{"action": "sto'},
        {"decide": lambda prompt: '{"decisions": [{"action": "delete", "events": [1]}]}'},
    ],
)
def test_after_a_fault_the_offline_result_stands_and_the_work_is_retried(api, cli, transcript, fault):
    transcript.user_says(RULE).user_says("tidy the parser")
    vars(api).update(fault)
    assert "will try again later" in cli("backfill").stderr
    assert summaries(cli) == ["Always use pnpm."]
    assert cli.json("status")["scribe"]["last_error"]
    vars(api).update(status=200, stop_reason="end_turn", decide=lambda prompt: echo(prompt)[1:])
    cli("backfill")
    assert summaries(cli) == ["Always use pnpm.", "Mind this: tidy the parser."]


def test_an_outage_costs_nothing(api, cli, transcript):
    transcript.user_says(RULE)
    api.shutdown()
    api.server_close()
    assert "did not answer" in cli("backfill").stderr
    assert cli.json("status")["scribe"]["in_all"]["tokens"] == 0


def test_a_scheduled_pass_sends_quiet_recent_sessions_and_backs_off(api, cli, new_transcript):
    for words, ago in [("old", timedelta(days=30)), ("quiet", timedelta(hours=1)), ("live", timedelta(seconds=20))]:
        session = new_transcript()
        session.time = datetime.now(UTC) - ago
        session.user_says(f"a {words} session")
    api.stop_reason = "refusal"
    cli("run", "--once")
    cli("run", "--once")
    assert [events_in(prompt)[0]["person"] for prompt in api.prompts] == ["a quiet session"]


@pytest.mark.parametrize("cap", ["tokens_per_day", "tokens_per_backfill"])
@pytest.mark.parametrize("batches", ["true", "false"])
def test_a_cap_is_never_passed(api, cli, new_transcript, cap, batches):
    api.settings(f"batches = {batches}\n{cap} = 9000")
    for day in range(1, 13):
        new_transcript(day=day).user_says(f"tidy parser {day}")
    assert "token cap" in cli("backfill").stderr
    assert 0 < len(api.prompts) < 12
    assert cli.json("status")["scribe"]["today"]["tokens"] <= 9000


def test_a_long_session_is_cut_to_its_cap(api, cli, transcript):
    api.settings("batches = false\ntokens_per_session = 8000")
    for number in range(200):
        transcript.user_says(f"please tidy the parser, and mind the corner case number {number}")
    cli("backfill")
    [prompt] = api.prompts
    assert tokens(prompt) + ANSWER_TOKENS <= 8000
    assert 10 < len(events_in(prompt)) < 200


def test_an_estimate_sends_nothing(api, cli, transcript):
    transcript.user_says("tidy the parser")
    estimate = cli.json("backfill", "--estimate")
    assert "Nothing was sent" in cli("backfill", "--estimate").stdout
    assert api.prompts == []
    cli("backfill")
    assert (estimate["sessions"], estimate["input_tokens"]) == (1, tokens(api.prompts[0]))
    assert 0 < estimate["dollars"] < estimate["most_dollars"]


def test_a_batch_is_collected_by_a_later_pass_at_half_price(api, cli, new_transcript):
    api.settings("")
    new_transcript(day=1).user_says("tidy the parser")
    new_transcript(day=2).user_says("rename a lexer token")
    api.batch_ends, api.decide = False, echo
    assert "still running" in cli("backfill").stderr
    cli("backfill")
    api.batch_ends = True
    cli("run", "--once")
    assert (len(api.batches), len(api.prompts)) == (1, 2)
    assert summaries(cli) == ["Mind this: rename a lexer token.", "Mind this: tidy the parser."]
    assert cli.json("status")["scribe"]["in_all"]["dollars"] == 0.0002


def test_an_expired_batch_entry_is_free_and_sent_again(api, cli, transcript):
    api.settings("")
    transcript.user_says("tidy the parser")
    api.entry_type, api.decide = "expired", echo
    cli("backfill")
    assert cli.json("status")["scribe"]["in_all"]["tokens"] == 0
    api.entry_type = "succeeded"
    cli("backfill")
    assert summaries(cli) == ["Mind this: tidy the parser."]


def test_a_project_that_was_excluded_after_it_was_read_is_not_sent(api, cli, transcript):
    transcript.user_says("tidy the parser")
    cli("backfill", "--estimate")
    api.settings('[sources]\nexclude_projects = ["shop"]')
    cli("backfill")
    assert api.prompts == []


PROGRAM = """
import json, os, sys
from tests.builder import Transcript
from tests.mining.journal.fake_api import decision, events_in
prompt = sys.stdin.read()
Transcript(os.path.expanduser("~/.claude/projects"), cwd=os.getcwd()).user_says(prompt).user_says("always use yarn")
answer = {"decisions": [decision("store", [events_in(prompt)[0]["id"]], "Keep the parser tidy.")]}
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
def test_a_program_answers_and_its_own_sessions_are_never_mined(program, cli, transcript, last_line):
    program(last_line)
    transcript.user_says("tidy the parser")
    cli("backfill")
    cli("backfill")
    assert summaries(cli) == ["Keep the parser tidy."]
    assert cli.json("status")["counts"]["sessions"] == 1


@pytest.mark.parametrize(
    ("last_line", "problem"),
    [
        ("sys.exit('not logged in')", "exited with 1: not logged in"),
        ("print(json.dumps({'is_error': True, 'subtype': 'success', 'result': 'overloaded'}))", "overloaded"),
        ("import time; time.sleep(600)", "took more than 3 seconds"),
    ],
)
def test_a_failing_program_is_reported(program, cli, transcript, last_line, problem):
    program(last_line, timeout="3s" if "sleep" in last_line else "1m")
    transcript.user_says(RULE)
    assert problem in cli("backfill").stderr
    assert summaries(cli) == ["Always use pnpm."]
