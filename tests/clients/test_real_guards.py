"""Each kind of guard, in both agents."""

import json
import subprocess
import sys

import pytest

from tests.clients.test_real_codex import runs

# Lists Codex's hooks with their keys and hashes, as its own /hooks does.
LIST_HOOKS = """
import json, subprocess
codex = subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
hello = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}
for message in (hello, {"method": "initialized"}, {"id": 2, "method": "hooks/list", "params": {}}):
    print(json.dumps(message), file=codex.stdin, flush=True)
print(next(line for line in codex.stdout if json.loads(line).get("id") == 2))
"""


class Driver:
    """Words a scripted turn for one agent."""

    def __init__(self, name, cli, clients):
        self.is_codex, self.cli, self.clients = name == "codex", cli, clients

    def guard(self, rule, *flags):
        self.cli("guard", "on", self.cli.json("add", rule, "--project", self.clients.folder)["id"], *flags)

    def runs(self, command):
        return runs(json.dumps(command)[1:-1]) if self.is_codex else ["Bash", {"command": command}]

    def writes(self, name, text):
        patch = f"*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch"
        if self.is_codex:
            return ["exec", f"text(await tools.apply_patch({json.dumps(patch)}));"]
        return ["Write", {"file_path": str(self.clients.folder / name), "content": text}]

    def does(self, *turns):
        if self.is_codex:
            self.clients.codex("Do the work", *turns)
        else:
            self.clients.claude("Do the work", *turns, allow="Bash,Write,Grep,mcp__miner__search")

    def files(self):
        return sorted(path.name for path in self.clients.folder.glob("[a-z]*"))

    def refusals(self):
        return max(request.count("The user switched on a miner guard") for request in self.clients.requests)


@pytest.fixture(params=["claude", "codex"])
def driver(request, cli, clients):
    cli("setup", "--yes", "--no-service")
    return Driver(request.param, cli, clients)


def test_a_command_is_denied_only_on_its_branch_and_text_only_in_its_files(driver):
    subprocess.run(["git", "checkout", "-qb", "release"], cwd=driver.clients.folder, check=True)
    driver.guard("Make no folders on the release branch.", "--forbid", "mkdir", "--on-branch", "release")
    driver.guard("Use Bun's own file API.", "--forbid-text", "node:fs", "--in", "*.ts")
    driver.does(
        driver.runs("mkdir denied"),
        driver.runs("git checkout -b fix && mkdir allowed"),
        driver.writes("edited.ts", "import 'node:fs'"),
        driver.runs("cat > piped.ts <<'EOF'\nimport 'node:fs'\nEOF"),
        driver.writes("notes.md", "Avoid node:fs."),
    )
    assert driver.files() == ["allowed", "notes.md"]


def test_an_mcp_tool_is_denied(driver):
    driver.guard("Leave the memories alone.", "--forbid-tool", "mcp__miner__search")
    in_script = ["exec", 'text(await tools.mcp__miner__search({query: "memories"}));']
    driver.does(*([runs("sleep 5"), in_script] if driver.is_codex else [["mcp__miner__search", {"query": "memories"}]]))
    assert driver.refusals() and not driver.clients.was_sent("last_seen")


def test_a_forbidden_file_is_neither_read_nor_edited(driver):
    (driver.clients.folder / ".env").write_text("PLACE=hangar nine")
    driver.guard("Stay out of the settings file.", "--forbid-read", ".env")
    grep = ["Grep", {"pattern": "PLACE", "path": ".env", "output_mode": "content"}]
    driver.does(driver.runs("grep -r PLACE .") if driver.is_codex else grep, driver.writes("web/.env", "x"))
    assert driver.refusals() == 2 and not driver.clients.was_sent("hangar nine") and driver.files() == []


