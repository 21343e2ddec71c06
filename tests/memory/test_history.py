from dataclasses import replace

import pytest

from miner.memory.derive import derive
from miner.store import lessons
from miner.store.connection import transaction


@pytest.fixture
def revise(store):
    """Appends one change by the model: for each id, the fields that differ."""

    def write(changes):
        with transaction(store):
            for memory_id, fields in changes.items():
                latest = lessons.of(store, [memory_id])[memory_id][-1]
                lessons.write(store, replace(latest, **fields, group_id=str(changes)), memory_id)
            derive(store)

    return write


def told(cli):
    return sorted(memory["summary"] for memory in cli.json("list") if memory["told"])


def test_history_names_each_wording_and_its_author_and_revert_goes_back_step_by_step(remember, revise, cli):
    rule = remember("Use pnpm.")
    for fields in ({"text": "Use pnpm 8."}, {"probability": 0.9}, {"text": "Use pnpm 9."}, {"probability": 0.93}):
        revise({rule: fields})
    cli("edit", rule, "Only pnpm.")
    [memory] = cli.json("history", rule)
    steps = [(each["author"], each["text"], each["current"]) for each in memory["wordings"]]
    assert steps == [("model", f"Use pnpm{end}.", False) for end in ("", " 8", " 9")] + [("user", "Only pnpm.", True)]
    assert [cli.json("revert", rule)[0]["summary"] for _ in range(2)] == ["Use pnpm 8.", "Use pnpm."]
    assert "no scribe has changed" in cli("revert", rule, status=1).stderr
    assert [cli.json("revert", rule, "--to", n)[0]["summary"] for n in (4, 3)] == ["Only pnpm.", "Use pnpm 9."]
    revise({rule: {"text": "Use yarn."}})
    assert told(cli) == ["Use pnpm 9."]


def test_reverting_a_merge_brings_back_one_entry_or_all(remember, revise, cli):
    texts = ["Name each changeset.", "Sign commits.", "Write dates as ISO 8601."]
    first, second, survivor = map(remember, texts)
    merged = {"state": "merged", "other_id": survivor}
    revise({survivor: {"text": "Be tidy."}, first: merged, second: merged})
    assert "Sign commits." in cli("history", survivor).stdout
    cli("revert", first)
    assert told(cli) == ["Be tidy.", texts[0]]
    cli("revert", survivor)
    assert told(cli) == texts
    cli("undo")
    assert told(cli) == ["Be tidy.", texts[0]]


def test_a_replaced_entry_that_is_brought_back_stays_in_conflict_with_its_successor(remember, revise, cli):
    old, new = remember("Deploy with fly."), remember("Ship by rsync.")
    revise({new: {"probability": 0.9}, old: {"state": "retired", "other_id": new}})
    cli("revert", old)
    assert [item["kind"] for item in cli.json("review")] == ["conflict"]
    cli("vote", old, "up")
    assert [item["kind"] for item in cli.json("review")] == ["conflict"]
