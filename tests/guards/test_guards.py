import pytest

from miner.guards.call import Call
from miner.guards.check import Guard
from miner.guards.propose import propose
from miner.memory import actions
from tests.recalling import SHOP, Agent, by_text

PROPOSALS = {
    "use bun, not npm": "forbids `npm`",
    "We use bun in this repo, never npm or yarn.": "forbids `npm` or `yarn`",
    "Use uv instead of pip for installs.": "forbids `pip`",
    "Use `bun run test` rather than `bun test`.": "forbids `bun test`",
    "Do not use git stash to compare the working tree; read the files.": "forbids `git stash`",
    "never push to main": "forbids `git push main`",
    "Don't ever push directly to `main` or master.": "forbids `git push main` or `git push master`",
    "Never force-push.": "forbids `git push --force`",
    "Never use --no-verify.": "forbids `git commit --no-verify` or `git push --no-verify`",
    "Never edit files in src/generated/ by hand.": "forbids editing `src/generated/`",
    "Do not modify `package-lock.json`.": "forbids editing `package-lock.json`",
    "Never read the .env file.": "forbids reading `.env`",
    "run `bun verify` before opening a PR": "requires `bun verify` since the last edit before `gh pr create`",
    "Run tsc before a commit or push.": "requires `tsc` since the last edit before `git commit` or `git push`",
    "Before `fly deploy`, always run make test.": "requires `make test` since the last edit before `fly deploy`",
    "Run the tests with `tox` before pushing.": "requires `tox` since the last edit before `git push`",
    "Never commit directly to master.": "forbids `git commit` on the branch `master`",
    "Cut a branch first; do not edit on main.": "forbids editing `*` on the branch `main`",
    "Use Bun.file, not `node:fs`.": "forbids adding `node:fs`",
    "Never import `lodash`.": "forbids adding `lodash`",
    'Do not add "Co-Authored-By" to commits.': "forbids adding `Co-Authored-By` to commit messages",
    "Never merge with mcp__github__merge_pull_request.": "forbids the tool `mcp__github__merge_pull_request`",
    "Run `tsc` before you finish.": "requires `tsc` since the last edit before a turn that edited files ends",
    "Never commit secrets to main.": None,
    "不要用 npm": "forbids `npm`",
    "Do not make changes without asking.": None,
    "Never use `any` in TypeScript.": None,
    "Use Memcached, not Redis.": None,
    "Don't forget to run `bun test`.": None,
    "Run the tests before committing.": None,
}


def test_checkable_rules_get_a_proposal_and_others_none():
    assert {rule: (guard := propose(1, rule)) and guard.describe() for rule in PROPOSALS} == PROPOSALS


@pytest.mark.parametrize(
    ("kind", "pattern", "stopped", "allowed"),
    [
        (
            "command",
            "npm",
            ["npm i", "cd x && npm i", "CI=1 sudo /usr/bin/npm ci | tail", "bash -c 'npm i'", "echo $(npm root)"],
            ["echo npm", 'git commit -m "drop npm; npm i"', "pnpm i", "cat <<E\nnpm i\nE", "which npm", "ls # npm i"],
        ),
        ("command", "npm install", ["npm i zod", "npm --prefix web install"], ["npm run install", "npm test"]),
        ("command", "pip", ["pip3 install x", "python -m pip list"], ["uv pip install x"]),
        (
            "command",
            "git push main",
            ["git push origin main", "git -C x push -u origin HEAD:main", "git push origin +refs/heads/main"],
            ["git push origin main-fix", "git push origin main:backup", "git pull origin main", "git log push main"],
        ),
        ("command", "git push --force", ["git push -f", "git push o +x"], ["git push --force-with-lease", "git push"]),
        ("command", "rm -rf", ["rm -fr x", "rm -r -f x"], ["rm x", "rm -r x"]),
        (
            "edit",
            "dist",
            ["echo x > dist/a.js", "cd dist && rm a", "sed -i s/a/b/ web/dist/a"],
            ["cat dist/a", "rm distant"],
        ),
        (
            "read",
            ".env",
            ["cat .env", "grep KEY api/.env", "cp .env /tmp/x"],
            ["cat .env.example", "grep .env .gitignore"],
        ),
    ],
)
def test_a_guard_understands_shell_structure(kind, pattern, stopped, allowed):
    guard = Guard(1, "", kind, pattern)
    assert [line for line in stopped + allowed if guard.forbids(Call("Bash", {"command": line}, SHOP))] == stopped


