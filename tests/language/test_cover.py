import pytest

from miner.language.cover import covers, under


@pytest.mark.parametrize(
    ("rule", "wording"),
    [
        ("Always use pnpm.", "Install with pnpm."),
        ("Always use pnpm.", "Use pnpm to install packages."),
        ("Never log customer emails.", "Do not log customer emails or phone numbers."),
        ("Always run the tests before you commit.", "Before you commit, run the tests and the linter."),
        ("From now on, always write dates as ISO 8601.", "Dates are written as ISO 8601."),
        ("Never edit generated files.", "Never edit generated files; change the template."),
        ("Never force-push.", "Never force-push, since others pull the branch."),
        ("Never log emails or phones.", "Never log emails, names or phones."),
    ],
)
def test_a_wording_that_says_as_much_or_more_covers_a_rule(rule, wording):
    assert covers([wording], rule)


@pytest.mark.parametrize(
    ("rule", "wording"),
    [
        ("Always run the linter and the tests before you commit.", "Run the linter before you commit."),
        ("Never use mocks in tests.", "Never use mocks in integration tests."),
        ("Always ask before you change the schema.", "Change the schema before you ask."),
        ("Always write dates as ISO 8601.", "Dates matter: write them carefully, ISO 8601 is optional."),
        ("Always sign commits.", "Sign commits on the release branch."),
        ("Always sign commits.", "Sign commits, unless the key is missing."),
        ("Always sign commits.", "Sign commits. Except in forks."),
        ("Always sign commits.", "Ideally, you may sign commits."),
        ("Always run the formatter.", "Postpone the formatter."),
        ("Always run the formatter.", "Skip the formatter."),
        ("Never use globals.", "In workers, never use globals."),
        ("Never use globals.", "Never use mutable globals."),
        ("Always add type hints.", "Add type hints where they help."),
        ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
        ("Copy fixtures from staging to qa.", "Copy fixtures from qa to staging."),
        ("Never push to main.", "Never push secrets to main."),
        ("Always add docstrings.", "Add docstrings to public functions."),
        ("Only use named exports.", "Use named exports."),
        ("Always pin versions.", "Pin some versions."),
        ("Always pin versions.", "Pin versions (not dev tools)."),
        ("Never commit.", "Never commit without running the tests."),
        ("Never merge.", "Never merge with failing checks."),
        ("Use default exports.", under("Don't", "Use default exports.")),
        ("Use default exports.", under("For legacy pages:", "Use default exports.")),
    ],
)
def test_a_wording_that_says_less_or_the_opposite_does_not(rule, wording):
    assert not covers([wording], rule)
