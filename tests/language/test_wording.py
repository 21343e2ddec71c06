import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.language.clauses import clauses, own_words
from miner.language.wording import directs, imperative, stands_alone


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("ok, can you please add a test?", "Add a test."),
        ("No, we should not squash commits", "Do not squash commits."),
        ("I told you to run the linter first!", "Run the linter first."),
        ("you forgot to bump the version", "Bump the version."),
        ("From now on, npm is off limits", "npm is off limits."),
        ("say so if everything is ok", "Say so if everything is ok."),
        ("looks good, run the linter now first , then build", "Run the linter first, then build."),
        ("(we keep fixtures in tests/data)", "We keep fixtures in tests/data."),
        ("不对，以后都用 pnpm", "以后都用 pnpm。"),
    ],
)
def test_chat_becomes_a_statement(said, written):
    assert imperative(said) == written


@pytest.mark.parametrize(
    ("statement", "alone"),
    [("Remove it.", False), ("That is wrong.", False), ("You must.", False), ("Read a file before editing it.", True)],
)
def test_a_pronoun_needs_its_noun(statement, alone):
    assert stands_alone(statement) == alone


@pytest.mark.parametrize("statement", ["Drop the first two.", 'Write "we thank.', "Keep the scripts for.", "Is fine."])
def test_a_fragment_is_no_statement(statement):
    assert not stands_alone(statement)


def test_a_remark_directs_nobody():
    assert (directs("Tests should not sleep."), directs("The branch was merged yesterday.")) == (True, False)


def test_a_sentence_that_leans_on_the_last_stays_with_it():
    said = "Fix the cart. Don't use npm. Use bun instead. Why is CI slow?"
    assert clauses(said) == ["Fix the cart.", "Don't use npm. Use bun instead.", "Why is CI slow?"]


def test_a_rule_in_the_middle_of_a_long_prompt_is_read():
    filler = [f"Change widget number {name}." for name in "abcdefghij"]
    said = " ".join([*filler, "Always sort the imports.", *(line.replace("widget", "gadget") for line in filler)])
    assert "Always sort the imports." in clauses(said)


def test_a_short_quotation_is_the_persons_own():
    said = (
        'Never write "simply" in the docs, since it makes people who are stuck feel bad about being stuck, nor in the '
    )
    said += 'help texts, the comments or anywhere else, and the same goes for "obviously"'
    assert own_words(said) == said


@given(
    st.text(max_size=300)
    | st.lists(st.sampled_from(["no, ", "can you ", "```", '"', "\n", "?", "-", "it"])).map("".join)
)
def test_any_prompt_can_be_cut_and_worded(prompt):
    assert all(imperative(sentence).strip() for sentence in clauses(own_words(prompt)))
