from miner.memory.remember import remember
from miner.model import Candidate, Draft
from miner.store import memories
from miner.store.connection import transaction
from tests.teaching import summaries

RULE = "Always squash commits before merging."


def test_a_forgotten_memory_is_not_mined_back(teach, cli):
    [memory] = teach(RULE)
    cli("forget", memory["id"])
    cli("remine")
    assert teach(RULE, "remember to always squash the commits before merging") == []
    assert cli.json("why", cli.json("triggers")[-1]["id"])["reason"] == "you forgot this lesson"


def test_what_the_user_added_and_forgot_is_not_mined_either(teach, cli):
    cli("forget", cli.json("add", RULE)["id"])
    assert teach(RULE) == []


def test_mining_adds_sources_to_what_the_user_wrote(teach, cli):
    own = cli.json("add", "Squash commits before merging them.", "--project", "/home/me/shop")
    [memory] = teach(RULE, RULE)
    assert (memory["id"], memory["summary"], len(memory["sources"])) == (own["id"], own["summary"], 2)


def test_a_rebuild_keeps_ids_votes_edits_pins_and_scope(teach, cli):
    teach(RULE, "Never use tabs in YAML files.")
    for action in (["vote", 1, "up"], ["edit", 1, "Squash first."], ["pin", 2], ["scope", 2, "--global"]):
        cli(*action)
    before = cli.json("list")
    assert cli.json("remine")["updated"] == 0
    assert cli.json("list") == before
    after = {memory["id"]: memory for memory in teach(RULE, "Never use tabs in YAML files.")}
    assert (after[1]["summary"], after[1]["votes"], len(after[1]["sources"])) == ("Squash first.", 1, 2)
    assert (after[2]["pinned"], after[2]["project"], len(after)) == (True, None, 2)


def test_two_rules_in_one_prompt_keep_their_own_ids(teach):
    first = teach(f"{RULE} Never use tabs in YAML files.")
    second = teach("Never use tabs in YAML files.")
    assert {m["id"]: m["summary"] for m in first} == {m["id"]: m["summary"] for m in second}
    assert len(first) == 2


def test_in_a_merge_the_oldest_id_survives_with_what_the_user_did_to_any(teach, store, cli):
    teach("one thing", "another thing", "a third thing")
    rows = store.execute("SELECT id, text, key, at FROM events WHERE text LIKE '%thing' ORDER BY at")
    said = [Candidate(event_id, text, b"", key=key, at=at, session=key) for event_id, text, key, at in rows]

    def rebuild(*groups):
        with transaction(store):
            remember(store, [Draft(group[0].text, "repeat", 0.5, 1, tuple(group)) for group in groups])

    rebuild(*([candidate] for candidate in said))
    cli("vote", 2, "up")
    cli("edit", 3, "In my words.")
    rebuild(said)
    [memory] = memories.find(store)
    assert (memory.id, memory.votes, memory.summary, len(memory.sources)) == (1, 1, "In my words.", 3)
    assert cli.json("show", 3)["id"] == 1


def test_a_memory_that_mining_no_longer_supports_leaves_and_returns_under_its_id(teach, store, cli):
    [memory] = teach(RULE)
    with transaction(store):
        remember(store, [])
    assert cli.json("list", "--all") == []
    cli("remine")
    assert [(found["id"], summaries([found])) for found in cli.json("list")] == [(memory["id"], [RULE])]
