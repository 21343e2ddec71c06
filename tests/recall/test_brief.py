import subprocess

import pytest

from tests.recalling import SHOP, Agent, by_process, by_text

ROUTINE = "When asked to go through the bot's review, also say which findings are real, and reply to each."
STEPS = ("Fetch the bot's comments.", "Say which are real.", "Reply to each thread.")


@pytest.fixture
def routine(remember):
    return remember(ROUTINE, kind="routine", steps=STEPS, cue="check the bugbot comments\nreview")


def test_forty_rules_are_grouped_and_come_before_routines_and_fixes(remember, routine, agent):
    fix = remember("`make` fails without `mise`.", error="make: command not found", sessions=9)
    rules = [
        remember(f"For the {noun}, {what}.")
        for noun in [
            "invoice",
            "order",
            "cart",
            "refund",
            "coupon",
            "parcel",
            "address",
            "account",
            "session",
            "report",
        ]
        for what in ("add a test", "commit on a branch", "keep each function short", "think twice")
    ]
    told = agent.starts()
    assert (sorted(told[:40]), told[40:]) == (rules, [routine, fix])
    lines = agent.text.splitlines()
    assert all("add a test" in line for line in lines[lines.index("Tests and checks:") + 1 :][:10])
    assert len([line for line in lines if line.endswith(":")]) == 7 and "Left out" not in agent.text


def test_the_brief_is_the_hooks_and_gives_a_reason_for_each_that_is_left_out(remember, cli, configure, home, store):
    (shop := home / "shop").mkdir()
    (shop / "CLAUDE.md").write_text("- Always use `bun` instead\n  of npm.\n")
    configure("[recall]\nsession_start_characters = 1200")
    in_file, disliked = remember("Use bun here, never npm.", shop), remember("Sign commits.", shop)
    remember("A suggestion.", shop, confirmed=False)
    crowd = [
        remember(f"Keep the {noun} ledger of team {n} in order.", shop) for n in range(20) for noun in ("tax", "fee")
    ]
    cli("vote", disliked, "down")
    brief, agent = cli.json("brief", "--project", "shop"), Agent(by_process, shop)
    assert store.value("SELECT count(*) FROM recalls") == 0
    told, reasons = agent.starts(), {each["id"]: each["reason"] for each in brief["left_out"]}
    assert brief["text"] == agent.text and len(agent.text) <= 1200
    assert sorted([*told, *reasons]) == [in_file, disliked, *crowd]
    assert "CLAUDE.md says it" in reasons.pop(in_file) and "voted it down" in reasons.pop(disliked)
    assert all(f"miner pin {memory_id}" in reason for memory_id, reason in reasons.items())
    assert f"{len(reasons)} more, about " in agent.text and "miner search" in agent.text


@pytest.mark.parametrize(("client", "size"), [("claude", len), ("codex", lambda text: len(text.encode()))])
def test_the_brief_stays_within_what_the_client_passes_on(remember, configure, client, size):
    configure("[recall]\nsession_start_characters = 50000\nsession_characters = 50000")
    for number in range(150):
        remember(f"第{number}条：{chr(0x4E00 + number) * 90}")
    agent = Agent(lambda event: by_text(event, client))
    agent.starts()
    assert 9000 < size(agent.text) <= 10_000


@pytest.mark.parametrize(
    ("prompt", "asks"),
    [
        ("go through the bot's review of PR 36", True),
        ("Pushed. Can you check the bugbot comments?", True),
        ("review it", True),
        ("the review page needs a sortable table of orders", False),
        ("Go through the bot's review, and don't skip any", True),
        ("check the bugbot comments without changing the API", True),
        ("check the comments in utils.py", False),
        ("delete the bugbot comments table", False),
        ("don't go through the bot's review yet", False),
    ],
)
def test_a_routines_steps_come_once_and_only_when_a_prompt_asks_for_it(routine, either, prompt, asks):
    agent = Agent(either)
    assert agent.starts() == [routine] and "only for when the user asks" in agent.text and STEPS[0] not in agent.text
    agent.hears(prompt)
    assert [step in agent.text for step in STEPS] == [asks] * 3
    assert agent.hears(prompt) == []


@pytest.mark.parametrize(
    ("text", "has_steps"),
    [(f"{ROUTINE} Be brief.", True), ("When asked to go through the bot's review, only list the findings.", False)],
)
def test_an_edit_that_takes_something_back_drops_a_routines_steps(routine, cli, text, has_steps):
    assert bool(cli.json("edit", routine, text)["steps"]) == has_steps
    assert STEPS[0] in cli("history", routine).stdout


def test_review_ends_with_the_brief(remember, cli):
    remember("Sign commits.", confirmed=False)
    assert "[m:1] Sign commits." in cli("review", "--project", SHOP, input="kq").stdout.partition("<miner-recall>")[2]


@pytest.fixture
def shop(home):
    (home / "shop/web").mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet", home / "shop"], check=True)
    return home / "shop"


def commit(shop):
    for command in ("add -A", "-c user.name=t -c user.email=t@example.com commit -m change"):
        subprocess.run(["git", "-C", shop, *command.split()], check=True, capture_output=True)


def test_an_export_adds_nothing_that_is_said_and_switches_no_file_off(remember, cli, shop):
    (shop / "AGENTS.md").write_text("# Rules\n\n- Never use npm here: use bun.\n")
    remember("Use bun here, never npm.", shop)
    remember("Write dates as ISO 8601.", shop)
    assert "would stop loading" in cli("export", shop / "web/CLAUDE.md", status=1).stderr
    assert "would stop loading" in cli("export", shop / "AGENTS.override.md", status=1).stderr
    cli("export", shop / ".claude/CLAUDE.md")
    text = (shop / ".claude/CLAUDE.md").read_text()
    assert text.startswith("@../AGENTS.md\n") and "ISO 8601" in text and "bun" not in text
    assert next(each for each in cli.json("doctor") if each["check"] == "exports")["level"] == "ok"


@pytest.mark.parametrize(
    "named", ["`./preflight.sh`", "./preflight.sh", "`./preflight.sh --all`", "`bash ./preflight.sh`"]
)
def test_a_rule_that_names_a_deleted_script_is_marked(cli, shop, named):
    (shop / "preflight.sh").write_text("true")
    commit(shop)
    cli("add", f"Run {named} before a release.", "--project", shop)
    (shop / "preflight.sh").unlink()
    commit(shop)
    assert "preflight.sh left the repository" in cli.json("brief", "--project", shop)["text"]
