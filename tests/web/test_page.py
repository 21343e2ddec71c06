"""Reading and changing memories in the page."""

import os
import re
import subprocess

import pytest
from playwright.sync_api import expect

from miner.store import memories
from miner.system import clock
from tests.recalling import Agent, by_text
from tests.web.conftest import MARKUP, click, press, settled


def test_a_memory_is_shown_with_its_exchange_and_recalls_and_markup_stays_text(
    open_page, transcript, ingest, remember, agent
):
    transcript.agent_says("I will use npm.").user_says(f"no, use bun {MARKUP}").agent_runs("bun i", fails=MARKUP)
    ingest()
    remember(f"Use `bun` {MARKUP}", cites=["no, use bun"])
    agent.starts()
    page = open_page()
    expect(page.locator("#summary")).to_have_text(f"Use bun {MARKUP}")
    expect(page.locator(".turn")).to_contain_text(["I will use npm.", MARKUP, MARKUP])
    page.get_by_role("button", name="True, but not here").click()
    expect(page.locator("[aria-pressed=true]")).to_have_text("True, but not here")
    assert page.locator("main img, main script").count() == 0
    page.get_by_role("link", name="Report").click()
    expect(page.locator("#charts")).to_contain_text(MARKUP)
    assert (page.locator("#charts .week").count(), page.locator("main img").count(), page.title()) == (1, 0, "miner")


def test_the_review_queue_is_worked_from_the_keyboard(open_page, suggestions, store):
    page = open_page("review")
    expect(page.locator("#waiting")).to_have_text("5")
    press(page, "cfsge")
    page.get_by_label("Summary").fill("Figs.")
    press(page, ["Enter", "c"])
    expect(page.locator("#detail")).to_contain_text("Nothing left to review.")
    a, b, c, d, e = (memories.get(store, memory_id) for memory_id in suggestions)
    assert (a.confirmed, b.status, c.confirmed, d.project, e.summary) == (True, "forgotten", True, None, "Figs.")


def test_a_second_enter_does_not_overwrite_the_next_memory(open_page, suggestions, cli):
    page = open_page("review")
    press(page, "e")
    page.keyboard.type(" And pears.\n\n")
    expect(page.locator("#summary")).to_have_text("Bread.")
    assert [act["summary"] for act in cli.json("acts")] == ["Apples. And pears."]


@pytest.mark.parametrize("view", ["memories", "review"])
@pytest.mark.parametrize("delay", [0, 200])
def test_a_double_click_forgets_one(open_page, suggestions, cli, view, delay):
    page = open_page(view)
    settled(page, lambda: page.get_by_role("button", name="Forget").dblclick(delay=delay))
    assert [memory["id"] for memory in cli.json("list")] == suggestions[1:]


def test_a_forget_is_undone_by_mouse_after_a_reload_and_the_pin_is_back(open_page, suggestions):
    page = open_page()
    press(page, "pf")
    settled(page, page.reload)
    settled(page, page.locator("#undo").click)
    expect(page.locator("#summary")).to_have_text("Apples.")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    click(page, "Undo this")
    expect(page.locator("#detail .meta")).to_contain_text("suggestion")


def test_an_undone_choice_returns_to_its_place_in_the_queue(open_page, suggestions):
    page = open_page("review")
    before = page.locator("#list li p").all_inner_texts()
    press(page, "jfcgzzz")
    expect(page.locator("#list li p")).to_have_text(before)
    expect(page.locator("#summary")).to_have_text("Bread.")


def test_forgotten_memories_are_listed_and_brought_back(open_page, suggestions, cli):
    cli("forget", suggestions[1])
    page = open_page()
    settled(page, lambda: page.get_by_label("Status").select_option("forgotten"))
    expect(page.locator("#list li p")).to_have_text(["Bread."])
    click(page, "Bring back")
    assert len(cli.json("list")) == 5


def test_a_conflict_shows_both_sides_and_is_settled_with_a_button(open_page, remember, store, cli):
    older, newer = "Always target Python 3.8.", "Always target Python 3.12."
    remember(older, author="import")
    remember(newer)
    page = open_page("review")
    expect(page.locator("#detail h1")).to_have_text([newer, older])
    click(page, "Keep both")
    assert (cli.json("review"), len(cli.json("list"))) == ([], 2)


def test_a_draft_outlives_a_reload_and_a_refused_save_until_it_is_saved_or_cancelled(open_page, suggestions, cli):
    page = open_page()
    click(page, "Edit")
    page.get_by_label("Summary").fill(draft := "Pears. " * 200)
    click(page, "Save")
    expect(page.locator("#toast")).to_contain_text("1,000 at most")
    for row in (1, 0):
        settled(page, page.locator("#list li").nth(row).click)
    settled(page, page.reload)
    expect(page.get_by_label("Summary")).to_have_value(draft)
    click(page, "Cancel")
    click(page, "Edit")
    page.keyboard.type(" Ripe.")
    click(page, "Save")
    expect(page.locator("#summary")).to_have_text("Apples. Ripe.")


