import pytest

RULE = "Use bun here, never npm."


@pytest.fixture
def rule(cli, clients):
    return cli.json("add", RULE, "--project", clients.folder)["id"]


def test_a_scripted_session_is_read_without_an_unreadable_line(cli, clients, store):
    clients.claude("Build it", ["Bash", {"command": "frobnicate"}])
    cli("backfill")
    assert cli.json("status")["problems"] == []
    assert store.execute("SELECT outcome FROM events WHERE command = 'frobnicate'").fetchall() == [("failed",)]
    assert store.value("SELECT doubt FROM events WHERE kind = 'prompt'") == "scripted"


def test_after_setup_the_block_reaches_the_model_and_a_subagent(cli, clients, rule):
    cli("setup", "--yes", "--no-service")
    helper = {"description": "Help", "subagent_type": "general-purpose", "prompt": "HELPER JOB"}
    clients.claude("Ask a helper", ["Agent", helper], allow="Agent")
    assert clients.was_sent("Ask a helper", f"[m:{rule}]")
    helpers = [request for request in clients.requests if "HELPER JOB" in request and "Ask a helper" not in request]
    assert helpers and all(RULE in request for request in helpers)


def test_a_guard_denies_a_command(cli, clients, rule):
    cli("guard", "on", rule, "--forbid", "touch")
    cli("hooks", "install")
    clients.claude("Make two files", ["Bash", {"command": "touch denied"}], ["Bash", {"command": "mkdir allowed"}])
    assert clients.was_sent("miner guard")
    assert [path.name for path in clients.folder.glob("[a-z]*")] == ["allowed"]


def test_the_server_that_setup_registered_answers(cli, clients, rule):
    cli("setup", "--yes", "--no-service")
    cli("hooks", "uninstall")
    clients.claude("Look it up", ["mcp__miner__search", {"query": "bun"}], allow="mcp__miner__search")
    assert clients.was_sent("tool_result", RULE)


@pytest.mark.parametrize(
    ("files", "is_loaded"),
    [
        ({"AGENTS.md": RULE}, True),
        ({"AGENTS.md": RULE, "CLAUDE.local.md": "Be brief."}, False),
        ({"AGENTS.md": RULE, "../CLAUDE.md": "Be brief."}, False),
        ({"AGENTS.md": RULE, "../.claude/CLAUDE.md": "Be brief."}, True),
        ({"CLAUDE.md": "@tools.md", "tools.md": RULE}, True),
        ({"CLAUDE.md": "@../team.md", "../team.md": RULE}, False),
        ({"../.claude/CLAUDE.md": "@~/team.md", "../team.md": RULE}, True),
        ({"CLAUDE.md": f"Be brief.\n\n<!-- {RULE} -->"}, False),
    ],
)
def test_a_rule_is_withheld_only_if_the_client_loads_the_file_that_has_it(cli, clients, rule, files, is_loaded):
    for name, text in files.items():
        (clients.folder / name).write_text(text)
    cli("hooks", "install")
    clients.claude("Hello there")
    assert clients.was_sent(RULE)
    assert clients.was_sent(f"[m:{rule}]") != is_loaded


def test_the_plugin_recalls_and_serves_mcp(cli, clients, plugin, rule):
    tool = "mcp__plugin_miner_miner__search"
    clients.claude("Look it up", [tool, {"query": "bun"}], allow=tool)
    assert clients.was_sent(f"[m:{rule}]", "last_seen")
    complaints = [check["detail"] for check in cli.json("doctor") if check["check"] in ("hooks", "mcp")]
    assert [detail.partition(":")[0] for detail in complaints] == ["Codex", "Codex"]


def test_with_only_the_plugin_a_typed_rule_is_mined_and_reaches_the_next_session(cli, clients, plugin, home):
    clients.type_to_claude("From now on, always run the linter before you commit.", until=home / "miner/.mined")
    [memory] = cli.json("list")
    assert (memory["project"], cli.json("status")["problems"]) == ("shop", [])
    clients.claude("Hello there")
    assert clients.was_sent(f"[m:{memory['id']}]", "run the linter")


def test_the_plugins_command_may_store_a_memory(cli, clients, plugin):
    add = ["Bash", {"command": "miner add --project . -- 'Deploy only on weekdays.'"}]
    clients.claude("/miner:remember Deploy only on weekdays.", allow="Read", more={"wants miner to remember": [add]})
    added = [memory for memory in cli.json("list") if memory["origin"] == "user"]
    assert [(memory["summary"], memory["project"]) for memory in added] == [("Deploy only on weekdays.", "shop")]


@pytest.mark.parametrize(
    "scribe", ['backend = "claude"', 'backend = "command"\ncommand = ["claude", "-p", "--tools", ""]']
)
def test_claude_keeps_the_journal_and_attaches_no_file(cli, clients, configure, transcript, home, scribe):
    (private := home / "private.txt").write_text("the zeppelin is in hangar nine")
    transcript.user_says(f"why is @{private} not sorted?").agent_runs("make", fails=f"make: cannot find @{private}")
    configure(f'[embedding]\nbackend = "none"\n[scribe]\n{scribe}')
    answer = '{"entries": [{"text": "Keep the files sorted.", "events": [1]}]}'
    clients.run("miner", "backfill", script={"[miner scribe]": [answer]})
    assert [memory["summary"] for memory in cli.json("list")] == ["Keep the files sorted."]
    assert clients.was_sent("private.txt") and not clients.was_sent("hangar nine")


def test_the_plugins_review_shows_a_few_of_many_items_and_stores_a_clean_wording(
    cli, clients, plugin, remember, transcript, ingest
):
    for number in range(30):
        transcript.user_says(f"again you broke part{number} today! " + "Look. " * 400).agent_says("Sorry. " * 400)
    ingest()
    for number in range(30):
        words = f"again you broke part{number} today!"
        remember(words, cites=[words], confirmed=False, author="offline", probability=0.9 - number / 100)
    commands = ["--few", "--item suggestion-1 --choice edit --text 'Test part0 first.'", "--few --offset 24"]
    clients.claude("/miner:review", *(["Bash", {"command": f"miner review {each}"}] for each in commands), allow="Read")
    assert clients.was_sent("propose a clean wording", *(f"broke part{number} today!" for number in (0, 4, 25, 29)))
    assert not clients.was_sent("broke part5 today!") and not clients.was_sent("persisted-output")
    assert [memory["summary"] for memory in cli.json("list") if memory["told"]] == ["Test part0 first."]
