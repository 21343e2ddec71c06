import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.guards.call import Call
from miner.guards.check import Guard

TABLE = []
for row in Path(__file__).with_name("command_lines.txt").read_text().splitlines():
    if row.startswith("["):
        kind, _, rest = row[1:].partition("] ")
        rest, *limits = rest.split(" ¶ ")
        step, _, pattern = rest.rpartition(" before ")
        section = Guard(1, "", kind, "\n".join([pattern, *(each.replace(" ", "\t") for each in limits)]), step)
    elif row.startswith(("-", "+")):
        TABLE.append((section, row[2:].replace("⏎", "\n"), row[0] == "-"))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("code")
    script = """git init -qb main docs && git init -qb main shop && cd shop && mkdir src && touch src/app.py Makefile
                echo SECRET=1 > .env && echo 'import "node:fs"' > src/old.ts
                git add . && git -c user.name=a -c user.email=a@example.com commit -qm start
                git worktree add -qb fix ../shop-fix && git branch next.js && git pack-refs --all && rm Makefile
                mkdir api && echo 'TOKEN=a+b' > api/.env
                printf -- '--- a/dist/a.ts\\n+++ b/dist/a.ts\\n+node:fs\\n' > ../dist.patch
                echo 'Co-Authored-By: A' > ../message"""
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
    return str(folder / "shop")


def stops(guard, line, cwd):
    call = Call("Bash", {"command": line}, cwd)
    return guard.follow(call, False).is_denied if guard.step else guard.forbids(call)


def test_forbidden_command_lines_are_denied_and_harmless_ones_pass(shop):
    assert [
        (guard.describe(), line) for guard, line, is_forbidden in TABLE if stops(guard, line, shop) != is_forbidden
    ] == []


TEXT, ENV = Guard(1, "", "text", "node:fs"), Guard(1, "", "read", ".env")
PATCH = "*** Begin Patch\n*** Update File: a.ts\n@@\n{}\n*** End Patch"


@pytest.mark.parametrize(
    ("guard", "tool", "given", "is_forbidden"),
    [
        (TEXT, "Write", {"file_path": "a.ts", "content": "x" * 200_000 + " node:fs " + "x" * 200_000}, True),
        (TEXT, "Write", {"file_path": "src/old.ts", "content": "// keeps\nimport 'node:fs'"}, False),
        (TEXT, "Edit", {"file_path": "a.ts", "old_string": "node:fs a", "new_string": "node:fs b"}, False),
        (TEXT, "MultiEdit", {"file_path": "a.ts", "edits": [{"old_string": "a", "new_string": "node:fs"}]}, True),
        (TEXT, "NotebookEdit", {"notebook_path": "a.ipynb", "new_source": "node:fs"}, True),
        (TEXT, "Edit", {"command": PATCH.format("+node:fs")}, True),
        (TEXT, "Edit", {"command": PATCH.format(" node:fs\n-node:fs\n+bun")}, False),
        (TEXT, "mcp__github__create_pull_request", {"title": "x", "body": "node:fs"}, True),
        (TEXT, "mcp__github__search_pull_requests", {"title": "node:fs"}, False),
        (TEXT, "mcp__files__write_file", {"path": "a.ts", "content": "node:fs"}, True),
        (ENV, "Grep", {"pattern": ".", "path": ".env"}, True),
        (ENV, "Grep", {"pattern": ".", "glob": "**/.env*"}, True),
        (ENV, "Grep", {"pattern": "SECRET", "output_mode": "content"}, True),
        (ENV, "Grep", {"pattern": "SECRET", "output_mode": "content", "glob": "*.py"}, False),
        (ENV, "Grep", {"pattern": ".env", "path": "src"}, False),
        (ENV, "Glob", {"pattern": "*", "path": ".env"}, False),
        (ENV, "mcp__files__read_file", {"path": ".env"}, True),
        (Guard(1, "", "tool", "merge_pull_request"), "mcp__github__merge_pull_request", {}, True),
        (Guard(1, "", "tool", "mcp__my-db"), "mcp__my_db__query", {}, True),
        (Guard(1, "", "tool", "github"), "mcp__github__get_issue", {}, True),
        (Guard(1, "", "tool", "mcp__github__"), "mcp__github__get_issue", {}, True),
        (Guard(1, "", "tool", "gmail"), "mcp__claude_ai_Gmail__send", {}, True),
        (Guard(1, "", "tool", "web_search"), "WebSearch", {}, True),
        (Guard(1, "", "tool", "github"), "mcp__linear__link_github", {}, False),
        (Guard(1, "", "tool", "mcp__git"), "mcp__github__get_issue", {}, False),
        (Guard(1, "", "tool", "WebFetch\nbranch\trelease/*"), "WebFetch", {}, False),
        (Guard(1, "", "tool", "WebFetch\nbranch\tma*"), "WebFetch", {}, True),
    ],
)
def test_a_tools_input_is_understood(shop, guard, tool, given, is_forbidden):
    assert guard.forbids(Call(tool, given, shop)) == is_forbidden


@pytest.mark.parametrize(
    ("rule", "is_forbidden"),
    [("Run `npx tsc`, not tsc.", False), ("Never run npx tsc.", True), ("Never use tsc.", True)],
)
def test_a_ban_on_a_program_lets_through_the_launcher_that_its_rule_asks_for(shop, rule, is_forbidden):
    assert stops(Guard(1, rule, "command", "tsc"), "npx tsc --noEmit", shop) == is_forbidden


def test_only_an_edit_of_a_project_makes_the_step_due_again(shop):
    def edits(tool, **given):
        return Guard(1, "", "step", "git commit", "pytest").follow(Call(tool, given, shop), True).edited

    assert not edits("Write", file_path="/tmp/message.txt")
    assert not edits("Bash", command="rm -rf tmp/clones src/__pycache__")
    assert edits("Write", file_path=f"{shop}-fix/a.py")


@given(
    st.lists(
        st.sampled_from(sorted({word for _, line, _ in TABLE for word in line.split()} | {"''", "\0", "\n"})),
        max_size=8,
    )
)
def test_a_forbidden_command_is_denied_whatever_follows_it(shop, words):
    for guard, line in [(TABLE[0][0], "git push"), (ENV, "cat .env"), (TEXT, "echo node:fs > a")]:
        assert stops(guard, f"{line}\n{' '.join(words)}", shop)
        stops(guard, " ".join(words), shop)