def test_a_step_that_failed_does_not_open_the_way(driver):
    driver.guard("Check before you make a folder.", "--require", "ls ready", "--before", "mkdir")
    check = driver.runs("ls ready 2>/dev/null")
    driver.does(check, driver.runs("mkdir denied"), driver.runs("touch ready"), check, driver.runs("mkdir allowed"))
    assert driver.files() == ["allowed", "ready"]


@pytest.mark.parametrize(("written", "times"), [("ready", 0), ("other", 1)])
def test_the_agent_is_sent_back_once_unless_the_step_passed(driver, store, written, times):
    driver.guard("Check before you finish.", "--require", "ls ready", "--before-finish")
    driver.does(driver.writes(written, "x"), driver.runs("ls ready 2>/dev/null"))
    assert [guard["denied"] for guard in driver.cli.json("guard", "list")] == [times]
    assert bool(driver.refusals()) == bool(times)
    driver.cli("backfill")
    assert store.execute("SELECT text FROM events WHERE kind = 'prompt'").fetchall() == [("Do the work",)]


@pytest.mark.parametrize("status", [0, 3])
@pytest.mark.parametrize("tools", ["scripted", "plain"])
def test_in_codex_a_step_that_ends_later_counts_by_its_status(cli, clients, home, status, tools):
    cli("hooks", "install", "--agent", "codex")
    driver = Driver("codex", cli, clients)
    driver.guard("Check before you finish.", "--require", "check.sh", "--before-finish")
    (clients.folder / "check.sh").write_text(f"sleep 1; exit {status}")
    calls = [{"cmd": "touch a"}, {"cmd": "sh check.sh", "yield_time_ms": 250}, {"cmd": "sleep 3"}]
    if tools == "plain":
        (config := home / ".codex/config.toml").write_text(f'model = "gpt-5.5"\n{config.read_text()}')
        driver.does(*(["exec_command", call] for call in calls))
    else:
        driver.does(*(["exec", f"await tools.exec_command({json.dumps(call)});"] for call in calls))
    assert "a" in driver.files() and bool(driver.refusals()) == bool(status)


def test_the_plugin_alone_denies_a_tool_and_sends_the_agent_back(cli, clients, plugin):
    driver = Driver("claude", cli, clients)
    driver.guard("Check before you finish.", "--require", "ls ready", "--before-finish")
    driver.guard("Leave the memories alone.", "--forbid-tool", "mcp__miner__search")
    driver.does(["mcp__plugin_miner_miner__search", {"query": "x"}], driver.writes("other", "x"))
    assert [guard["denied"] for guard in cli.json("guard", "list")] == [1, 1]
    assert "has no hook" not in str(cli.json("doctor"))
    for path in (clients.home / ".claude/plugins/cache").rglob("hooks.json"):
        path.write_text(path.read_text().replace("--plugin-guards", ""))
    assert "claude plugin update" in str(cli.json("doctor"))


def test_miner_agrees_with_codex_on_trust_and_no_other_hook_loses_it(cli, clients, home):
    def listed():
        return json.loads(clients.run(sys.executable, "-c", LIST_HOOKS))["result"]["data"][0]["hooks"]

    cli("hooks", "install", "--agent", "codex")
    settings = json.loads((path := home / ".codex/hooks.json").read_text())
    settings["hooks"]["PreToolUse"].append({"hooks": [{"type": "command", "command": "echo theirs"}]})
    path.write_text(json.dumps(settings))
    assert "has not trusted" in str(cli.json("doctor"))
    with (home / ".codex/config.toml").open("a") as config:
        config.writelines(f'[hooks.state."{h["key"]}"]\ntrusted_hash = "{h["currentHash"]}"\n' for h in listed())
    assert "has not trusted" not in str(cli.json("doctor"))
    cli("hooks", "uninstall", "--agent", "codex")
    assert [(hook["command"], hook["trustStatus"]) for hook in listed()] == [("echo theirs", "trusted")]
    cli("hooks", "install", "--agent", "codex")
    assert json.loads(path.read_text()) == settings
