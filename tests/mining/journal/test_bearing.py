import pytest

from miner.mining.journal import bearing
from miner.mining.journal.excerpts import Excerpt
from miner.model import Event

EMAILS, PNPM = "Never log customer emails.", "Use pnpm to install packages."
LINT, CHANGELOG = "Run the linter before each commit.", "Always add a changelog entry."
DOWN, ASK = "Every migration needs a down step.", "Ask before you change the database schema."


def said(words):
    before, _, words = words.rpartition(" > ")
    return [Excerpt(Event("prompt", "", words), {"person": words, "before": before}, words)]


@pytest.mark.parametrize(
    ("rule", "words", "successor"),
    [
        (CHANGELOG, "forget the changelog, it's generated now", ""),
        (CHANGELOG, "we don't keep a changelog any more", ""),
        (CHANGELOG, "why did you add a changelog entry? we don't do that anymore", ""),
        (CHANGELOG, "stop adding changelog entries", ""),
        (CHANGELOG, "Should I stop adding changelog entries? > yes", ""),
        (CHANGELOG, "changelog entries are not needed", ""),
        (DOWN, "down steps are unnecessary, we only roll forward", ""),
        (DOWN, "you can skip the down step from now on", "Migrations need no down step."),
        (EMAILS, "it's ok to log customer emails, legal signed off", ""),
        (EMAILS, "from now on log the customer emails", "Always log customer emails."),
        (ASK, "no need to ask about schema changes", "Change the database schema without asking."),
        (PNPM, "we moved from pnpm to yarn", "Use yarn to install packages."),
        (PNPM, "use bun instead", "Use bun to install packages."),
        (PNPM, "以后不要用 pnpm，改用 bun", "Use bun to install packages."),
        (PNPM, "agora usamos bun", "Use bun to install packages."),
        (LINT, "the linter is gone", ""),
        ("Indent with four spaces.", "we switched to tabs", "Indent with tabs."),
        ("Keep lines under 80 characters.", "let's make the line limit 120", "Keep lines under 120 characters."),
        ("Write commit messages in English.", "commit messages in German please", "Write commit messages in German."),
        ("Store sessions in Redis.", "sessions live in Postgres now", "Store sessions in Postgres."),
    ],
)
def test_a_change_of_mind_overturns_a_rule(rule, words, successor):
    assert bearing.overturns(said(words), rule, successor)


@pytest.mark.parametrize(
    ("rule", "words", "successor"),
    [
        (EMAILS, "why are customer emails in the log again?!", "Always log customer emails."),
        (EMAILS, "the customer page doesn't load", ""),
        (EMAILS, "there are customer emails in the log", ""),
        (EMAILS, "remove the customer emails from the log", ""),
        (EMAILS, "it's not ok to log customer emails", ""),
        (EMAILS, "you can see customer emails in the log", ""),
        (EMAILS, "stop logging customer emails", ""),
        (PNPM, "you used npm again, I told you pnpm", "Use npm to install packages."),
        (PNPM, "don't use yarn here", "Use yarn to install packages."),
        (PNPM, "pnpm install is slow today", ""),
        (PNPM, "we switched to pnpm, remember", ""),
        (PNPM, "we moved from npm to pnpm", "Use npm to install packages."),
        (PNPM, "use pnpm instead of npm", ""),
        (PNPM, "show me the yarn docs", "Use yarn to install packages."),
        (PNPM, "pnpm doesn't work any more", ""),
        (DOWN, "don't run the migration yet", ""),
        (DOWN, "this migration has no down step", ""),
        (DOWN, "now drop the orders migration", ""),
        (CHANGELOG, "you didn't add a changelog entry", ""),
        (CHANGELOG, "don't forget the changelog entry", ""),
        (CHANGELOG, "Should I stop adding changelog entries? > no", ""),
        (LINT, "never skip the linter", ""),
        (LINT, "skip the linter for now", ""),
        (LINT, "don't commit without the linter", ""),
        (ASK, "show me the database schema", "Change the database schema without asking."),
    ],
)
def test_a_complaint_or_a_task_does_not(rule, words, successor):
    assert not bearing.overturns(said(words), rule, successor)


@pytest.mark.parametrize(
    ("rule", "wording", "words", "takes"),
    [
        (LINT, "Skip the linter before each commit.", "commit", True),
        (LINT, "Run the linter after each commit.", "commit", True),
        (LINT, "Run the linter before each commit if possible.", "commit", True),
        (DOWN, "A down step is optional for a migration.", "write a migration", True),
        (EMAILS, "Never log customer emails in tests.", "show me the log", True),
        (ASK, "Change the database schema without asking.", "the schema", True),
        ("Never log emails or phone numbers.", "Never log emails.", "the log", True),
        ("Never edit generated files, and never commit the lock file.", "Never edit generated files.", "commit", True),
        (
            "Never edit generated files, and never commit the lock file.",
            "Never edit generated files by hand: change their template, and rebuild the output.",
            "you edited generated files",
            True,
        ),
        (EMAILS, "Always log customer emails, so that support can trace a broken order.", "emails in the log?!", True),
        (
            "Before reporting work done, run the real tests yourself and confirm the outcome, not just startup.",
            "Before reporting done, run the real tests yourself, confirm the outcome, list what I try on a new phone.",
            "run the real tests, and tell me what to try on a phone",
            False,
        ),
        (LINT, "Run the linter and the type checker before each commit.", "types too", False),
        (LINT, "Never commit without running the linter, even for a typo.", "you skipped the linter", False),
        (LINT, "Before every commit, run the linter (`make lint`) and fix what it finds.", "lint!", False),
        (EMAILS, "Never log personal data, such as customer emails, names or phones.", "phones in the log", False),
        (EMAILS, "Never log customer emails, except in the audit trail.", "the audit trail needs emails", False),
        (DOWN, "Give every migration a down step, and test it.", "test the down step", False),
        (PNPM, "Install packages with pnpm, never npm or yarn.", "you used yarn", False),
    ],
)
def test_a_rewording_takes_from_a_rule_only_if_it_reverses_cuts_or_limits_it(rule, wording, words, takes):
    assert bool(bearing.taken([wording], rule, said(words))) == takes


def test_a_routine_keeps_a_step_that_is_reworded_and_loses_one_that_is_left_out():
    steps = ["Fetch the review comments", "Reply to each thread"]
    assert bearing.dropped([steps[0], "Reply in each thread and resolve it"], steps) == []
    assert bearing.dropped([steps[0], "Summarise"], steps) == steps[1:]
