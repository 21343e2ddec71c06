import json
import os
import signal
import subprocess
import sys

import pytest

from miner.mining.journal.answer import parse
from tests.mining.journal.fake_api import entry, events_in
from tests.processes import eventually
from tests.teaching import summaries

GOOD = json.dumps({"entries": [entry("Keep prices in cents.")]})


def cents(prompt):
    return [entry("Keep prices in cents.", [e["n"]]) for e in events_in(prompt) if "cents" in e.get("person", "")]


@pytest.mark.parametrize(
    "answer",
    [
        f'I use the form {{"entries": []}} and {{braces}}:\n```json\n{GOOD}\n```\nNothing on ${{HOME}} or [1].',
        f'<think>Perhaps {{"entries": [{{"text": "A draft.", "events": [1]}}]}}?</think>{GOOD}',
        json.dumps([entry("Keep prices in cents.")]),
        json.dumps({"entries": [7, {"text": 5}, entry("Bad.", state="active"), entry("Keep prices in cents.")]}),
        json.dumps({"entries": [{"id": "new", "text": "Keep prices in cents.", "events": "1", "confidence": 90}]}),
        json.dumps({"entries": [entry("Keep prices in cents.", [1, "two"], guard="none", files="a.py", state="Keep")]}),
    ],
)
def test_the_good_entry_is_found_whatever_is_around_it(answer):
    assert [(change.text, change.events) for change in parse(answer)] == [("Keep prices in cents.", [1])]


@pytest.mark.parametrize("answer", ["", "No lessons.", '{"entries": [{"state": "delete"}]}', GOOD[:-5], "[" * 100_000])
def test_an_answer_with_nothing_of_use_is_an_error(answer):
    with pytest.raises(ValueError, match="reply"):
        parse(answer)


def test_an_answer_of_no_use_is_asked_for_again_and_an_empty_one_is_not(api, cli, new_transcript):
    new_transcript().user_says("prices are cents")
    answers = iter([[entry("Keep prices in cents.", [9])], "Sorry?", [entry("Keep prices in cents.")], []])
    api.decide = lambda prompt: next(answers)
    cli("backfill")
    new_transcript(day=2).user_says("tidy the parser")
    cli("backfill")
    cli("backfill")
    assert (len(api.prompts), summaries(cli.json("list"))) == (4, ["Keep prices in cents."])


@pytest.mark.parametrize(
    "refusal",
    [
        (400, {"error": {"message": "content policy"}}),
        (403, {"error": {"message": "your input was flagged"}}),
        (200, {"error": {"message": "Provider returned an error"}}),
        (200, {"choices": [{"message": {"content": None, "refusal": "I cannot help."}, "finish_reason": "stop"}]}),
        (200, {"choices": [{"message": {"content": "I would rather not."}}]}),
    ],
    ids=str,
)
def test_what_is_always_refused_is_narrowed_down_and_skipped_and_its_neighbours_are_read(api, cli, transcript, refusal):
    for said in ("look at the DECLINED sample", "prices are cents", *(f"tidy parser {n}" for n in range(14))):
        transcript.user_says(said).agent_says("Done.")
    api.decide, api.override = cents, lambda body, prompt: "DECLINED" in prompt and refusal
    assert "kept refusing 1 of the prompts" in cli("backfill").stderr
    scribe, made = cli.json("status")["scribe"], len(api.prompts)
    assert (summaries(cli.json("list")), scribe["sessions_unread"]) == (["Keep prices in cents."], 0)
    assert "skipped" in " ".join(scribe["problems"]) and made <= 11
    cli("backfill")
    assert len(api.prompts) == made


def test_a_server_that_refuses_everything_gets_a_few_calls_and_loses_nothing(api, cli, transcript):
    for said in ("prices are cents", *(f"tidy parser {n}" for n in range(30))):
        transcript.user_says(said).agent_says("Done.")
    api.decide, api.override = cents, lambda body, prompt: (400, {"error": "unknown parameter"})
    cli("backfill")
    assert len(api.prompts) == 4 and cli.json("status")["scribe"]["today"]["tokens"] > 4000
    api.override = lambda body, prompt: None
    cli("backfill")
    assert (summaries(cli.json("list")), cli.json("status")["scribe"]["problems"]) == (["Keep prices in cents."], [])


def cut_in_silence(read):
    return 200, {"choices": [{"message": {"content": '{"entries":[]}'}}], "usage": {"prompt_tokens": read}}


@pytest.mark.parametrize(
    "reply",
    [
        cut_in_silence(2050),
        cut_in_silence(4096),
        (400, {"error": {"message": "the request exceeds the available context size", "n_ctx": 4096}}),
        (400, {"error": "prompt is too long"}),
    ],
    ids=str,
)
def test_calls_are_fitted_to_a_small_context(api, cli, new_transcript, reply):
    for day in range(1, 21):
        said = "prices are cents" if day == 1 else f"report {day}: {'add a column and sort the rows by date. ' * 20}"
        new_transcript(day=day).user_says(said)
    api.decide, api.override = cents, lambda body, prompt: len(prompt) > 4096 * 3.3 and reply
    cli("backfill")
    scribe = cli.json("status")["scribe"]
    assert (scribe["sessions_read"], "context" in scribe["problems"][0]) == (20, True)
    assert "Keep prices in cents." in summaries(cli.json("list"))


@pytest.mark.parametrize(
    ("backend", "is_refused", "complaint"),
    [
        ("openai", lambda body: body.get("response_format", {}).get("type") == "json_schema", "bad response_format"),
        ("openai", lambda body: "response_format" in body, "response_format is not supported"),
        ("anthropic", lambda body: "effort" in body["output_config"], "This model does not support effort"),
    ],
)
def test_an_option_that_the_server_refuses_is_left_out(api, cli, transcript, backend, is_refused, complaint):
    api.settings(backend=backend)
    transcript.user_says("prices are cents")
    api.decide, api.override = cents, lambda body, prompt: is_refused(body) and (400, {"error": {"message": complaint}})
    cli("backfill")
    assert summaries(cli.json("list")) == ["Keep prices in cents."]


def test_doctor_makes_a_tiny_call_only_when_asked_and_says_what_is_wrong(api, cli, transcript):
    transcript.user_says("tidy the zeppelin")
    cli("doctor")
    assert api.prompts == [] and "answered a test call" in cli("doctor", "--call").stdout
    assert len(api.prompts[0]) < 200
    api.status = 401
    assert "login was not accepted" in cli("doctor", "--call", status=1).stdout


def test_no_model_process_outlives_a_miner_that_is_killed(configure, transcript, home):
    script = f"sleep 600 & echo $! > {home}/pid; wait"
    configure(f'[embedding]\nbackend = "none"\n[scribe]\nbackend = "command"\ncommand = ["sh", "-c", "{script}"]')
    transcript.user_says("tidy the parser")
    with subprocess.Popen([os.path.join(os.path.dirname(sys.executable), "miner"), "backfill"]) as backfill:
        eventually(lambda: (home / "pid").exists() and (home / "pid").read_text())
        backfill.send_signal(signal.SIGKILL)
    state = ["ps", "-o", "stat=", "-p", (home / "pid").read_text().strip()]
    eventually(lambda: subprocess.run(state, capture_output=True, text=True).stdout.strip() in ("", "Z"))
