import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import miner
from miner.api import Miner
from miner.clients.hook_event import HookEvent
from miner.config.settings import Config
from miner.daemon.responder import Responder
from miner.memory import actions
from miner.memory.ageing import age
from miner.recall.answer import answer
from tests.recalling import SHOP, Agent

NO_MODEL = '[embedding]\nbackend = "none"\n'


def ids(found):
    return [memory["id"] for memory in found]


@pytest.mark.parametrize(
    "text", ["can't", "src/app.py", "pre-commit", "a:b", '"x', "NOT", "--force", "运行测试", "测试"]
)
def test_text_that_looks_like_syntax_finds_its_memory(remember, cli, configure, text):
    configure(NO_MODEL)
    remember("Open pull requests as drafts.")
    wanted = remember(f"提交之前先{text}吧" if not text.isascii() else f"Mind {text} today.")
    assert ids(cli.json("search", text)) == [wanted]


def test_no_text_breaks_a_search(remember, configure):
    configure(NO_MODEL)
    rule = remember("Open pull requests as drafts.")
    with Miner() as api:

        @given(st.text(st.characters(exclude_categories=()) | st.sampled_from('"*():^-+ ')))
        def check(text):
            assert [match.memory.id for match in api.search(f"drafts {text}")] == [rule]

        check()


def test_meaning_finds_other_words_and_nonsense_finds_nothing(remember, cli, model):
    money = remember("Store money as integer cents.")
    remember("Open pull requests as drafts.")
    assert ids(cli.json("search", "how are prices represented?")) == [money]
    assert cli.json("search", "giraffe") == []


def test_the_weights_follow_the_query_and_the_parts_make_the_score(remember, cli, model):
    remember("Open pull requests as drafts.")
    weights = {}
    for text in ('"pull requests"', "pull requests", "how do I open pull requests?"):
        [match] = cli.json("recall", text)
        weights[match["query"]] = match["text_weight"]
        parts = match["parts"]
        product = parts["fused"] * parts["confidence"] * parts["importance"] * parts["recency"] * parts["project"]
        assert match["score"] == pytest.approx(product, abs=1e-3)
    assert weights == {"phrase": 0.8, "keywords": 0.5, "question": 0.3}
    explained = cli("recall", "pull requests", "--explain").stdout
    assert [len(row.split("\t")) for row in cli("recall", "pull requests").stdout.splitlines()][:1] == [4]
    assert all(part in explained for part in ("text 1", "vector 1", "confidence", "importance", "recency", "project"))


@pytest.mark.parametrize(
    "worse",
    [
        {"probability": 0.4},
        {"trigger": "repeat"},
        {"sessions": 1},
        {"project": None},
        {"last_seen": "2026-01-01T09:00:00.000Z"},
    ],
)
def test_each_boost_orders_equal_matches(store, remember, cli, configure, new_transcript, ingest, worse):
    configure(NO_MODEL)
    new_transcript().user_says("hello")
    ingest()
    better, other = (
        remember("Deploy on Monday.", sessions=2),
        remember("Deploy on Friday.", **{"sessions": 2} | worse),
    )
    age(store)
    assert ids(cli.json("recall", "deploy", "--project", SHOP)) == [better, other]


def test_archived_and_unconfirmed_memories_are_found_but_not_recalled(remember, cli, configure):
    configure(NO_MODEL)
    found = {remember("Deploy with fly.", **columns) for columns in ({"status": "archived"}, {"confirmed": False})}
    remember("Deploy by hand.", status="forgotten")
    remember("Deploy with fly.", project="/home/me/blog")
    assert {(m["id"], m["would_recall"]) for m in cli.json("recall", "deploy", "--project", "shop")} == {
        (memory_id, False) for memory_id in found
    }


def test_conversations_are_searched_too(transcript, ingest, cli):
    transcript.user_says("hello").agent_says("The \x1b[31mzanzibar flag is off.")
    ingest()
    [hit] = cli.json("search", "zanzibar", "--conversations")
    assert (hit["path"], hit["line"], hit["kind"]) == (str(transcript.path), 2, "reply")
    assert cli("search", "-c", "zanzibar").stdout.endswith("shop\tagent\tThe zanzibar flag is off.\n")


def test_the_daemon_follows_new_edited_and_forgotten_memories(store, remember, by_meaning):
    prompt = "should prices in dollars be a float or an int?"
    assert Agent(by_meaning).hears(prompt) == []
    rule = remember("Open pull requests as drafts.")
    assert Agent(by_meaning).hears(prompt) == []
    actions.edit(store, rule, "Store money as integer cents, never as floating point numbers.")
    assert Agent(by_meaning).hears(prompt) == [rule]
    actions.forget(store, rule)
    assert Agent(by_meaning).hears(prompt) == []


def test_the_daemon_declines_a_late_request_and_another_versions(remember, model):
    remember("Open pull requests as drafts.")
    responder = Responder(Config())
    request = {
        "hook_event": vars(HookEvent(kind="start", cwd=SHOP)),
        "version": miner.__version__,
        "until": time.time() + 60,
    }
    assert responder.answer(request | {"until": 0}) == responder.answer(request | {"version": "0"}) == {}
    assert responder.answer(request)["output"]


def test_an_answer_that_comes_too_late_does_not_count_as_said(remember, agent):
    rule = remember("Open pull requests as drafts.")
    with pytest.raises(TimeoutError):
        answer(HookEvent(kind="start", cwd=SHOP, session=agent.fields["session_id"]), until=0)
    assert agent.starts() == [rule]
