import logging
import random

import pytest

from miner.admin.example import write_example
from miner.mining import detection
from miner.store import meta
from tests.teaching import summaries

RULE = "Always squash commits before merging."


def without_ids(memories):
    kept = ("summary", "confidence", "status", "project", "sources", "entities")
    return sorted(([memory[name] for name in kept] for memory in memories), key=str)


@pytest.mark.parametrize("seed", [1, 2])
def test_mining_file_by_file_in_any_order_ends_where_one_backfill_does(cli, tmp_path, monkeypatch, seed):
    write_example(str(tmp_path / "example"))
    files = sorted((tmp_path / "example").rglob("*.jsonl"))
    cli("backfill", *files)
    at_once = without_ids(cli.json("list", "--all"))
    monkeypatch.setenv("MINER_HOME", str(tmp_path / "second"))
    for file in random.Random(seed).sample(files, len(files)):
        cli("backfill", file)
    assert without_ids(cli.json("list", "--all")) == at_once
    assert len(at_once) > 4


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