def test_a_search_stays_in_the_address_leaves_review_alone_and_ends_with_escape(open_page, suggestions):
    page = open_page()
    page.get_by_label("Search").fill("cheese")
    expect(page.locator("#list li")).to_have_count(1)
    settled(page, lambda: page.get_by_label("Trigger").select_option("correction"))
    settled(page, page.reload)
    expect(page.locator("#list li p")).to_have_text(["Cheese."])
    expect(page.get_by_label("Trigger")).to_have_value("correction")
    page.get_by_role("link", name="Review").click()
    expect(page.locator("#list li")).to_have_count(5)
    page.get_by_role("link", name="Memories").click()
    expect(page.locator("#list li")).to_have_count(1)
    page.get_by_label("Search").press("Escape")
    expect(page.locator("#list li")).to_have_count(5)


def test_the_quoted_source_is_open_and_a_refused_call_says_so(open_page, new_transcript, ingest, remember, cli):
    new_transcript().agent_runs("npm i").user_rejects("we use bun here")
    new_transcript(day=2).user_says("again: bun please")
    ingest()
    rule = remember("We use bun here.", cites=["we use bun here", "bun please"])
    expect(open_page().locator("details[open]")).to_contain_text("npm i refused, did not run")
    assert "(refused, did not run) npm i" in cli("show", rule).stdout


def test_the_next_memory_is_shown_from_its_top(open_page, remember):
    remember("Apples. " * 120), remember("Bread. " * 120)
    page = open_page()
    page.set_viewport_size({"width": 900, "height": 300})
    assert page.locator("#detail").evaluate("node => (node.scrollTop = 100, node.scrollTop)") == 100
    press(page, "j")
    assert page.locator("#detail").evaluate("node => node.scrollTop") == 0


def test_the_report_counts_sessions_as_the_memory_does_and_its_weeks_read_in_a_narrow_window(
    open_page, new_transcript, ingest, remember
):
    for day in (2, 2, 23):
        new_transcript(day=day).user_says("use bun")
    ingest()
    remember("Use bun.", cites=["use bun"], sessions=2)
    page = open_page("report")
    page.set_viewport_size({"width": 380, "height": 700})
    expect(page.locator("#charts")).to_contain_text("3 times in 2 sessions")
    expect(page.locator(".week b")).to_have_text(["0", "–", "–", "0"])
    boxes = [label.bounding_box() for label in page.locator(".week time").all()]
    assert all(box["height"] >= 12 and box["x"] + box["width"] <= 380 for box in boxes)


def test_search_narrows_the_list_and_the_theme_follows_the_system(open_page, remember):
    remember("Deploy with fly.")
    remember("Sign commits.")
    page = open_page()
    expect(page.locator("#list li")).to_have_count(2)
    page.get_by_label("Search").press_sequentially("commit fud")
    expect(page.locator("#list li p")).to_have_text(["Sign commits."])
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_a_search_keeps_matches_by_word_and_marks_those_by_meaning(model, open_page, remember):
    for text in ("Add a changeset to each PR.", "Change the header last.", "Build the paper with pdflatex."):
        remember(text)
    remember("Store money as integer cents.")
    page = open_page()
    for typed, found in ("changeset", ["changeset"]), ("zzzzqq", []), ("pdfl", ["pdflatex"]):
        page.get_by_label("Search").fill(typed)
        expect(page).to_have_url(re.compile(f"q={typed}$"))
        expect(page.locator("#list li p")).to_have_text([re.compile(word) for word in found])
        expect(page.locator("#list")).not_to_contain_text("similar meaning")
    page.get_by_label("Search").fill("currency amounts in dollars")
    expect(page.locator("#list li")).to_have_text([re.compile("integer cents.*similar meaning")])


def test_the_fitting_source_is_quoted_and_the_oldest_can_be_opened(open_page, new_transcript, ingest, remember):
    for day, words in enumerate(["bun, the very first time", "we install with bun", *["bun"] * 13], 1):
        new_transcript(day=day).user_says(words).agent_says(f"Reply {day}.")
    ingest()
    remember("We install with bun.", cites=["we install with bun", "bun"], confirmed=False)
    expect(open_page("review").locator(".turn.cited")).to_contain_text("we install with bun")
    page = open_page("memories")
    expect(page.locator("details[open] .cited")).to_contain_text("we install with bun")
    page.locator("summary").nth(14).click()
    expect(page.locator("details").last).to_contain_text("Reply 1.")


