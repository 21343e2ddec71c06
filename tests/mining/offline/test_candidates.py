import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from miner.mining.learned.models import detectors, judge
from miner.mining.offline.candidates import find
from miner.mining.offline.drafts import draft
from miner.model import Event, Session

WORDS = ["always ", "use ", "bun ", "no, ", "command not found: bun", "error: ", "install ", "不要", "😡", "x" * 90]
SYNTAX = ["cd ", "X=1 ", "--f ", "&& ", "| ", "/a/b ", "{}", "<<E ", ". ", "do ", "( ", "$(", *"\"'`\n?\\"]
texts = st.lists(st.sampled_from(WORDS + SYNTAX), max_size=12).map("".join)
prompts = st.builds(Event, kind=st.just("prompt"), at=st.just(""), text=texts, tool=st.just("Bash"), command=texts)
calls = st.builds(
    Event,
    kind=st.just("call"),
    at=st.just(""),
    text=texts,
    command=texts,
    tool=st.sampled_from(["Bash", "Bash", "Edit", "mcp__" + "x" * 200]),
    outcome=st.sampled_from(["ok", "failed", ""]),
)


@settings(max_examples=300)
@given(st.lists(prompts | calls, max_size=6))
def test_any_session_gives_a_verdict_for_each_prompt_and_failure_and_only_short_summaries(story):
    events = tuple(structs.replace(event, id=number) for number, event in enumerate(story, 1))
    found = find(Session(1, 1, events), detectors())
    judged = {each.event_id for each in (*found.candidates, *found.skipped)}
    assert judged == {event.id for event in events if event.kind == "prompt" or event.outcome == "failed"}
    for each in found.candidates:
        written = draft([replace(each, at=f"2026-03-0{day}T09:00:00Z", session=day) for day in "123"], judge())
        assert written.refusal or (0 < len(written.quoted.summary) <= 450 and "\n" not in written.quoted.summary)


def confirmed_from(text):
    said = [("prompt", "Carry on"), ("reply", "I have updated it."), ("prompt", text), ("reply", "Understood.")]
    events = tuple(Event(kind, "", words, id=number) for number, (kind, words) in enumerate(said))
    found = [replace(c, at="2026-03-01T09:00:00Z") for c in find(Session(1, 1, events), detectors()).candidates]
    return [each.summary for each in found if not each.hold and not draft([each], judge()).refusal]


def test_of_model_written_messages_plain_rules_are_confirmed_and_their_lookalikes_hardly_ever():
    counts = Counter()
    for message in map(json.loads, Path(__file__).with_name("messages.jsonl").read_text().splitlines()):
        quotations = confirmed_from(message["text"])
        assert len(quotations) <= 1
        assert all(message["must_keep"] in quotation for quotation in quotations)
        assert all("".join(quotation.split()) in "".join(message["text"].split()) for quotation in quotations)
        counts[message["kind"] in ("rule", "limited"), bool(quotations)] += 1
    assert counts[True, True] >= 1.5 * counts[True, False]
    assert counts[False, True] <= 0.03 * counts[False, False]
