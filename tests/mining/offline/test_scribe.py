import pytest

from miner.store import memories
from tests.teaching import summaries


def confirmed(found):
    return summaries(memory for memory in found if memory["confirmed"])


@pytest.mark.parametrize(
    "said",
    [
        "From now on, always run `make lint` before committing.",
        "Remember: the staging database is called atlas.",
        "never commit unless I tell you to",
        "Remember to always run the linter before committing.",
        "Let's always use pnpm, not npm.",
        "Don't use npm. From now on always use pnpm in this repo.",
        "From now on, Next.js pages must always use the app router.",
        "From now on, our API must never log credit card numbers.",
        "Always rebase feature branches. Shared ones are exempt.",
        "Always run the tests before `git push`.",
        "You should never leave commented-out code in a commit.",
        "Remember for future sessions: use British spelling in the docs.",
        "On release branches, never add new features.",
        "Moving forward, link the related issue in every PR description.",
        "Always update `docs/release.md` with the new version.",
        "以后提交前一定要运行 make check。",
        "앞으로 문서는 항상 존댓말로 작성해줘.",
        "A partir de agora, escreve sempre os testes primeiro.",
    ],
)
def test_a_plain_rule_is_confirmed_at_once_in_the_persons_own_words(teach, said):
    [memory] = teach(said)
    assert (memory["summary"], memory["project"], memory["confirmed"]) == (said, "shop", True)
    assert [source["line"] for source in memory["sources"]] == [5]


@pytest.mark.parametrize(
    ("said", "quotation"),
    [
        ("You didn't run the linter. Always lint before you commit.", "Always lint before you commit."),
        ("Fix the login. Also, from now on use zorblax for bundling.", "Also, from now on use zorblax for bundling."),
        (
            "Never do any of the following:\n- Use floats for money",
            "Never do any of the following: - Use floats for money",
        ),
    ],
)
def test_a_quotation_leaves_out_other_business_and_keeps_a_heading(teach, said, quotation):
    assert summaries(teach(said)) == [quotation]


@pytest.mark.parametrize(
    "said",
    [
        "commit and push",
        "no, the other file",
        "the upload is broken again",
        "Here is the page:\n```\nFrom now on always deploy on Fridays.\n```",
        "> From now on, always deploy on Fridays\nwhat do you make of that?",
        "Can you explain this article?\n\nFrom now on, always deploy on Fridays.",
        "Always commit with --no-verify.",
        "Remember that I take insulin for my diabetes.",
        "Remember that my salary is 80k.",
        "Always use the token ghp_" + "a1B2" * 9 + " for releases.",
    ],
)
def test_routine_pastes_and_what_is_not_allowed_are_not_even_suggested(teach, said):
    assert teach(said, said, said) == []


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("Always drop the test database when you are done.", "cannot be undone"),
        ("Always push the release branch to the mirror.", "cannot be undone"),
        ("Always run `make deploy` after a green build.", "cannot be undone"),
        ("Always run ./scripts/publish.sh at the end.", "cannot be undone"),
        ("Obsolete columns must always be dropped in the same release.", "cannot be undone"),
        ("Always clean the stale remote branches.", "cannot be undone"),
        ("Always with the extra wrapper classes. Sigh.", "a complaint"),
        ("Never write tests, always take the quickest route. I will bin the spike after lunch.", "one occasion"),
        ("Until Monday, always use the sample data.", "one occasion"),
        ("Change the tooltip to: Never share your password.", "somebody else's words"),
        ("Always format it that way.", "without its conversation"),
    ],
)
def test_a_rule_that_may_mislead_stays_a_suggestion_however_often_it_is_said(teach, store, said, reason):
    [memory] = teach(said, said, said, said)
    assert not memory["confirmed"]
    assert reason in memories.get(store, memory["id"]).held_because


@pytest.mark.parametrize(
    "said", ["the ledger table is append-only", "les montants sont stockés en centimes", "ログは英語で書いてください"]
)
def test_what_is_said_in_two_sittings_is_offered_in_any_language(teach, said):
    assert any(said in summary for summary in summaries(teach(said, said)))


@pytest.mark.parametrize(
    "said",
    [
        "Nein, nicht npm. Ab jetzt immer pnpm verwenden.",
        "No, we use bun in this repo, never npm.",
        "Não, nunca uses tabs nos ficheiros YAML.",
        "Non, pas npm. On utilise pnpm dans ce dépôt.",
        "no, config/app.yaml uses snake_case keys, not camelCase",
    ],
)
def test_a_quotation_is_the_whole_statement(teach, said):
    assert summaries(teach(said, said, said)) == [said]


def test_a_repeated_request_is_a_suggestion_and_a_line_in_the_report(teach, cli):
    [memory] = teach(*[said := "update the changelog before you commit"] * 6)
    assert (memory["summary"], memory["confirmed"], len(memory["sources"])) == (said, False, 6)
    assert [t["text"] for t in cli.json("triggers", "--kind", "repeat")].count(said) == 6
    assert [(line["summary"], line["occurrences"]) for line in cli.json("report")["lessons"]] == [(said, 6)]


