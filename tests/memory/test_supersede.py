import itertools

import pytest

from miner.store import waiting
from tests.teaching import summaries

STORY = ["We use Redis for caching.", "We moved from Redis to Memcached.", "We moved from Memcached to Valkey."]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_later_statement_wins_whatever_the_order_of_ingestion(teach, cli, order):
    for place in order:
        current = teach(STORY[place], day=place + 1)
    assert summaries(current) == STORY[-1:]
    assert [memory["summary"] for memory in cli.json("history", current[0]["id"])] == STORY


def test_a_rule_that_is_reversed_twice_is_current_again(teach, cli):
    rule, reverse = "Always squash commits before merging.", "Never squash commits before merging."
    assert summaries(teach(rule, reverse)) == [reverse]
    [memory] = teach(rule)
    assert (memory["summary"], len(memory["sources"])) == (rule, 2)
    assert len(cli.json("list", "--all")) == 2


def test_a_move_in_one_project_leaves_another_alone(teach):
    teach(STORY[0], project="shop")
    assert summaries(teach(STORY[1], project="blog")) == sorted(STORY[:2])


def test_a_key_supersedes_and_forgetting_the_successor_brings_the_old_one_back(cli):
    cli("add", "Deploys go out on Tuesday.", "--key", "shop:decision:deploys")
    assert "It supersedes 1" in cli("add", "Ship whenever CI is green.", "--key", "shop:decision:deploys").stderr
    assert cli.json("show", 1)["superseded_by"] == 2
    cli("forget", 2)
    assert summaries(cli.json("list")) == ["Deploys go out on Tuesday."]


def test_mining_never_retires_the_users_own_words(teach, cli):
    cli("add", STORY[0], "--project", "/home/me/shop")
    assert STORY[0] in summaries(teach(STORY[1], day=4000))


@pytest.mark.parametrize(
    ("older", "newer"),
    [("Always target Python 3.8.", "Always target Python 3.12."), ("Always use npm.", "Always use pnpm.")],
)
def test_rules_that_may_conflict_are_both_kept_and_the_agent_hears_the_newer_first(teach, store, agent, older, newer):
    teach(older, older, older)
    assert summaries(teach(newer)) == sorted([older, newer])
    assert [pair[:2] for pair in waiting.conflicts(store.conn)] == [(2, 1)]
    assert agent.starts() == [2, 1]
    assert "the newer m:2 holds" in agent.text


def test_a_one_off_retires_nothing_and_a_retraction_does(teach):
    rule = "Always run the tests before committing."
    assert rule in summaries(teach(rule, "Don't run the tests before committing this time."))
    assert rule not in summaries(teach("Forget the rule about running the tests before committing, CI does it now."))