def test_escape_closes_the_editor_and_no_shortcut_works_while_it_is_open(open_page, suggestions, cli):
    page = open_page()
    press(page, "e")
    page.locator("#detail dl").click()
    page.keyboard.type("fud")
    expect(page.get_by_label("Summary")).to_have_value("Apples.fud")
    press(page, ["Escape"])
    expect(page.locator("#summary")).to_have_text("Apples.")
    assert cli.json("acts") == []


def test_an_empty_store_no_hit_and_an_unknown_id_each_have_their_message(open_page, remember):
    expect(open_page().locator("#detail")).to_contain_text("no memories yet")
    remember("Use bun.")
    expect(open_page("memories?q=giraffe").locator("#detail")).to_contain_text("No memory matches")
    expect(open_page("memories/99").locator("#detail")).to_contain_text("There is no memory 99")


def test_undo_says_what_it_brings_back(open_page, suggestions):
    page = open_page()
    press(page, "f")
    expect(page.locator("#last-act")).to_contain_text("forgot: “Apples.”")
    press(page, "z")
    expect(page.locator("#toast")).to_contain_text("is a suggestion again: “Apples.”")


def test_a_key_that_comes_too_early_says_so(open_page, suggestions, cli):
    page, held = open_page(), []
    page.route("**/vote", lambda route: held.append(route))
    with page.expect_request("**/vote"):
        page.keyboard.press("u")
    page.keyboard.press("f")
    expect(page.locator("#toast")).to_contain_text("did nothing")
    settled(page, held[0].continue_)
    assert [act["kind"] for act in cli.json("acts")] == ["vote"]


def test_a_memory_shows_its_steps_its_wordings_and_why_it_is_not_told(open_page, remember, cli):
    rule = remember("Go through the review.", kind="routine", cue="review", steps=("Read it.", "Reply to each."))
    cli("edit", rule, "Skim the review.")
    cli("vote", rule, "down")
    page = open_page()
    expect(page.locator(".reason")).to_contain_text("You voted it down")
    expect(page.locator(".wording")).to_contain_text(["the language model", "by you"])
    click(page, "Revert to this")
    expect(page.locator("#summary")).to_have_text("Go through the review.")
    expect(page.locator("#detail ol li")).to_have_text(["Read it.", "Reply to each."])


def test_the_brief_is_what_the_hook_gives(open_page, remember, agent, cli):
    remember(f"Use `bun`  {MARKUP}"), remember("Sign commits.", None), remember("Post daily.", "/home/me/blog")
    cli("vote", remember("Write dates as ISO 8601."), "down")
    page = open_page("brief")
    click(page, "shop")
    expect(page.locator("#charts")).to_contain_text("You voted it down")
    assert len(agent.starts()) == 2 and page.locator("#brief").text_content() == agent.text


def test_the_weekly_chart_has_every_week_that_its_caption_counts(open_page, new_transcript, ingest):
    for week in (*range(25), 60):
        new_transcript(day=2 + 7 * week).user_says("go on")
    ingest()
    page = open_page("report")
    expect(page.locator("#charts")).to_contain_text("from 26 prompts")
    expect(page.locator(".week b")).to_have_text(["0"] * 25 + ["–", "0"])


def test_the_report_leads_with_a_relapse_and_a_button_for_its_guard(
    open_page, transcript, ingest, remember, cli, monkeypatch
):
    transcript.user_says("I said bun!")
    ingest()
    remember("Use bun, never npm.", cites=["I said bun"])
    monkeypatch.setattr(clock, "now", lambda: "2026-03-01T08:00:00.000Z")
    Agent(by_text, session_id=transcript.name).starts()
    page = open_page("report")
    expect(page.locator(".card").first).to_contain_text("1 time in 1 session that had been told")
    click(page, "Switch the guard on")
    assert [guard["active"] for guard in cli.json("guard", "list")] == [True]
    expect(page.locator(".card").first).to_contain_text("wait and see")


def test_the_report_names_a_line_that_was_broken_anyway(open_page, home, new_transcript, cli):
    subprocess.run(["git", "init", "--quiet", shop := home / "shop"], check=True)
    (shop / "AGENTS.md").write_text("- Never commit to main.\n")
    os.utime(shop / "AGENTS.md", (1e9, 1e9))
    session = new_transcript(cwd=shop).user_says("Ship it").agent_runs("git commit", "ok").agent_says("Done.")
    session.user_says("no, you committed to main again!").agent_says("You're right, sorry.")
    cli("backfill")
    expect(open_page("report").locator(".advice")).to_contain_text("broken anyway Never commit to main.")
