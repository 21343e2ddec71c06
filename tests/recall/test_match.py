"""Which event brings up which memory, with the model and without."""

from dataclasses import replace

import pytest

from miner.memory.derive import derive
from miner.store import lessons, projects
from miner.store.connection import transaction
from tests.recalling import SHOP, Agent, by_text

MEMORIES = {
    "bun": "Use bun here, never npm.",
    "migration": "Database migrations must be reversible: write the down step too.",
    "push": "Never run `git push` on main; open a pull request.",
    "cents": "In src/billing/invoice.py, amounts are integer cents, never floats.",
    "generated": "Files under src/generated/ are written by the code generator, so edit the schema instead.",
    "maria": "Ask Maria before changing anything about payments.",
    "tests": "Add tests with every bug fix.",
    "chinese": "提交之前先运行测试",
    "blog": "The blog embeds the product cards, so keep their markup stable.",
}


@pytest.fixture
def brought_up(remember, either):
    remember("Posts are written in Portuguese.", project="/home/me/blog")
    names = {remember(summary): name for name, summary in MEMORIES.items()}
    return lambda step, *arguments: [names[found] for found in getattr(Agent(either), step)(*arguments)]


def test_a_prompt_brings_up_what_bears_on_it(brought_up):
    expected = {
        "add a migration for the orders table in the database": ["migration"],
        "can you install lodash with npm?": ["bun"],
        "Maria is back, so we can go on with the payments": ["maria"],
        "Maria is on holiday until the ninth of next month, so do whatever you can today": [],
        "meet me for lunch after blog": [],
        "帮我提交之前运行测试": ["chinese"],
    }
    assert {prompt: brought_up("hears", prompt) for prompt in expected} == expected


def test_a_name_alone_brings_up_nothing(remember, either):
    remember("Ask Priya before changing anything in billing.")
    remember("Billing changes go through Omar.")
    prompts = ["email Priya about lunch", "ask Priya about lunch", "Priya", "thanks, Priya!", "ask Omar about lunch"]
    assert [prompt for prompt in prompts if Agent(either).hears(prompt)] == []


def test_a_name_with_a_related_subject_brings_up_the_rule(remember, by_meaning):
    rule = remember("Ask Priya before changing anything in billing.")
    assert Agent(by_meaning).hears("ask Priya about the invoices") == [rule]


def test_one_sentence_of_a_long_prompt_is_enough(brought_up):
    padding = " ".join(
        f"The header of page{n} should turn blue when someone scrolls past banner{n}." for n in range(12)
    )
    assert brought_up("hears", padding) == []
    assert brought_up("hears", f"{padding} Then write the database migration.") == ["migration"]


def test_most_prompts_bring_up_nothing(brought_up):
    prompts = [
        *("yes", "thanks!", "add a button to the settings page", "what is the capital of France?", "今天天气怎么样"),
        *("can't", "a:b", '"x', "NOT", "*", "<task-notification>database migrations failed</task-notification>"),
    ]
    assert [prompt for prompt in prompts if brought_up("hears", prompt)] == []


def test_a_file_brings_up_what_is_linked_to_it_or_its_folder(brought_up):
    assert brought_up("opens", "src/billing/invoice.py") == ["cents"]
    assert brought_up("opens", "src/generated/client.ts", "Edit") == ["generated"]
    assert brought_up("runs", "cat src/billing/invoice.py") == ["cents"]
    assert brought_up("opens", "src/mail/invoice.py") == brought_up("opens", "README.md") == []


def test_a_command_brings_up_what_is_said_about_that_use_of_it(brought_up):
    assert brought_up("runs", "cd web && npm install zod") == ["bun"]
    assert brought_up("runs", "git push origin main") == ["push"]
    assert brought_up("runs", "git status") == brought_up("runs", "echo npm") == []


def test_a_tools_rule_holds_whatever_the_task_but_not_for_another_purpose(remember, by_meaning):
    bun = remember("We use bun in this repo, never npm.")
    remember("Never use python pickle for model parameters.")
    agent = Agent(by_meaning)
    agent.hears("add a discount code field to the checkout page")
    assert (agent.runs("npm install zod date-fns"), agent.runs("python manage.py runserver")) == ([bun], [])


