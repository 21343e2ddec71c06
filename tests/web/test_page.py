"""The page, served by the real command, in a real browser."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from miner.store import memories

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script><b>bold</b>'

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on the PATH")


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
        yield lambda view="": (page.goto(f"{url}#{view}"), page)[1]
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
    assert (page.locator("#charts rect").count(), page.locator("main img").count(), page.title()) == (1, 0, "miner")


def test_the_review_queue_is_worked_from_the_keyboard(open_page, remember, store):
    ids = [remember(f"Rule {name}.", probability=0.5 + n / 100) for n, name in enumerate("ABCDE")]
    page = open_page("review")
    expect(page.locator("#waiting")).to_have_text("5")
    page.keyboard.type("udpfe")
    page.get_by_label("Summary").fill("Rule F.")
    page.keyboard.press("Enter")
    expect(page.locator("#detail")).to_have_text("Nothing left to review.")
    a, b, c, d, e = (memories.get(store, memory_id) for memory_id in ids)
    assert (a.votes, b.votes, c.pinned, d.status, e.summary) == (1, -1, True, "forgotten", "Rule F.")
    page.keyboard.press("z")
    expect(page.locator("#summary")).to_have_text("Rule D.")
    assert memories.get(store, d.id).status == "active"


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
