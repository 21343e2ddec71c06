import json
import shlex
import subprocess

import pytest

from miner.guards.for_model import ProposedGuard, accepted
from miner.memory import actions
from miner.store.guards import GuardRow

MEANT = {
    "--forbid 'git commit master'": "--forbid 'git commit' --on-branch master",
    "--forbid 'git commit on release/1.2'": "--forbid 'git commit' --on-branch release/1.2",
    "--forbid 'gh pr merge main'": "--forbid 'gh pr merge' --on-branch main",
    "--forbid 'npm publish main'": "--forbid 'npm publish' --on-branch main",
    "--forbid 'git push to main'": "--forbid 'git push main'",
    "--forbid 'git force-push'": "--forbid 'git push --force'",
    "--forbid 'git comit'": "--forbid 'git commit'",
    "--forbid 'git commit .env'": "--forbid 'git add .env'",
    "--forbid mcp__github__merge_pull_request": "--forbid-tool mcp__github__merge_pull_request",
    "--forbid merge_pull_request": "--forbid-tool merge_pull_request",
    "--forbid WebFetch": "--forbid-tool WebFetch",
    "--forbid 'Bash(npm install:*)'": "--forbid 'npm install'",
    "--forbid node:fs": "--forbid-text node:fs",
    "--forbid lodash": "--forbid-text lodash",
    "--forbid @acme/old": "--forbid-text @acme/old",
    "--forbid console.log": "--forbid-text console.log",
    "--forbid .env": "--forbid-edit .env",
    "--forbid-edit 'git push'": "--forbid 'git push'",
    "--forbid-tool npm": "--forbid npm",
    r"--forbid-text 'console\.log'": "--forbid-text console.log",
    "--forbid 'git push origin/main'": "--forbid 'git push origin main'",
    "--forbid 'git push HEAD:main'": "--forbid 'git push main'",
    "--forbid 'git reset hard'": "--forbid 'git reset --hard'",
    "--forbid 'git commit amend'": "--forbid 'git commit --amend'",
    "--forbid 'git push -force'": "--forbid 'git push --force'",
    "--forbid 'git push --forse'": "--forbid 'git push --force'",
    "--forbid 'git push —force'": "--forbid 'git push --force'",
    "--forbid 'git push –f'": "--forbid 'git push -f'",
    "--forbid 'rm rf'": "--forbid 'rm -rf'",
    "--forbid 'git push:*'": "--forbid 'git push'",
    "--forbid '`npm ci`'": "--forbid 'npm ci'",
    "--forbid 'force push'": "--forbid 'git push --force'",
    "--forbid 'reset --hard'": "--forbid 'git reset --hard'",
    "--forbid 'push to main'": "--forbid 'git push main'",
    "--forbid 'Git push'": "--forbid 'git push'",
    "--forbid 'git Push'": "--forbid 'git push'",
    "--forbid 'gti push'": "--forbid 'git push'",
    "--forbid 'terraform destory'": "--forbid 'terraform destroy'",
    "--forbid 'npm or yarn'": "--forbid npm --forbid yarn",
    "--forbid 'compose down'": "--forbid 'docker compose down'",
    "--forbid 'git push main branch'": "--forbid 'git push main'",
    "--forbid 'use npm'": "--forbid npm",
    "--forbid 'pip install without asking'": "--forbid 'pip install'",
    "--forbid 'drop table'": "--forbid " + shlex.quote("PROGRAM 'drop table'"),
    "--forbid fs/promises": "--forbid-text fs/promises",
    "--require 'make lint' --before push": "--before 'git push'",
    "--require 'Make lint' --before-finish": "--require 'make lint'",
    "--forbid-tool WebSerch": "--forbid-tool WebSearch",
    "--forbid-tool Fetch": "--forbid-tool WebFetch",
    "--forbid-tool mcp_github_merge_pull_request": "--forbid-tool mcp__github__merge_pull_request",
    "--forbid-text x --in .ts": "--in '*.ts'",
    "--forbid-text x --in python": "--in '*.py'",
    "--forbid-text x --in commit": "--in @commit",
    "--forbid-text x --in 'pull requests'": "--in @pr",
    "--forbid-edit /dist": "--forbid-edit dist",
    "--forbid-edit .lock": "--forbid-edit '*.lock'",
    "--forbid-read '$HOME/.ssh'": "--forbid-read '~/.ssh'",
    r"--forbid-read '.*\.pem$'": "--forbid-read '*.pem'",
    r"--forbid-text '\bany\b'": "--forbid-text any",
    "--forbid-text 'TODO|FIXME'": "--forbid-text TODO --forbid-text FIXME",
    "--forbid-text 'console.(log|debug)'": "--forbid-text console.log --forbid-text console.debug",
    "--forbid-text 'sk-[a-z]+'": "--forbid-text sk-",
    "--forbid npm --on-branch origin/main": "--on-branch main",
}
VALID = [
    "--forbid 'git push origin main' --forbid 'git lfs push' --forbid 'git stash drop' --forbid 'go run main'",
    "--forbid ./scripts/deploy.sh --forbid terraform --forbid python3.9 --forbid 'sudo rm' --forbid HUSKY=0",
    "--forbid 'git push -f' --forbid 'rm -rf /' --forbid 'git add .' --forbid 'curl *prod*' --forbid docker-compose",
    "--forbid \"psql -c 'DROP TABLE'\" --forbid 'bash -c' --forbid eval --forbid mkfs.ext4",
    "--forbid-edit 'src/**/*.{ts,tsx}' --forbid-edit '~/.ssh' --forbid-edit 'app/[id]' --on-branch 'release/*'",
    "--forbid-text — --forbid-text \"it's\" --forbid-text '\\n' --forbid-text=-n --in @commit --in docs/",
    "--forbid-text '\\newpage' --forbid-text ': any'",
    "--forbid-text 'import *' --forbid-text 'a || b' --forbid-text '\\begin{table}' --forbid-text 'java.util.*'",
    "--forbid 'prisma db push' --forbid 'npm run test:*' --forbid 'kubectl delete namespace' --forbid scripts/deploy",
    "--forbid 'git push --force-with-lease' --forbid 'docker logs' --forbid 'npm unpublish' --forbid 'go test ./...'",
    "--forbid-read .env --forbid-read /etc/hosts --forbid-read .npmrc --forbid-read '.env.*'",
    "--forbid-tool github --forbid-tool mcp__linear__ --forbid-tool fetch --forbid-tool TaskCreate",
    "--forbid 'gh pr merge' --forbid-tool mcp__github__merge_pull_request",
    "--forbid-tool 'mcp__github__*' --forbid-tool WebSearch",
    "--require 'make lint' --before 'git push' --before-finish --in '*.py'",
]