def test_a_fix_is_brought_up_only_by_the_command_that_failed(remember, either):
    fix = remember('`gh pr diff … --stat` fails with "unknown flag: --stat": use `gh pr diff --name-only`.', error="x")
    assert [Agent(either).runs(f"gh pr {rest}") for rest in ("list", "diff 7", "diff 7 --stat")] == [[], [], [fix]]


def test_an_entity_match_must_fit_the_work_at_hand(remember, by_meaning):
    rule = remember("Every new environment variable needs a row with its default value in the table of README.md.")
    related, unrelated = Agent(by_meaning), Agent(by_meaning, cwd="/home/me/shop")
    related.hears("make the SMTP port configurable from outside, like the other settings")
    unrelated.hears("swap the cat photo for the one with our dog on the beach at sunset")
    assert (related.opens("README.md"), unrelated.opens("README.md")) == ([rule], [])


def test_meaning_finds_what_wording_misses(remember, by_meaning):
    rule = remember("Store money as integer cents, never as floating point numbers.")
    prompt = "should prices in dollars be a float or an int?"
    assert Agent(by_meaning).hears(prompt) == [rule]


def test_a_failure_brings_up_its_fix_even_behind_a_pipe(remember, either):
    module = remember("In a fresh worktree, run `bun install` first.", error="error: Cannot find module './a/b.ts'")
    port = remember("Stop the dev server before the e2e tests.", error="Error: port 3000 is already in use")
    assert Agent(either).fails("bun test", "error: Cannot find module './lib/c.ts'") == [module]
    assert Agent(either).sees("bun test 2>&1 | tail", "error: Cannot find module './lib/c.ts'") == [module]
    assert Agent(either).sees("bun e2e | tail", "Error: port 3001 is already in use") == [port]
    assert Agent(either).sees("bun test | tail", "48 pass") == Agent(either).fails("bun test", "1 test failed") == []


def test_a_fix_in_the_users_words_is_found_by_the_error_that_it_quotes(remember):
    fix = remember('If you see "turbo: command not found", run `bun install`.', author="user", trigger=None)
    assert Agent(by_text).fails("turbo build", "zsh: command not found: turbo") == [fix]
    assert Agent(by_text).fails("jq .", "zsh: command not found: jq") == []


def test_another_missing_command_is_another_failure(remember):
    remember(
        '`timeout 9 python x` fails with "command not found: timeout": use `python x`.', error="timeout: not found"
    )
    assert Agent(by_text).fails("python x", "zsh: command not found: python") == Agent(by_text).runs("python x") == []


def test_codex_events_bring_up_the_same_memories(remember):
    cents = remember(MEMORIES["cents"])
    port = remember("Stop the dev server first.", error="Error: port 3000 is already in use")
    codex = Agent(lambda event: by_text(event, "codex"))
    patch = "*** Begin Patch\n*** Update File: src/billing/invoice.py\n@@\n-a\n+b\n*** End Patch"
    assert codex.send("PreToolUse", tool_name="apply_patch", tool_input={"command": patch}) == [cents]
    call = {"tool_name": "Bash", "tool_input": {"command": "bun e2e"}}
    assert codex.send("PostToolUse", **call, tool_response="Error: port 3000 is already in use") == [port]


def test_among_thousands_that_share_its_words_the_best_match_is_still_found(store, remember):
    with transaction(store):
        best = remember("Always run the billing tests against ClickHouse.")
        rule = lessons.Revision(author="model", text="", project_id=projects.ensure(store, SHOP), probability=0.8)
        for number in range(1500):
            lessons.write(
                store, replace(rule, text=f"Always run the billing tests of service{number}."), seed=str(number)
            )
        derive(store)
    assert Agent(by_text).hears("run the billing tests on clickhouse")[0] == best
    assert len(Agent(by_text).hears("run the billing tests")) == 3
