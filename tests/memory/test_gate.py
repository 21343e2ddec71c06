import pytest

from miner.memory import gate


@pytest.mark.parametrize("opening", ["From now on", "From here on", "From this point on"])
def test_an_outward_step_is_found_right_after_the_words_that_make_it_last(opening):
    assert gate.acts_outward(f"{opening} push after each commit.")


def test_a_stray_backtick_does_not_carry_a_negation_into_the_next_sentence():
    assert gate.is_destructive("Never type ` here. Always rm -rf the cache.")
