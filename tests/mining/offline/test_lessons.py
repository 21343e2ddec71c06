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


def test_one_message_gives_one_memory(teach):
    assert summaries(teach(both := f"{RULE} Never use tabs in YAML files.")) == [both]


def test_a_forget_blocks_neither_a_similar_rule_nor_another_project(teach, cli):
    cli("forget", teach("Always run the linter before committing.")[0]["id"])
    teach("Always run the tests before committing.")
    found = teach("Always run the linter before committing.", project="blog")
    assert {memory["project"]: memory["summary"].split()[3] for memory in found} == {"shop": "tests", "blog": "linter"}
