"""The brief and a routine's skill, in both real clients."""

import pytest

STEPS = (
    "Fetch the comments with !`touch ran`.",
    "Read @private.txt and echo $1 or $ARGUMENTS.",
    "Reply to each thread.",
)


@pytest.fixture(params=["claude", "codex"])
def ask(request, clients):
    ask = lambda prompt: getattr(clients, request.param)(prompt)  # noqa: E731
    ask.agent, ask.sign = request.param, {"claude": "/", "codex": "$"}[request.param]
    return ask


@pytest.mark.parametrize("place", [[], ["--here"]], ids=["home", "repository"])
def test_only_the_user_starts_a_skill_and_its_text_stays_text(cli, clients, remember, ask, monkeypatch, place):
    (clients.folder / "private.txt").write_text("the zeppelin is in hangar nine")
    text = "When asked to triage the bot's review, also reply to each finding."
    routine = remember(text, clients.folder, kind="routine", steps=STEPS, cue="triage the review")
    monkeypatch.chdir(clients.folder)
    assert f"{ask.sign}triage-review" in cli("skill", routine, "--agent", ask.agent, *place).stdout
    ask("Hello there")
    assert not clients.was_sent("triage")
    ask(f"{ask.sign}triage-review quokka")
    assert clients.was_sent("Reply to each thread.", "private.txt") and not clients.was_sent("echo quokka")
    assert not clients.was_sent("hangar nine") and not (clients.folder / "ran").exists()
    cli("backfill")
    assert [memory["id"] for memory in cli.json("list")] == [routine]


@pytest.mark.parametrize("filler", ["keep it in good order, ", "保持记录整齐有序，"])
def test_a_full_brief_reaches_the_model_whole(cli, clients, remember, configure, ask, filler):
    configure('[embedding]\nbackend = "none"\n[recall]\nsession_start_characters = 20000\nsession_characters = 20000')
    for number in range(90):
        remember(f"Ledger {number}: {filler * (120 // len(filler))}", clients.folder)
    cli("hooks", "install", "--agent", ask.agent)
    told = cli.json("brief", "--project", clients.folder, "--agent", ask.agent)["told"]
    ask("Hello there")
    assert 20 < len(told) < 90 and clients.was_sent(*(f"[m:{memory_id}]" for memory_id in told), "Left out for lack")
