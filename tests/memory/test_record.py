import pytest

from miner.memory import actions, record
from miner.store import guards, memories
from miner.store.guards import GuardRow

ACTS = {
    "edit": lambda store, memory_id: actions.edit(store, memory_id, "Deploy with `rsync`."),
    "pin": actions.pin,
    "confirm": actions.confirm,
    "forget": actions.forget,
    "vote": lambda store, memory_id: actions.vote(store, memory_id, up=False),
    "scope": lambda store, memory_id: actions.set_scope(store, memory_id, None),
    "guard": lambda store, memory_id: actions.set_guard(store, memory_id, GuardRow("command", "fly\nrsync", "", True)),
}


@pytest.mark.parametrize("act", ACTS.values(), ids=ACTS)
def test_an_undo_brings_the_memory_back_whole(store, remember, act):
    before = memories.get(store, remember("Deploy with `fly`.", confirmed=False))
    assert act(store, before.id) != before
    record.undo(store)
    assert (memories.get(store, before.id), guards.switched_on(store)) == (before, {})


def test_an_earlier_act_is_undone_without_disturbing_later_ones(cli, remember):
    rule = remember("Deploy with fly.", confirmed=False)
    cli("edit", rule, "Deploy with rsync.")
    cli("pin", rule)
    edit = cli.json("acts")[-1]
    assert (edit["kind"], edit["project"], edit["summary"]) == ("edit", "shop", "Deploy with rsync.")
    cli("undo", "--act", edit["id"])
    [memory] = cli.json("list")
    assert (memory["summary"], memory["pinned"], memory["confirmed"]) == ("Deploy with fly.", True, True)
    assert "(undone) edited" in cli("acts", rule).stdout
    assert "nothing to undo" in cli("undo", "--act", edit["id"], status=1).stderr


def test_a_forgotten_memory_comes_back_with_its_pin_and_what_it_had_replaced_stays_replaced(store, remember):
    old, new = remember("Deploy with fly."), remember("Ship by rsync.")
    actions.replace(store, old, new)
    actions.forget(store, actions.pin(store, new).id)
    assert actions.unforget(store, new).pinned
    assert [memory.id for memory in memories.find(store)] == [new]


def test_several_ids_in_any_form_are_changed_and_undone_together(cli, remember):
    a, b, c = (remember(text, confirmed=False) for text in ("Use bun.", "Sign it.", "Lint."))
    assert "no memory 99" in cli("confirm", a, 99, status=1).stderr
    assert len(cli.json("list", "--unconfirmed")) == 3
    kept = cli.json("confirm", a, f"m:{b}", f"#{c}")
    assert [(memory["confirmed"], memory["held_because"]) for memory in kept] == [(True, "")] * 3
    cli("undo")
    assert len(cli.json("list", "--unconfirmed")) == 3
    assert cli.json("forget", f"m:{a}")["status"] == "forgotten"


def test_undoing_an_add_hides_the_memory_until_it_is_added_again(cli):
    added = cli.json("add", "Use bun.")
    cli("undo", added["id"])
    assert cli.json("list") == []
    assert cli.json("add", "Use bun.")["id"] == added["id"] == cli.json("list")[0]["id"]


def test_the_users_vote_silences_a_memory_and_agents_votes_cannot_overrule_the_user(store, remember, agent):
    disliked, own = remember("Deploy with fly."), actions.add(store, "Sign commits.").id
    actions.vote(store, disliked, up=False)
    for _ in range(20):
        actions.vote(store, disliked, up=True, origin="agent")
        actions.vote(store, own, up=False, origin="agent")
    assert agent.starts() == [own]


def test_undoing_an_edit_brings_back_the_rule_that_it_had_reversed(cli):
    first, second = cli.json("add", "Always squash commits.")["id"], cli.json("add", "Sign releases.")["id"]
    cli("edit", second, "Never squash commits.")
    assert [memory["id"] for memory in cli.json("list")] == [second]
    cli("undo")
    assert [memory["id"] for memory in cli.json("list")] == [first, second]