def test_a_guard_that_no_call_would_set_off_is_refused_with_the_flag_that_was_meant(cli, remember):
    rule = remember("A rule.")
    answers = {flags: cli("guard", "on", rule, *shlex.split(flags), status=1).output for flags in MEANT}
    assert {flags: text.partition("Did you mean ")[2].rstrip("?\n") for flags, text in answers.items()} == MEANT
    assert cli.json("guard", "list") == []


@pytest.mark.parametrize("flags", VALID)
def test_a_guard_that_works_is_shown_with_a_call_that_it_stops_and_one_that_it_does_not(cli, remember, flags):
    text = cli("guard", "on", remember("A rule."), *shlex.split(flags)).stdout
    assert "It stops `" in text and "It lets through `" in text and "Nothing in your stored history" in text


def test_a_library_is_told_from_a_program_by_what_the_project_has_installed(cli, remember, home):
    subprocess.run(["git", "init", "-q", shop := home / "shop"], check=True)
    for name, manifest in {"left-pad": {"main": "a"}, "knip": {"bin": "a"}}.items():
        (shop / "node_modules" / name).mkdir(parents=True)
        (shop / "node_modules" / name / "package.json").write_text(json.dumps(manifest))
    rule = remember("A rule.", project=shop)
    assert "--forbid-text left-pad" in cli("guard", "on", rule, "--forbid", "left-pad", status=1).output
    cli("guard", "on", rule, "--forbid", "knip")
    assert "--forbid-text ramda" in cli("guard", "on", rule, "--forbid", "ramda").stderr
    cli("guard", "on", remember("Never import ramda."), "--forbid", "ramda", status=1)


def test_a_models_proposal_is_dropped_if_it_would_be_refused():
    assert accepted(ProposedGuard("command", ["git commit main"])) is accepted(ProposedGuard("magic", ["a"])) is None
    row = accepted(ProposedGuard("command", ["git commit"], branches=["main"]))
    assert GuardRow.from_text(row.as_text(), False) == row == ("command", "git commit\nbranch\tmain", "", False)


def test_a_tool_that_codex_never_shows_to_a_hook_is_named_when_the_guard_goes_on(cli, remember):
    cli("hooks", "install", "--agent", "codex")
    warnings = cli("guard", "on", remember("A rule."), "--forbid-tool", "WebSearch").stderr
    assert "Codex sends no call of `WebSearch`" in warnings


def test_doctor_finds_an_old_guard_that_only_pretends_and_hooks_that_miss_its_calls(cli, store, remember, home):
    def finding():
        checks = json.loads(subprocess.run(["miner", "doctor", "--json"], capture_output=True).stdout)
        return next(f"{each['level']} {each['detail']}" for each in checks if each["check"] == "guards")

    rule = remember("A rule.")
    cli("hooks", "install")
    actions.set_guard(store, rule, GuardRow("command", "git commit master", "", True))
    assert "--on-branch master" in finding()
    actions.set_guard(store, rule, GuardRow("text", "node:fs\nin\t.ts", "", True))
    assert "--in '*.ts'" in finding() and cli.json("guard", "list")[0]["active"]
    cli("guard", "on", rule, "--forbid-read", ".env")
    assert finding().startswith("ok 1 on")
    settings = json.loads((path := home / ".claude/settings.json").read_text())
    del settings["hooks"]["PreToolUse"][1]
    path.write_text(json.dumps(settings).replace("MINER_HOME=", "MINER_HOME=/elsewhere"))
    assert "no hook on PreToolUse Grep" in (text := finding()) and "reads another store" in text
