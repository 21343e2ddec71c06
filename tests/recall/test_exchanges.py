"""Past exchanges: finding them, opening them, and who may see them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.api import Miner, MinerError
from miner.recall import exchanges
from tests.processes import daemon
from tests.recalling import SHOP

WHY = "We went with tsc because the bundler drops the declaration files."


@pytest.fixture
def history(transcript, new_transcript, ingest):
    transcript.user_says("make the header blue").agent_edits(f"{SHOP}/src/header.css").agent_says("It is blue now.")
    transcript.user_says("which compiler should build the package?").agent_runs("bun build", output="ok")
    transcript.agent_says("Here is the background. " * 60 + WHY + " That is all there is to it. " * 40)
    transcript.user_says("Priya owns the invoices, so leave them").agent_says("Understood.")
    new_transcript(cwd="/home/me/blog").user_says("compile the blog with tsc").agent_says("The blog uses tsc now.")
    ingest()


@pytest.mark.parametrize("backend", ["onnx", "none"])
def test_a_question_finds_an_answer_in_the_middle_of_a_long_reply(history, cli, configure, model, backend):
    configure(f'[embedding]\nbackend = "{backend}"')
    best = cli.json("search", "why", "did", "we", "choose", "tsc?", "--exchanges", "--project", "shop")[0]
    assert WHY in best["reply"] and (best["prompt"], best["line"]) == ("which compiler should build the package?", 5)
    assert [event["kind"] for event in cli.json("show", best["id"])["events"]] == ["prompt", "call", "reply"]
    assert "bun build" in cli("show", best["id"], "--all").stdout
    assert max(map(len, cli("show", best["id"]).stdout.splitlines()[2:])) <= 80


def test_exchanges_come_below_the_memories_and_stay_out_of_their_json(history, remember, cli):
    rule = remember("Build with tsc.")
    ids = [line.split("\t")[0] for line in cli("search", "-", input="tsc\n").stdout.splitlines()]
    assert ids[0] == str(rule) and [each[:2] for each in ids[1:]] == ["x:", "x:"]
    assert [found["id"] for found in cli.json("search", "tsc")] == [rule]


def test_an_exchanges_id_is_never_taken_for_a_memorys(history, remember, cli):
    assert remember("Build with tsc.") == 1
    assert cli.json("show", "x:1")["events"][0]["text"] == "make the header blue"
    assert "not a memory's id" in cli("forget", "x:1", status=2).stderr
    assert "there is no exchange" in cli("show", "x:" + "9" * 30, status=1).stderr


def test_a_mistyped_option_is_not_searched_for(history, cli):
    assert "--json" in cli("search", "tsc", "--jsn", status=2).stderr
    assert "Nothing matches" in cli("search", "push", "--force").stderr


def test_a_project_sees_only_its_own_exchanges(history):
    with Miner() as everywhere, Miner(SHOP) as shop, Miner("/home/me/new") as unknown:
        [blog] = [found["id"] for found in everywhere.search_exchanges("tsc") if found["project"] == "blog"]
        assert [found["project"] for found in shop.search_exchanges("tsc")] == ["shop"]
        assert unknown.search_exchanges("tsc") == []
        for miner in (shop, unknown):
            with pytest.raises(MinerError, match="another project"):
                miner.exchange(blog)


@pytest.mark.parametrize("setting", ['exclude_projects = ["shop"]', f'exclude_paths = ["{SHOP}/src"]'])
def test_what_was_excluded_after_it_was_stored_is_not_quoted(history, configure, setting):
    with Miner(SHOP) as shop:
        [found] = shop.search_exchanges("tsc")
        configure(f"[sources]\n{setting}")
        assert shop.search_exchanges("tsc") == []
        with pytest.raises(MinerError, match="excluded"):
            shop.exchange(found["id"])


def test_about_gives_the_memories_and_exchanges_of_a_file_person_or_tool(history, remember, cli):
    colours = remember("Take colours from the palette.", cites=["header blue"])
    invoices = remember("Ask Priya before changing invoices.")

    def about(name):
        found = cli.json("about", name)
        return [memory["id"] for memory in found["memories"]], [exchange["line"] for exchange in found["exchanges"]]

    for name in ("header.css", "src/header.css", "./src/header.css", f"{SHOP}/src/header.css", "src/"):
        assert about(name) == ([colours], [1]), name
    assert about("priya") == ([invoices], [9])
    assert about("bun") == ([], [5])
    assert about("der.css") == about("%") == about('"') == ([], [])


@settings(max_examples=40)
@given(text=st.text(max_size=30))
def test_any_text_can_be_searched_for(history, store, text):
    assert len(exchanges.search(store, None, f"header {text}".replace('"', ""), None, 1)) == 1


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Эту миграцию откатили.", "миграция"),
        ("Wir haben die Bestellungen nicht gelöscht.", "Bestellung"),
        ("Die Datei ist zu groß und wird geteilt.", "Dateien"),
        ("As migrações foram revertidas.", "migração"),
        ("Revertimos la migración porque bloqueaba.", "migraciones"),
        ("Faturaları yeniden gönderdik.", "fatura"),
        ("Οι παραγγελίες διαγράφηκαν.", "παραγγελία"),
        ("It was deployed generously.", "deploying"),
    ],
)
def test_a_word_is_found_in_another_form_in_exchanges_and_memories(transcript, ingest, remember, cli, said, asked):
    transcript.user_says("?").agent_says(said).user_says("Change it").agent_says("It is changed.")
    ingest()
    rule = remember(said)
    assert [found["reply"] for found in cli.json("search", asked, "--exchanges")] == [said]
    assert cli("search", asked).stdout.startswith(f"{rule}\t")
    assert cli.json("search", "changeset", "--exchanges") == []


PLAN = "# Plan\n\nFrom now on, always keep prices in integer cents, since floats drift."


def test_an_accepted_plan_is_found_and_teaches_no_rule(new_transcript, cli):
    new_transcript().user_says("plan it").agent_calls("ExitPlanMode", plan=PLAN).tool_returns("User has approved it.")
    new_transcript(day=2).user_says(f"Implement the following plan:\n\n{PLAN}").agent_says("Done.")
    new_transcript(day=3).user_says("plan it").agent_calls("ExitPlanMode", plan=PLAN).user_rejects("")
    cli("backfill")
    found = cli.json("search", "integer cents", "--exchanges")
    assert sorted(each["timestamp"][:10] for each in found) == ["2026-03-01", "2026-03-02"]
    assert "floats drift" in found[0]["reply"] and "floats drift" in cli("show", found[0]["id"]).stdout
    assert cli.json("list") == cli.json("triggers") == []


def test_a_hit_leads_to_the_turns_after_it(transcript, ingest, cli):
    transcript.user_says("why does the upload time out?").agent_says("The upload probably times out in the proxy.")
    transcript.user_says("no luck").agent_says("A lock on the orders table held it up.")
    transcript.user_says("thanks").agent_says("Welcome.")
    ingest()
    [hit] = cli.json("search", "upload", "--exchanges")
    assert [turn["prompt"] for turn in hit["after"]] == ["no luck", "thanks"]
    assert "orders table" in cli("search", "upload").stdout
    shown = cli("show", hit["id"], "--after", 1).stdout
    assert "orders table" in shown and "Welcome" not in shown and f"miner show {hit['after'][1]['id']}" in shown


@pytest.mark.parametrize("backend", ["onnx", "none"])
def test_a_later_decision_on_the_same_matter_comes_first(new_transcript, ingest, cli, configure, model, backend):
    configure(f'[embedding]\nbackend = "{backend}"')
    new_transcript().user_says("Which store should hold the session cache?").agent_says("Redis: a fast session cache.")
    later = new_transcript(day=5).user_says("One more server is too much work for a team as small as ours")
    later.agent_says("I moved the session cache from Redis to SQLite, which needs no process of its own.")
    new_transcript(day=6).user_says("log the session cache's size in the admin page").agent_says("It is logged.")
    ingest()
    first, second, _ = cli.json("search", "which store holds the session cache?", "--exchanges")
    assert "SQLite" in first["reply"] and first["revises"] == second["id"]


def test_only_a_memory_that_is_about_the_question_stands_above_the_exchanges(history, remember, cli, model):
    fitting = remember("Build the package with the tsc compiler.")
    stray = remember("Ask Priya before you send a package of invoices by post.")
    question = "which compiler builds the package?"
    assert {memory["id"] for memory in cli.json("search", question)} == {fitting, stray}
    result = cli("search", question)
    assert "tsc compiler" in result.stdout and "by post" not in result.stdout and "1 looser match" in result.stderr


def test_the_daemon_answers_a_search_as_the_command_would(history, remember, cli, model, monkeypatch):
    remember("Build with tsc.")
    with daemon(), monkeypatch.context() as patch:
        patch.delattr("miner.recall.answers.answers")
        beside = cli("search", "why tsc?").stdout
    assert "x:" in beside and beside == cli("search", "why tsc?").stdout
