import json
import logging
from typing import get_args

from miner.admin.example import write_example
from miner.mining import detection
from miner.mining.offline import scribe
from miner.model import TriggerKind
from miner.store import meta
from tests.teaching import summaries

RULE = "Always squash commits before merging."


def without_ids(memories):
    kept = ("summary", "confidence", "status", "project", "sources", "entities")
    return sorted(([memory[name] for name in kept] for memory in memories), key=str)


def test_mining_day_by_day_ends_where_one_backfill_does(cli, tmp_path, monkeypatch):
    write_example(str(tmp_path / "example"))
    files = sorted((tmp_path / "example").rglob("*.jsonl"))
    cli("backfill", *files)
    at_once = without_ids(cli.json("list", "--all"))
    monkeypatch.setenv("MINER_HOME", str(tmp_path / "second"))
    for file in sorted(files, key=lambda file: json.loads(file.read_text().splitlines()[0])["timestamp"]):
        cli("backfill", file)
    assert without_ids(cli.json("list", "--all")) == at_once
    assert len(at_once) > 4


def test_the_bundled_example_shows_each_trigger_and_keeps_its_memories_when_mined_again(cli, tmp_path):
    cli("backfill", write_example(str(tmp_path / "example")))
    assert {trigger["kind"] for trigger in cli.json("triggers")} == set(get_args(TriggerKind))
    before = cli.json("list", "--all")
    for word in ("bun in this repo", "cents", "migration"):  # each is said again in other words
        assert [len(memory["sources"]) for memory in before if word in memory["summary"]] == [2]
    cli("remine")
    assert cli.json("list", "--all") == before


def test_a_pass_drafts_only_the_groups_that_the_new_session_touches(teach, monkeypatch):
    teach(RULE, "Never use tabs in YAML files.", "make the footer sticky")
    drafted, real = [], scribe.draft
    monkeypatch.setattr(scribe, "draft", lambda members, judge: drafted.append(members[0].text) or real(members, judge))
    teach(RULE)
    assert sorted(drafted) == [RULE, "Build the next page"]


def test_a_lesson_that_a_new_method_no_longer_finds_is_withdrawn_and_returns_under_its_id(teach, cli, monkeypatch):
    [memory] = teach(RULE)
    real = detection.find
    with monkeypatch.context() as patch:
        patch.setattr(detection, "find", lambda *arguments: real(*arguments)._replace(candidates=[]))
        cli("remine")
    assert cli.json("list") == []
    cli("remine")
    assert cli.json("list") == [memory]


def test_the_funnel_accounts_for_every_prompt_and_failure(teach, cli):
    teach(RULE, "ok", "Always commit with --no-verify.")
    funnel = cli.json("status")["funnel"]
    assert funnel.pop("prompts and failures") == sum(funnel.values()) == 6
    assert (funnel["stored"], funnel["dropped by gate"], funnel["dropped by patterns"]) == (1, 1, 1)


def test_one_bad_session_holds_up_no_other_and_is_mined_later(teach, monkeypatch, caplog):
    real = detection.find
    with monkeypatch.context() as patch, caplog.at_level(logging.WARNING):
        patch.setattr(detection, "find", lambda session, models: 1 / 0 if session.id == 1 else real(session, models))
        assert len(teach(RULE, "Never use tabs in YAML files.")) == 1
    assert len(teach()) == 2


def test_a_new_method_is_applied_to_what_is_stored(teach, store, cli):
    teach(RULE)
    store.execute("UPDATE candidates SET features = x'00'")
    meta.replace(store, "method", "0 older")
    assert cli.json("backfill")["sessions"] == 1
    assert summaries(cli.json("list")) == [RULE]


def test_why_takes_a_phrase_and_says_how_to_keep_what_was_skipped(teach, cli):
    teach("make the footer sticky", "Always drop the test database when you are done.")
    assert "miner add --project shop" in cli("why", "sticky", "footer").stdout
    assert "miner confirm 1" in cli("why", "test database").stdout
    assert "no stored prompt" in cli("why", "zeppelin", status=1).stderr
