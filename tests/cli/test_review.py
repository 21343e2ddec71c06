import pytest

from miner.store import memories
from tests.recalling import Agent, by_text


@pytest.fixture
def suggest(remember):
    return lambda text, **more: remember(text, confirmed=False, **more)


@pytest.fixture
def rivals(store, remember):
    older = remember("Always target Python 3.8.", author="import")
    return remember("Always target Python 3.12.", last_seen="2026-04-01T09:00:00.000Z"), older


def test_a_suggestion_is_shown_with_the_exchange_and_json_changes_nothing(cli, store, suggest, transcript, ingest):
    transcript.user_says("ugh, [bold]use bun here").agent_runs("bun i", output="").agent_says("Switched to bun.")
    ingest()
    rule = suggest("use bun here", cites=["use bun here"])
    before = list(store.conn.iterdump())
    [item] = cli.json("review")
    assert (item["id"], item["said"], item["reply"]) == (rule, "ugh, [bold]use bun here", "Switched to bun.")
    shown = cli("review", input="").stdout
    assert all(text in shown for text in (item["said"], item["reply"], "it waits for your review", "1 left"))
    assert list(store.conn.iterdump()) == before


def test_one_key_keeps_edits_drops_or_skips_and_the_most_valuable_comes_first(cli, store, suggest):
    ids = [suggest(text, probability=0.2 + n / 10) for n, text in enumerate(["Lint.", "Sign.", "Test.", "Ship."])]
    cli("review", input="keTest twice.\ndsq")
    skipped, dropped, edited, kept = (memories.get(store, each) for each in ids)
    assert (kept.confirmed, edited.summary, dropped.status) == (True, "Test twice.", "forgotten")
    assert [item["id"] for item in cli.json("review")] == [skipped.id]


def test_undo_shows_the_item_again_even_after_the_last_one(cli, store, suggest):
    rule = suggest("Lint first.")
    cli("review", input="dusuk")
    memory = memories.get(store, rule)
    assert (memory.status, memory.confirmed) == ("active", True)


@pytest.mark.parametrize("confirmed", [False, True])
def test_a_rule_of_two_projects_is_offered_as_global_first_and_then_said_once(cli, remember, confirmed):
    rule = remember("Always sign commits.", confirmed=confirmed, probability=0.9)
    remember("Always sign commits.", "/home/me/blog", confirmed=confirmed)
    before = cli.json("review")
    assert (before[0]["choices"][0]["choice"], before[0]["also_in"]) == ("global", ["blog"])
    cli("review", input="g")
    assert [Agent(by_text, folder).starts() for folder in ("/home/me/blog", "/home/me/new")] == [[rule], [rule]]
    cli("undo")
    assert cli.json("review") == before


@pytest.mark.parametrize(("key", "staying"), [("n", [0]), ("o", [1]), ("b", [0, 1])])
def test_a_conflict_is_settled_for_good(cli, store, rivals, key, staying):
    assert "Python 3.8" in cli("review", input=key).stdout
    cli("remine")
    assert {memory["id"] for memory in cli.json("list")} == {rivals[index] for index in staying}
    assert cli.json("review") == []


def test_only_the_first_of_several_sessions_is_told_what_waits(suggest, rivals):
    suggest("Lint first.")
    first, second = Agent(by_text), Agent(by_text)
    first.starts(), second.starts()
    assert "1 suggestion and 1 conflict to review" in first.output["systemMessage"] and "to review" not in first.text
    assert "to review" not in second.output["systemMessage"]


def test_review_offers_ten_of_a_project_and_then_asks_whether_to_go_on(cli, suggest):
    for number in range(12):
        suggest(f"Keep table t{number} sorted.")
    suggest("Sign commits.", project="/home/me/blog", probability=0.1)
    assert "3 more wait. Go on with the best 2 for shop?" in cli("review", input="k" * 10 + "n").stdout
    assert "Go on with the best 1 for blog?" in cli("review", input="kkyk").stdout
    assert cli.json("review") == []


def test_a_guard_is_offered_with_its_history_and_one_undo_takes_both_back(cli, suggest, transcript, ingest):
    transcript.agent_runs("npm i").user_rejects("no")
    ingest()
    suggest("Use bun, never npm.")
    assert cli.json("review")[0]["guard"]["objected"] == 1
    assert "It forbids `npm`. It would have stopped 1" in cli("review", input="puq").stdout
    assert len(cli.json("review")) == 1 and not any(guard["active"] for guard in cli.json("guard", "list"))
    cli("review", input="pq")
    assert [guard["active"] for guard in cli.json("guard", "list")] == [True] and cli.json("review") == []


def test_an_agent_gets_a_few_short_items_at_a_time_and_settles_one_by_its_name(cli, store, suggest):
    ids = [suggest(f"again you broke part{n} today!", probability=0.9 - n / 100, author="offline") for n in range(7)]
    first, rest = (cli.json("review", "--few", "--offset", offset) for offset in (0, 5))
    assert [item["id"] for item in first["items"] + rest["items"]] == ids
    assert (first["waiting"], first["more"], rest["more"], first["items"][0]["is_quotation"]) == (7, 2, 0, True)
    edit = ("review", "--item", first["items"][0]["item"], "--choice", "edit")
    cli(*edit, status=2)
    cli(*edit, "--text", "Test part0.")
    assert (memory := memories.get(store, ids[0])).told and memory.summary == "Test part0."
    assert "no longer waits" in cli(*edit, "--text", "Other words.", status=1).stderr


def test_a_one_word_message_is_not_taken_for_the_quoted_source(cli, suggest, new_transcript, ingest):
    new_transcript().user_says("please, we install packages with bun here")
    new_transcript(day=2).user_says("here")
    ingest()
    suggest("We install packages with bun here.", cites=["we install packages with bun here", "here"])
    assert "please, we install packages" in cli("review", input="q").stdout
