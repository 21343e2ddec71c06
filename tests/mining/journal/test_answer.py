import pytest

from miner.mining.journal.answer import parse

ONE, TWO = '{"text":"Use cents.","events":[1]}', '{"text":"Sign commits.","events":[2]}'
WHOLE = f'{{"entries":[{ONE},{TWO}]}}'


@pytest.mark.parametrize(
    "answer",
    [
        f'{{"entries":[{ONE},{TWO},]}}',
        f'{{"entries":[{ONE} {TWO}]}}',
        WHOLE.replace('"', "'"),
        f'The form is {{"entries": []}}. So: {{"entries":[{ONE},{TWO},]}} Done.',
        f'{{"entries":[{ONE}]}}\n{{"entries":[{TWO}]}}',
        f"{WHOLE}\n<think>done</think>",
        f"<think>a</think>{WHOLE}<think>b</think>",
    ],
)
def test_slightly_wrong_json_is_read(answer):
    assert [change.text for change in parse(answer)] == ["Use cents.", "Sign commits."]


@pytest.mark.parametrize("lead", ["", 'The form is {"entries": []}. ', '<think>maybe {"entries":[]} or '])
def test_an_answer_that_is_cut_off_anywhere_is_asked_for_again(lead):
    for end in range(len('{"entries":['), len(WHOLE) - 1):
        with pytest.raises(ValueError):
            parse(lead + WHOLE[:end])


@pytest.mark.parametrize("text", ['Never say "done" early.', 'Use "a", "b" or "c" only.', 'Write "x": 1 first.'])
def test_repair_never_shortens_a_text(text):
    texts = [change.text for change in parse(f'{{"entries":[{ONE},{{"text":"{text}","events":[1]}}]}}')]
    assert texts in (["Use cents."], ["Use cents.", text])
