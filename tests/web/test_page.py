"""The page, served by the real command, in a real browser."""

import shutil
import subprocess
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from miner.store import memories

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script><b>bold</b>'

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on the PATH")


def settled(page, action):
    """Do the action, and wait until the page has drawn its result."""
    action()
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page


def press(page, keys):
    for key in keys:
        settled(page, partial(page.keyboard.press, key))


def click(page, label):
    settled(page, page.get_by_role("button", name=label).first.click)


@pytest.fixture
def suggestions(remember):
    """Five of them, in the order of the queue."""
    words = ["Apples", "Bread", "Cheese", "Dates", "Eggs"]
    return [remember(f"{word}.", confirmed=False, probability=0.9 - n / 10) for n, word in enumerate(words)]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_page(browser, configure):
    configure('[embedding]\nbackend = "none"\n')
    with subprocess.Popen(["miner", "ui"], stdout=subprocess.PIPE, text=True) as server, browser.new_page() as page:
        url, problems = server.stdout.readline().strip(), []
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(url.partition("?")[0]) or problems.append(request))
        expect.set_options(timeout=20_000)
        yield lambda view="": settled(page, lambda: page.goto(f"{url}#{view}"))
        server.terminate()
    assert url.startswith("http://127.0.0.1:") and problems == []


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
    expect(page.locator("#detail")).to_have_text("Nothing left to review.")
    a, b, c, d, e = (memories.get(store, memory_id) for memory_id in suggestions)
    assert (a.confirmed, b.status, c.confirmed, d.project, e.summary) == (True, "forgotten", True, None, "Figs.")


def test_a_second_enter_does_not_overwrite_the_next_memory(open_page, suggestions, cli):
    page = open_page("review")
    press(page, "e")
    page.keyboard.type(" And pears.\n\n")
    expect(page.locator("#summary")).to_have_text("Bread.")
    assert [act["summary"] for act in cli.json("acts")] == ["Apples. And pears."]


@pytest.mark.parametrize(("view", "label"), [("memories", "Forget"), ("review", "Drop")])
@pytest.mark.parametrize("delay", [0, 200])
def test_a_double_click_forgets_one(open_page, suggestions, cli, view, label, delay):
    page = open_page(view)
    settled(page, lambda: page.get_by_role("button", name=label).dblclick(delay=delay))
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
    press(page, ["Escape", "j", "k"])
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
