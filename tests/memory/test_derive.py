import pytest

from miner.agents.memory_tool import MemoryTool
from miner.memory import actions
from miner.memory.derive import derive
from miner.store import memories
from miner.store.connection import transaction

RULE = "Deploy with fly."


def served(cli):
    view = MemoryTool("/home/me/shop").call({"command": "view", "path": "/memories"})
    return "mined" in view, RULE in cli("export", "--format", "markdown", "--project", "shop").stdout


@pytest.mark.parametrize(
    "held_back",
    [
        {"probability": 0.05},
        {"confirmed": False},
        {"status": "archived"},
        {"status": "superseded"},
        {"status": "forgotten"},
    ],
    ids=str,
)
@pytest.mark.parametrize("keep", [["confirm"], ["edit", RULE], ["pin"]], ids=str)
def test_what_the_user_keeps_is_told_on_every_way_out_whatever_held_it_back(remember, cli, agent, held_back, keep):
    rule = remember(RULE, **held_back)
    memory = cli.json("show", rule)
    assert (memory["told"], agent.starts(), served(cli)) == (False, [], (False, False))
    assert f" {rule}`" in memory["withheld_because"]
    assert cli.json(keep[0], rule, *keep[1:])["told"]
    assert (agent.starts("clear"), served(cli)) == ([rule], (True, True))


def test_a_down_vote_holds_until_the_user_keeps_the_memory_and_why_agrees_with_the_hook(teach, cli, agent):
    [memory] = teach("Always squash commits before merging.")
    cli("vote", memory["id"], "down")
    assert agent.starts() == [] and "You voted it down" in cli("why", "squash commits").stdout
    cli("confirm", memory["id"])
    assert agent.starts() == [memory["id"]] and "Agents are told this" in cli("why", "squash commits").stdout
    cli("vote", memory["id"], "down")
    assert cli.json("show", memory["id"])["withheld"] == "voted down"


@pytest.fixture
def twins(transcript, ingest, remember):
    """Stores the offline scribe's quotation of a rule. Calling the result adds the model's entry for it."""
    transcript.user_says("From now on, always write dates as ISO 8601.")
    ingest()
    quotation = remember("From now on, always write dates as ISO 8601.", cites=["ISO 8601"], author="offline")
    return quotation, lambda text="Dates and times are written as ISO 8601.": remember(text, cites=["ISO 8601"])


def test_an_entry_stands_for_the_quotation_that_it_says_and_for_no_other(twins, store, agent):
    quotation, write_entry = twins
    wrong = write_entry("Keep the importer small.")
    assert sorted(agent.starts()) == [quotation, wrong]
    entry = write_entry()
    assert (sorted(agent.starts("clear")), memories.get(store, quotation).id) == ([wrong, entry], entry)


def test_a_plain_rule_stands_beside_an_entry_that_says_less(twins, agent):
    entry = twins[1]("Dates in logs are written as ISO 8601.")
    assert sorted(agent.starts()) == [twins[0], entry]


@pytest.mark.parametrize("named", [0, 1], ids=["quotation", "entry"])
def test_revert_brings_back_the_plain_rule_that_an_entry_stands_for(twins, cli, agent, named):
    ids = twins[0], twins[1]()
    cli("revert", ids[named])
    assert agent.starts() == [ids[0]]


@pytest.mark.parametrize("act", [["forget"], ["vote", "down"]], ids=str)
def test_an_act_on_a_quotation_holds_for_the_entry_until_it_is_undone(twins, cli, agent, act):
    quotation, write_entry = twins
    cli(act[0], quotation, *act[1:])
    entry = write_entry()
    assert agent.starts() == []
    cli("undo")
    assert agent.starts() == [entry]


def test_forgetting_an_entry_does_not_bring_its_quotation_back(twins, cli, agent):
    cli("forget", twins[1]())
    assert (agent.starts(), cli.json("list")) == ([], [])


def test_deriving_everything_again_changes_nothing(twins, store, remember):
    twins[1]()
    actions.replace(store, remember("Always squash commits."), remember("Never squash commits."))
    actions.add(store, "Always squash commits.")
    with transaction(store):
        store.execute("INSERT INTO underived SELECT id FROM memories")
    assert derive(store) == set()
