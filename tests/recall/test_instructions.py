import os
import re

import pytest

from tests.recalling import Agent, by_text

RULE = "Use bun here, never npm."
SAID = "# Tools\n\n- Always use `bun` instead of npm.\n"


@pytest.fixture
def shop(home):
    (home / "shop/.git").mkdir(parents=True)
    (home / "shop/src").mkdir()
    return home / "shop"


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding=encoding)


@pytest.mark.parametrize(
    "name",
    ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/a/b.md", "AGENTS.md", "../.claude/CLAUDE.md"],
)
def test_what_an_instruction_file_says_is_skipped(remember, shop, name):
    remember(RULE, shop)
    other = remember("Open pull requests as drafts.", shop)
    write(shop / name, SAID)
    agent = Agent(by_text, shop / "src")
    assert (agent.starts(), agent.runs("npm install")) == ([other], [])


def test_imports_are_followed_in_any_encoding_and_a_loop_ends(remember, shop):
    remember(RULE, shop)
    write(shop / "CLAUDE.md", "See @docs/tools.md.")
    write(shop / "docs/tools.md", SAID + "@../CLAUDE.md", "utf-16")
    assert Agent(by_text, shop).starts() == []


def test_files_that_the_agent_does_not_load_hide_nothing(remember, shop):
    rule = remember(RULE, shop)
    write(shop / "CLAUDE.md", "Be brief.")
    write(shop / "AGENTS.md", SAID)
    write(shop / ".claude/rules/web.md", "---\npaths:\n  - web/**\n---\n" + SAID)
    assert Agent(by_text, shop).starts() == [rule]
    assert Agent(lambda event: by_text(event, "codex"), shop).starts() == []


def test_what_the_client_may_skip_hides_nothing(remember, shop, home):
    rule = remember(RULE, shop)
    for name in ("../team.md", "tools.md", "AGENTS.md"):
        write(shop / name, SAID)
    write(shop / "CLAUDE.md", "@~/team.md @tools.md")
    assert (Agent(by_text, shop / "src").starts(), Agent(by_text, shop).starts()) == ([rule], [])
    write(home / ".claude/settings.json", '{"claudeMdExcludes": ["**/shop/CLAUDE.md"]}')
    write(shop / ".claude/settings.json", '{"claudeMdExcludes": ["**/other.md"]}')
    write(home / ".codex/config.toml", f'[projects."{shop}"]\ntrust_level = "untrusted"')
    assert Agent(by_text, shop).starts() == Agent(lambda event: by_text(event, "codex"), shop).starts() == [rule]


def test_the_opposite_rule_in_the_same_words_hides_nothing(remember, shop, either):
    rule = remember(RULE, shop)
    write(shop / "CLAUDE.md", "Use npm here, never bun.")
    assert Agent(either, shop).starts() == [rule]


def test_a_rule_that_was_broken_since_it_was_written_down_is_stated(remember, shop, new_transcript, ingest):
    new_transcript(cwd=shop).agent_runs("npm i").user_rejects("I told you, bun")
    ingest()
    rule = remember(RULE, shop, cites=["I told you"])
    write(shop / "CLAUDE.md", SAID)
    os.utime(shop / "CLAUDE.md", (1.8e9, 1.8e9))
    assert Agent(by_text, shop).starts() == []
    os.utime(shop / "CLAUDE.md", (1.7e9, 1.7e9))
    assert Agent(by_text, shop).starts() == [rule]


def test_only_the_start_of_the_auto_memory_counts_and_only_while_it_is_on(remember, shop, home):
    rule = remember(RULE, shop)
    memory = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(shop)) / "memory/MEMORY.md"
    write(memory, "A note.\n" * 200 + SAID)
    assert Agent(by_text, shop / "src").starts() == [rule]
    write(memory, SAID)
    assert Agent(by_text, shop / "src").starts() == []
    write(shop / ".claude/settings.local.json", '{"autoMemoryEnabled": false}')
    assert Agent(by_text, shop / "src").starts() == [rule]


def test_codex_loads_only_so_much_and_nothing_above_the_repository(remember, shop):
    rule = remember(RULE, shop)
    write(shop.parent / "AGENTS.md", SAID)
    write(shop / "AGENTS.md", "Be brief.\n" * 4000)
    write(shop / "src/AGENTS.md", SAID)
    assert Agent(lambda event: by_text(event, "codex"), shop / "src").starts() == [rule]


def test_each_subagent_starts_with_the_rules_that_its_own_files_lack(remember, shop):
    rule, other = remember(RULE, shop), remember("Open pull requests as drafts.", shop)
    write(shop / "CLAUDE.md", SAID)
    agent = Agent(by_text, shop)
    assert agent.starts() == agent.send("SubagentStart", agent_id="1", agent_type="general-purpose") == [other]
    assert agent.output["hookSpecificOutput"]["hookEventName"] == "SubagentStart"
    assert sorted(agent.send("SubagentStart", agent_id="2", agent_type="Explore")) == [rule, other]


@pytest.mark.parametrize(
    "text",
    ["- Use default exports in pages.", "## Don't\n- Use default exports.", "Avoid:\n- Globals\n- Use default exports"],
)
def test_a_line_that_says_less_or_stands_under_a_ban_hides_nothing(remember, shop, text):
    rule = remember("Use default exports.", shop)
    write(shop / "CLAUDE.md", text)
    assert Agent(by_text, shop).starts() == [rule]


def test_an_export_sees_an_import_within_a_sentence(remember, shop, cli):
    remember(RULE, shop)
    remember("Open pull requests as drafts.", shop)
    write(shop / "tools.md", SAID)
    write(shop / "CLAUDE.md", "See @tools.md for the rules.\n")
    cli("export", shop / "CLAUDE.md")
    assert "drafts" in (text := (shop / "CLAUDE.md").read_text()) and RULE not in text
