"""pairs.tsv is model-written and model-labelled: a relation, its kind, the earlier sentence and the later one."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.language.compare import compare

PAIRS = [line.split("\t") for line in Path(__file__).with_name("pairs.tsv").read_text().splitlines()]
ANSWERS = [(label, kind, compare(earlier, later).relation, later) for label, kind, earlier, later in PAIRS]


@pytest.mark.parametrize("relation", ["same", "opposite"])
def test_an_answer_that_merges_or_retires_is_never_wrong(relation):
    assert [later for label, _, answer, later in ANSWERS if answer == relation != label] == []


@pytest.mark.parametrize(
    ("labels", "answers", "share"),
    [
        (["same"], ["same"], 0.55),
        (["opposite"], ["opposite"], 0.7),
        (["opposite", "unsure"], ["opposite", "unsure"], 0.85),
        (["different"], ["different"], 0.65),
    ],
)
def test_most_pairs_are_recognised(labels, answers, share):
    found = [answer in answers for label, _, answer, _ in ANSWERS if label in labels]
    assert sum(found) / len(found) >= share


@pytest.mark.parametrize(
    ("earlier", "later", "relation"),
    [
        ("Always target Python 3.8.", "From now on always target Python 3.12.", "unsure"),
        ("Use go for scripts.", "Use make for scripts.", "unsure"),
        ("Run the tests with -x.", "Run the tests with -X.", "unsure"),
        ("Always use npm.", "Always use pnpm.", "unsure"),
        ("Copy from staging to qa.", "Copy from qa to staging.", "unsure"),
        ("Always mock the network in unit tests.", "Never mock the network in integration tests.", "different"),
        ("Always run the linter before committing.", "Always run the tests before committing.", "different"),
        ("Never use generics.", "Forget the rule about generics.", "opposite"),
        ("Always squash commits.", "Don't squash commits this time.", "unsure"),
        ("Always squash commits. Always sign release tags with gpg.", "Never squash commits.", "unsure"),
        ("Use Redis for the cache.", "We moved the sessions from Redis to Postgres.", "unsure"),
    ],
)
def test_only_what_lines_up_exactly_is_the_same_or_opposite(earlier, later, relation):
    assert compare(earlier, later).relation == relation


@given(st.sampled_from(PAIRS), st.sampled_from(PAIRS), st.text(max_size=20))
def test_sameness_does_not_depend_on_the_order_and_every_answer_has_a_reason(first, second, noise):
    for a, b in ((first[2], first[3]), (first[2], second[3] + noise)):
        assert (compare(a, b).relation == "same") == (compare(b, a).relation == "same")
        assert compare(a, b).reason


def conflict(earlier, later):
    found = compare(earlier, later)
    return found.relation == "opposite" or (found.relation == "unsure" and not found.vague)


def test_rules_that_differ_in_a_value_conflict_and_different_rules_hardly_ever():
    values = [conflict(earlier, later) for _, kind, earlier, later in PAIRS if kind == "value"]
    assert sum(values) >= 0.9 * len(values)
    different = [conflict(earlier, later) for label, _, earlier, later in PAIRS if label == "different"]
    assert sum(different) <= 0.06 * len(different)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Write the docs in English.", "Write error messages in English."),
        ("Always add a test for the parser.", "Always add a test for the cart."),
        ("Use Python 3.8 for the API.", "Use Python 3.12 for the worker."),
        ("Use tabs in Makefiles.", "Use tabs in shell scripts."),
        ("Publish the package with npm.", "Always run the linter with pnpm."),
        ("Keep functions short.", "Keep functions pure."),
        ("Always run the linter before you commit.", "Never commit."),
        ("Always commit the lock file together with the manifest and the changelog.", "Don't commit."),
    ],
)
def test_rules_that_only_share_words_do_not_conflict(earlier, later):
    assert not conflict(earlier, later) and not conflict(later, earlier)
