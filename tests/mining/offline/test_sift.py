from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from miner.mining.learned.models import detectors, judges
from miner.mining.offline import offline
from miner.mining.offline.sift import sift
from miner.mining.offline.summary import LONGEST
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
    events = tuple(replace(event, id=number) for number, event in enumerate(story, 1))
    found = sift(Session(1, 1, events), detectors())
    thrice = [replace(c, at=f"2026-03-0{day}T09:00:00Z", session=day) for day in "123" for c in found.candidates]
    writing = offline.write(offline.groups(thrice, None), judges())
    cited = {member.event_id for draft in writing.drafts for member in draft.members}
    judged = cited | writing.skipped.keys() | {verdict.event_id for verdict in found.skipped}
    assert judged == {event.id for event in events if event.kind == "prompt" or event.outcome == "failed"}
    assert all(0 < len(draft.summary) <= LONGEST and "\n" not in draft.summary for draft in writing.drafts)
