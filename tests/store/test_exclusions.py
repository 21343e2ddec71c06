from tests.recalling import Agent, by_text

RULE = "Use bun here, never npm."


def test_an_excluded_project_gets_no_recall_but_keeps_its_guards(remember, cli, configure):
    rule = remember(RULE, project=None)
    cli("guard", "on", rule, "--forbid", "npm")
    configure('[sources]\nexclude_projects = ["secret"]')
    inside = Agent(by_text, "/home/me/secret/src")
    assert (inside.starts(), inside.hears("should I use bun or npm here?"), Agent(by_text).starts()) == ([], [], [rule])
    assert inside.runs("npm install") == [rule] and inside.denied
