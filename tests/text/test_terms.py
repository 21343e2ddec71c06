import pytest

from miner.text.terms import stem


@pytest.mark.parametrize("forms", ["deploy deploys deployed deploying", "commit commits committed", "query queries"])
def test_the_forms_of_a_word_have_one_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1
