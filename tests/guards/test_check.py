import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.clients.hook_event import HookEvent
from miner.guards.check import Guard

TABLE = []
for row in Path(__file__).with_name("command_lines.txt").read_text().splitlines():
    if row.startswith("["):
        kind, _, rest = row[1:].partition("] ")
        step, _, pattern = rest.rpartition(" before ")
        section = Guard(1, "", kind, pattern, step)
    elif row.startswith(("-", "+")):
        TABLE.append((section, row[2:], row[0] == "-"))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("code")
    script = """git init -qb main docs && git init -qb main shop && cd shop && mkdir src && touch src/app.py .env
                git add . && git -c user.name=a -c user.email=a@example.com commit -qm start
                git worktree add -qb fix ../shop-fix"""
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
    return str(folder / "shop")


def test_forbidden_command_lines_are_denied_and_harmless_ones_pass(shop):
    wrong = [
        (guard.describe(), line)
        for guard, line, is_forbidden in TABLE
        if guard.stops(HookEvent(command=line, cwd=shop), set()) != is_forbidden
    ]
    assert wrong == []


@pytest.mark.parametrize(
    ("line", "still_counts"),
    [("pytest | grep FAILED", True), ("set -o pipefail; pytest | grep FAILED", False), ("pytest | tail", False)],
)
def test_a_filter_that_finds_nothing_is_no_failure_of_the_step(line, still_counts):
    done = {1}
    Guard(1, "", "step", "git commit", "pytest").after_failure(HookEvent(name="PostToolUseFailure", command=line), done)
    assert bool(done) == still_counts


def test_only_an_edit_of_a_project_makes_the_step_due_again(shop):
    guard, done = Guard(1, "", "step", "git commit", "pytest"), {1}
    guard.stops(HookEvent(tool="Write", paths=["/tmp/message.txt"], cwd=shop), done)
    guard.stops(HookEvent(tool="Bash", command="rm -rf tmp/clones src/__pycache__", cwd=shop), done)
    assert done
    guard.stops(HookEvent(tool="Write", paths=[f"{shop}-fix/a.py"], cwd=shop), done)
    assert not done


@given(
    st.lists(
        st.sampled_from(sorted({word for _, line, _ in TABLE for word in line.split()} | {"''", "\0"})), max_size=8
    )
)
def test_a_forbidden_command_is_denied_whatever_follows_it(shop, words):
    for guard, line in [(TABLE[0][0], "git push"), (Guard(1, "", "read", ".env"), "cat .env")]:
        assert guard.stops(HookEvent(command=f"{line}\n{' '.join(words)}", cwd=shop), set())
        guard.stops(HookEvent(command=" ".join(words), cwd=shop), set())
