"""The page's Review."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from miner.memory.account import accounts
from miner.memory.derive import derive
from miner.model import Hold
from miner.store import lessons, memories
from miner.store.connection import transaction
from tests.web.conftest import click, press, settled


def test_keys_work_after_a_project_is_picked(open_page, suggestions, store):
    page = open_page("review")
    page.get_by_label("Project").focus()
    settled(page, lambda: page.get_by_label("Project").select_option("shop"))
    press(page, "c")
    assert memories.get(store, suggestions[0]).confirmed


def test_no_key_is_lost_while_a_decision_is_on_its_way(open_page, suggestions, cli):
    page, held = open_page("review"), []
    page.route("**/api/review", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/review"):
        page.keyboard.type("cfsc")
    expect(page.locator("#summary")).to_have_text("Eggs.")
    settled(page, held[0].continue_)
    acts = [(act["kind"], act["summary"]) for act in reversed(cli.json("acts"))]
    assert acts == [("confirm", "Apples."), ("forget", "Bread."), ("confirm", "Dates.")]


def test_it_goes_on_past_item_100_and_show_more_keeps_the_place(open_page, remember):
    for number in range(102):
        remember(f"Mind part{number}.", confirmed=False, probability=0.9 - number / 1000)
    page = open_page("review/suggestion-100")
    press(page, "s")
    expect(page.locator("#summary")).to_have_text("Mind part100.")
    page.goto(page.url.partition("#")[0] + "#memories")
    settled(page, page.reload)
    click(page, "Show more")
    expect(page.locator("#list li")).to_have_count(102)
    expect(page.locator("#list li").nth(99)).to_be_in_viewport()


def test_an_item_that_was_settled_elsewhere_leaves(open_page, suggestions, cli):
    page = open_page("review")
    cli("confirm", suggestions[0])
    settled(page, lambda: page.evaluate("dispatchEvent(new Event('focus'))"))
    expect(page.locator("#summary")).to_have_text("Bread.")
    cli("confirm", suggestions[1], suggestions[3])
    press(page, "f")
    expect(page.locator("#toast")).to_contain_text("no longer waits")
    expect(page.locator("#list li p")).to_have_text(["Cheese.", "Eggs."])
    assert len(cli.json("list")) == 5


@pytest.mark.parametrize(("label", "summary"), [("Accept the change", "Use yarn."), ("Keep it as it is", "Use bun.")])
def test_a_models_change_is_shown_and_settled(open_page, remember, store, cli, label, summary):
    rule = remember("Use bun.")
    with transaction(store):
        revision = accounts(store, [rule])[rule].revision
        lessons.write(store, replace(revision, text="Use yarn.", waits=Hold.UNCITED, group_id=""), rule)
        derive(store)
    page = open_page("review")
    expect(page.locator("#proposal")).to_contain_text("Reword it: Use yarn.")
    click(page, label)
    assert (cli.json("review"), memories.get(store, rule).summary) == ([], summary)


def test_a_rule_is_kept_with_its_guard_and_one_undo_takes_both_back(open_page, remember, cli):
    remember("Use bun, never npm.", confirmed=False)
    page = open_page("review")
    click(page, "Keep and switch the guard on")
    assert [guard["active"] for guard in cli.json("guard", "list")] == [True] and cli.json("list")[0]["told"]
    press(page, "z")
    assert not any(guard["active"] for guard in cli.json("guard", "list")) and len(cli.json("review")) == 1
