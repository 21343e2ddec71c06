import pytest

from miner.language.entities import entities
from miner.language.stance import differ, opposed, retires


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Always squash commits before merging.", "Never squash commits before merging."),
        ("Use bun, not npm.", "Use npm, not bun."),
        ("Use tabs for indentation.", "Use spaces for indentation."),
        ("The dev port is 3000.", "The dev port is 4000."),
        ("Run the tests before committing.", "Run the tests after committing."),
    ],
)
def test_opposite_rules_are_opposed_either_way_round(first, second):
    assert opposed(first, second)
    assert opposed(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use bun, not npm.", "Use bun instead of npm."),
        ("No emojis in commit messages.", "Never put emojis in commit messages."),
        ("Never push to main.", "Don't push to main, open a pull request."),
    ],
)
def test_one_rule_in_other_words_does_not_differ(first, second):
    assert not differ(first, second)


def test_rules_about_different_tools_differ():
    assert differ("Run `make lint` before committing.", "Run `make docs` before committing.")


def test_a_move_retires_what_was_left_and_nothing_else():
    moved = "We moved from Redis to Memcached."
    assert retires(moved, "Cache sessions in Redis.")
    assert not retires(moved, "Memcached runs on port 11211.")


def test_one_thing_is_one_entity_however_it_is_spelled():
    found = entities("Ask Priya before `python3 ./src/app.py`; src/app.py needs Python in shop.", ["shop"])
    expected = [("file", "src/app.py"), ("person", "Priya"), ("project", "shop"), ("tool", "python")]
    assert [(entity.kind, entity.name) for entity in found] == expected