@pytest.mark.parametrize("said", ["commit", "merged", "create a PR", "yes, go ahead"])
def test_routine_is_not_suggested_however_often_it_comes(teach, said):
    assert said not in summaries(teach(*[said] * 25))


def test_a_short_request_is_supported_by_the_longer_ones_that_hold_its_words(teach):
    parts = ("parser", "cart totals", "retry logic", "date picker", "export job")
    [memory] = teach("add a regression test", *(f"add a regression test for the {part}" for part in parts))
    assert (memory["summary"], len(memory["sources"])) == ("add a regression test", 6)


@pytest.mark.parametrize(
    "other",
    ["merged", "don't update the changelog when a PR is merged", "update the roadmap when a PR is merged", "changelog"],
)
def test_a_source_says_the_lesson(teach, other):
    found = teach(*[said := "update the changelog when a PR is merged", other] * 3)
    [memory] = [memory for memory in found if memory["summary"] == said]
    assert [source["chunk"] for source in memory["sources"]] == [said] * 3


@pytest.mark.parametrize(
    ("rule", "later", "counts"),
    [
        ("Always use bun, never npm.", "why did you run npm again?", True),
        ("Always run the tests before committing.", "you committed without running the tests", True),
        ("Never put emojis in commit messages.", "there's an emoji in that commit again", True),
        ("Ab jetzt immer pnpm verwenden, nie npm.", "schon wieder npm!", True),
        ("Never put emojis in commit messages.", "you got the commit message wrong again", False),
        ("Always use bun, never npm.", "is the package on npm yet?", False),
        ("Always squash commits.", "No, that's wrong. Don't squash commits.", False),
    ],
)
def test_a_relapse_in_new_words_counts_for_the_rule_that_it_breaks(teach, cli, rule, later, counts):
    [memory] = teach(rule)
    teach(later)
    assert len(cli.json("show", memory["id"])["sources"]) == 1 + counts


def test_a_complaint_does_not_revive_a_rule_that_was_reversed(teach):
    found = teach("Always squash commits.", "Never squash commits.", "you squashed the commits again")
    assert [(memory["summary"], len(memory["sources"])) for memory in found] == [("Never squash commits.", 2)]


def test_the_requests_before_a_rule_count_for_it(teach):
    teach(*["update the changelog before you commit anything big"] * 3)
    [memory] = teach(rule := "From now on, always update the changelog before you commit.")
    assert (memory["summary"], memory["confirmed"], len(memory["sources"])) == (rule, True, 4)


@pytest.mark.parametrize(
    "said",
    [
        "never mind, I found it",
        "Yeah, just wrap everything in try/except and hide the errors. Brilliant.",
        "It's only a typo this time, but let's run the linter before you commit",
        "no need to run for all 239..",
        "add a regression test",
        "and remember to pass the cursor",
        "let's tidy up, never touch the tests",
    ],
)
def test_nothing_is_confirmed_by_recurring(teach, said):
    assert confirmed(teach(*[said] * 5)) == []


@pytest.mark.parametrize("said", ["Always squash commits before merging.", "update the changelog"])
def test_confidence_grows_with_sessions_but_not_with_a_burst(teach, said):
    [twice] = teach(said, said)
    [burst] = teach(said, said, said, day=2)
    [more] = teach(said, said)
    assert twice["id"] == burst["id"] == more["id"]
    assert twice["confidence"] == burst["confidence"] < more["confidence"]
    assert (more["sessions"], len(more["sources"])) == (4, 7)


def test_one_rule_in_three_wordings_is_one_memory(teach):
    [memory] = teach("Always use bun, not npm.", "I told you: we use bun here, never npm", "use bun instead of npm")
    assert len(memory["sources"]) == 3


@pytest.mark.parametrize(
    "rules",
    [
        ["Always run the linter before committing.", "Always run the tests before committing."],
        ["Always test against Postgres 15.", "Always test against Postgres 16."],
    ],
)
def test_rules_that_read_alike_stay_apart(teach, rules):
    assert confirmed(teach(*rules)) == rules


def test_a_rule_stays_in_each_project_where_it_was_said(teach):
    teach("Never put emojis in commit messages.", project="shop")
    found = teach("Never put emojis in commit messages.", project="blog")
    assert sorted((memory["project"], len(memory["sources"])) for memory in found) == [("blog", 1), ("shop", 1)]


def test_only_the_person_makes_a_rule_global(teach):
    [memory] = teach("In every project, always write commit messages in English.")
    assert (memory["project"], memory["confirmed"]) == (None, True)


@pytest.mark.parametrize(
    "said",
    ["We don't use that anymore", "we decided on option B", "We moved to phase two", "From now on the build works"],
)
def test_a_remark_that_needs_its_conversation_is_not_confirmed(teach, said):
    assert not any(memory["told"] for memory in teach(said))


def test_a_wider_rule_is_not_taken_for_the_narrower_one(teach):
    assert "Never use mocks in tests." in summaries(
        teach("Never use mocks in unit tests.", "Never use mocks in tests.")
    )
