"""Serves the page with the real command, and opens it in a real browser."""

import shutil
import subprocess
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script><b>bold</b>'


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
    if CHROMIUM is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_page(browser, configure, request):
    if "model" not in request.fixturenames:
        configure('[embedding]\nbackend = "none"\n')
    with subprocess.Popen(["miner", "ui"], stdout=subprocess.PIPE, text=True) as server, browser.new_page() as page:
        url, problems = server.stdout.readline().strip(), []
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(url.partition("?")[0]) or problems.append(request))
        expect.set_options(timeout=20_000)
        yield lambda view="": settled(page, lambda: page.goto(f"{url}#{view}"))
        server.terminate()
    assert url.startswith("http://127.0.0.1:") and problems == []
