import pytest
from msgspec.structs import replace

from miner.mining.learned.models import detectors
from miner.mining.offline.candidates import find
from miner.model import Session


def triggers(transcript, scripted=False):
    events = tuple(replace(event, id=number) for number, event in enumerate(transcript.events, 1))
    return find(Session(1, 1, events, scripted), detectors()).triggers


def kinds(transcript):
    return [trigger.kind for trigger in triggers(transcript)]


@pytest.fixture
def at_work(transcript):
    return transcript.user_says("Add a CSV export").agent_edits("/home/me/shop/export.py").agent_says("Done.")


def test_a_rejection_with_words_is_a_correction(transcript):
    transcript.user_says("Set up the project").agent_runs("npm install").user_rejects("we use bun here, never npm")
    correction = next(trigger for trigger in triggers(transcript) if trigger.kind == "correction")
    assert correction.reason.startswith("rejects a tool call")


def test_a_question_that_the_agent_concedes_is_a_correction(at_work):
    at_work.user_says("why is this a new helper?").agent_says("You're right, I should have reused the old one.")
    assert kinds(at_work) == ["correction"]


@pytest.mark.parametrize(
    "words", ["thanks", "ok, now add a PDF export", "commit and push", "How does the export work?"]
)
def test_ordinary_work_triggers_nothing(at_work, words):
    assert kinds(at_work.user_says(words).agent_says("Here it is.")) == []


@pytest.mark.parametrize(
    ("words", "feeling"),
    [
        ("This is perfect, I love it!", "praise"),
        ("great job", "praise"),
        ("太棒了", "praise"),
        ("ugh, how many times do I have to say this", "frustration"),
        ("WHY IS IT STILL THERE", "frustration"),
    ],
)
def test_a_strong_reaction_names_its_feeling(at_work, words, feeling):
    [reaction] = [trigger for trigger in triggers(at_work.user_says(words)) if trigger.kind == "reaction"]
    assert reaction.reason.startswith(feeling)


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        (["python3 manage.py migrate"], "a changed call worked"),
        (["which python", "pyenv install 3.12", "python manage.py migrate"], "the same call worked after another step"),
    ],
)
def test_a_failure_and_then_a_fix_is_a_recovery(transcript, steps, reason):
    transcript.agent_runs("python manage.py migrate", fails="bash: python: command not found")
    for step in steps:
        transcript.agent_runs(step, output="ok")
    assert [(trigger.kind, trigger.reason) for trigger in triggers(transcript)] == [("recovery", reason)]


def test_a_failure_with_nothing_after_it_is_no_recovery_yet(transcript):
    assert kinds(transcript.agent_runs("python x.py", fails="bash: python: command not found")) == []


def test_a_failing_test_in_the_edit_loop_is_no_recovery(transcript):
    transcript.agent_runs("pytest", fails="FAILED tests/test_cart.py::test_total - AssertionError\n1 failed")
    assert kinds(transcript.agent_edits("/home/me/shop/cart.py").agent_runs("pytest", output="1 passed")) == []


def test_a_scripts_prompts_trigger_nothing(transcript):
    transcript.user_says("From now on, always answer in JSON.")
    assert (kinds(transcript), triggers(transcript, scripted=True)) == (["instruction"], [])


@pytest.mark.parametrize(
    "words", ["no idea", "No clue why, check the logs", "I don't know", "hm, not sure", "keine Ahnung", "我不知道"]
)
def test_not_knowing_is_no_correction(at_work, words):
    assert kinds(at_work.user_says(words).agent_says("Sorry, you're right to ask. Let me look instead.")) == []


def test_an_objection_after_no_idea_is_still_a_correction(at_work):
    at_work.user_says("no idea, but you broke the export. Revert it").agent_says("Sorry, my mistake.")
    assert kinds(at_work) == ["correction"]
