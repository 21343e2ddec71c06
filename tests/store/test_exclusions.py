import pytest

from tests.recalling import Agent, by_text
from tests.stores import prompts

RULE = "Use bun here, never npm."


def test_an_excluded_project_gets_no_recall_but_keeps_its_guards(remember, cli, configure):
    rule = remember(RULE, project=None)
    cli("guard", "on", rule, "--forbid", "npm")
    configure('[sources]\nexclude_projects = ["secret"]')
    inside = Agent(by_text, "/home/me/secret/src")
    assert (inside.starts(), inside.hears("should I use bun or npm here?"), Agent(by_text).starts()) == ([], [], [rule])
    assert inside.runs("npm install") == [rule] and inside.denied


@pytest.mark.parametrize(
    "setting",
    [
        'exclude_paths = ["~/work/secret/*"]',
        'exclude_paths = ["$HOME/work/./secret/"]',
        'exclude_paths = ["~/link"]',
        'exclude_projects = ["~/work/*"]',
        'exclude_projects = ["sec*"]',
        'exclude_projects = ["secret/"]',
    ],
)
def test_an_exclusion_holds_in_each_usual_spelling(setting, home, new_transcript, cli, configure, store):
    (folder := home / "work/secret").mkdir(parents=True)
    (home / "link").symlink_to(folder)
    configure(f"[sources]\n{setting}")
    new_transcript(cwd=folder).user_says("The target is Zanzibar")
    new_transcript().user_says(RULE)
    cli("backfill")
    assert prompts(store) == [RULE]


def test_a_subfolder_that_is_excluded_afterwards_is_no_longer_quoted(new_transcript, cli, configure):
    new_transcript().user_says("The target is a faster build")
    new_transcript(cwd="/home/me/shop/client", day=2).user_says("The target is Zanzibar")
    cli("backfill")
    commands = [("search", "target"), ("search", "-c", "target"), ("handoff", "--project", "shop")]
    assert all("Zanzibar" in cli(*command).stdout for command in commands)
    configure('[sources]\nexclude_paths = ["/home/me/shop/client"]')
    for shown in (cli(*command).stdout for command in commands):
        assert "faster build" in shown and "Zanzibar" not in shown