def test_a_bare_push_counts_as_one_of_the_branch_that_is_checked_out(tmp_path):
    (tmp_path / ".git").mkdir()
    outcomes = []
    for branch in ("main", "fix"):
        (tmp_path / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")
        outcomes.append(
            Guard(1, "", "command", "git push main").forbids(Call("Bash", {"command": "git push"}, str(tmp_path)))
        )
    assert outcomes == [True, False]


def test_suggest_shows_the_history_and_switches_nothing_on(remember, transcript, ingest, cli, agent):
    transcript.agent_runs("cd web && npm i", "ok").agent_runs("echo npm", "npm")
    ingest()
    rule = remember("Use bun, not npm.")
    [suggestion] = cli.json("guard", "suggest")
    assert (suggestion["id"], [call["call"] for call in suggestion["examples"]]) == (rule, ["cd web && npm i"])
    assert "would have stopped 1 stored call" in cli("guard", "suggest").stdout
    agent.runs("npm i")
    assert not agent.denied and cli.json("guard", "list") == []


def test_the_history_says_how_often_the_person_objected(remember, transcript, ingest, cli):
    transcript.agent_runs("npm i", "ok").user_says("Thanks. Now add a page.")
    transcript.agent_runs("npm test").user_rejects("not like that")
    transcript.agent_runs("npm ci", "ok").user_says("We use bun here.")
    ingest()
    remember("Use bun, not npm.", cites=["We use bun here."])
    [offer] = cli.json("guard", "suggest")
    assert {call["call"]: call["objected"] for call in offer["examples"]} == {
        "npm i": False,
        "npm test": True,
        "npm ci": True,
    }


def test_a_guard_denies_each_time_in_its_project_until_it_is_switched_off(remember, cli):
    rule = remember("Use bun, not npm.")
    cli("guard", "on", rule)
    agent, elsewhere = Agent(by_text), Agent(by_text, "/home/me/blog")
    for _ in range(2):
        assert agent.runs("npm i") == [rule] and agent.denied and "Use bun, not npm." in agent.text
    assert elsewhere.runs("npm i") == []
    assert [(guard["active"], guard["denied"]) for guard in cli.json("guard", "list")] == [(True, 2)]
    cli("guard", "off", rule)
    agent.runs("npm i")
    assert not agent.denied and cli("guard", "list").stdout.startswith(f"{rule}\toff\t2")


def test_a_guard_ends_with_its_memory(store, remember, cli, agent):
    cli("guard", "on", rule := remember("Use bun, not npm."))
    actions.forget(store, rule)
    assert agent.runs("npm i") == []
    assert "is forgotten" in cli("guard", "on", rule, status=1).output


def test_a_step_must_have_passed_since_the_last_edit(remember, cli, agent):
    cli("guard", "on", remember("Run `bun verify` before opening a PR."))

    def may_open(command="gh pr create --fill"):
        agent.runs(command)
        return not agent.denied

    assert not may_open()
    agent.runs("bun run verify")
    assert may_open()
    agent.opens("a.ts", "Edit")
    assert not may_open() and not may_open("gh pr create && bun verify")
    agent.runs("bun verify")
    agent.fails("bun verify", "2 tests failed")
    assert not may_open() and may_open("bun verify > /dev/null && gh pr create")
    assert not may_open("sed -i s/a/b/ a.ts && gh pr create")


def test_the_user_can_say_what_to_check(remember, cli):
    rule = remember("Leave the lock files to the bot.")
    assert "nothing to check" in cli("guard", "on", rule, status=1).output
    assert "not one simple command" in cli("guard", "on", rule, "--forbid", "a && b", status=1).output
    cli("guard", "on", rule, "--require", "make", status=2)
    cli("guard", "on", rule, "--forbid-edit", "*.lock")
    agent = Agent(by_text)
    assert (agent.opens("web/bun.lock"), agent.opens("web/bun.lock", "Write")) == ([], [rule])


def test_one_guard_stops_a_command_and_the_tool_that_does_the_same():
    guard = Guard(1, "Never merge.", "command", "gh pr merge\ntool\tmcp__github__merge_pull_request")
    calls = [("Bash", "gh pr merge 4"), ("mcp__github__merge_pull_request", ""), ("mcp__github__get_me", "")]
    assert [guard.forbids(Call(tool, {"command": line}, SHOP, "")) for tool, line in calls] == [True, True, False]
