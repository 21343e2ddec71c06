"""The table was written by a language model that had not seen the rules. `<>` keeps scanners off its made-up keys."""

import json
from pathlib import Path

from miner.text.guess import masked


def table(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").replace("<>", "").splitlines()
    assert len(lines) >= 150
    return [json.loads(line) for line in lines]


def test_at_least_95_percent_of_the_labelled_secrets_are_caught():
    rows = [row for row in table("secrets.jsonl") if row["labelled"]]
    missed = [row["text"] for row in rows if row["secret"] in masked(row["text"])]
    assert len(missed) <= 0.05 * len(rows), missed


def test_every_key_without_a_label_is_caught_by_its_shape():
    assert [row for row in table("secrets.jsonl") if not row["labelled"] and row["secret"] in masked(row["text"])] == []


def test_at_most_5_percent_of_the_harmless_lines_are_touched():
    lines = [row["text"] for row in table("harmless.jsonl")]
    touched = [line for line in lines if masked(line) != line]
    assert len(touched) <= 0.05 * len(lines), touched


def test_redacting_the_table_twice_changes_nothing_more():
    once = [masked(row["text"]) for row in table("secrets.jsonl")]
    assert [masked(text) for text in once] == once
