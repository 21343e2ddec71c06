import os
import shutil
import subprocess
from itertools import permutations

import pytest

from miner.store import projects
from miner.store.folders import project_of
from miner.store.opening import open_store
from tests.stores import RULE


def git(folder, *arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def repository(folder, remote=None):
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "first")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def ids(store, *folders, versioned=True):
    for folder in folders:
        projects.ensure(store, str(folder), versioned)
    return [project_of(store.conn, str(folder)) for folder in folders]


@pytest.mark.parametrize(
    "other",
    [
        "/Users/me/code/shop/src/cart",
        "/Users/me/code/shop/.claude/worktrees/fix",
        "/Users/me/code/shop/.worktrees/me/fix/src",
        "/Users/me/conductor/workspaces/shop/oslo",
        "/Users/me/worktrees/shop/feat/login",
        "/Users/me/code/wt/shop/try",
        "/Users/me/.codex/worktrees/a1b2/shop",
    ],
)
def test_a_folder_that_is_gone_joins_its_repository_in_either_order(tmp_path, other):
    for number, order in enumerate(permutations(["/Users/me/code/shop", other])):
        store = open_store(tmp_path / f"{number}.db")
        assert len(set(ids(store, *order))) == 1
        assert [project.name for project in projects.every(store)] == ["shop"]


def test_a_worktree_anywhere_belongs_to_its_checkout_even_after_it_is_deleted(store, tmp_path):
    shop = repository(tmp_path / "shop")
    git(shop, "worktree", "add", tmp_path / "fix-login")
    assert len(set(ids(store, tmp_path / "fix-login", shop / "src"))) == 1
    shutil.rmtree(tmp_path / "fix-login")
    assert project_of(store.conn, str(tmp_path / "fix-login/src")) == project_of(store.conn, str(shop))


def test_two_repositories_with_one_folder_name_stay_apart(store, tmp_path):
    folders = [repository(tmp_path / "work/api"), repository(tmp_path / "play/api"), "/gone/a/api", "/gone/b/api"]
    assert len(set(ids(store, *folders))) == 4
    assert [project.name for project in projects.every(store)] == ["a/api", "api", "b/api", "play/api"]


def test_clones_of_one_remote_are_one_project_and_its_password_is_not_kept(store, tmp_path):
    first = repository(tmp_path / "shop", "git@example.com:acme/shop.git")
    second = repository(tmp_path / "shop2", "https://me:hunter2@example.com/acme/shop")
    assert len(set(ids(store, first, second))) == 1
    assert store.execute("SELECT DISTINCT remote FROM folders").fetchall() == [("example.com/acme/shop",)]


def test_a_renamed_repository_is_followed_without_a_remote(store, tmp_path):
    before = ids(store, repository(tmp_path / "old"))
    assert ids(store, (tmp_path / "old").rename(tmp_path / "new")) == before


def test_a_session_in_a_parent_folder_swallows_no_repository(store):
    ids(store, "/Users/me", "/Users/me/code", versioned=False)
    assert len(set(ids(store, "/Users/me/code/shop", "/Users/me/code/blog"))) == 2
    assert project_of(store.conn, "/Users/me/notes") is None


def test_a_subfolder_of_a_folder_without_git_is_in_its_project(store):
    [notes] = ids(store, "/Users/me/notes", versioned=False)
    assert project_of(store.conn, "/Users/me/notes/2026") == notes
    assert project_of(store.conn, "/Users/me/notes-old") is None


def test_merging_two_projects_joins_their_sessions_and_memories(cli, new_transcript):
    new_transcript(cwd="/gone/old").user_says("Always run scripts/check.sh before you commit.")
    new_transcript(cwd="/gone/new", day=2).user_says("Always run scripts/check.sh before you commit.")
    cli("backfill")
    cli("project", "merge", "old", "/gone/new")
    [project] = cli.json("project", "list")
    assert (project["name"], project["sessions"], project["folders"]) == ("new", 2, ["/gone/new", "/gone/old"])
    assert [(memory["project"], len(memory["sources"])) for memory in cli.json("list")] == [("new", 2)]


def test_a_mistyped_or_taken_name_is_an_error(cli, new_transcript):
    for name in ("shop", "blog"):
        new_transcript(cwd=f"/gone/{name}").user_says(RULE)
    cli("backfill")
    assert 'no project "shopp"' in cli("project", "merge", "shopp", "blog", status=1).stderr
    assert "already" in cli("project", "rename", "shop", "blog", status=1).stderr
    cli("project", "rename", "shop", "store")
    assert [project["name"] for project in cli.json("project", "list")] == ["blog", "store"]


@pytest.mark.parametrize("order", list(permutations(["/gone/code", "/gone/code/shop", "/gone/code/blog"])))
def test_a_session_in_a_parent_folder_does_not_join_children_without_git(store, order):
    assert len(set(ids(store, *order, versioned=False))) == 3


def test_a_project_without_git_keeps_its_subfolders(store, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/package.json").touch()
    assert len(set(ids(store, tmp_path / "site", tmp_path / "site/src", versioned=False))) == 1


def test_another_repository_at_the_same_path_is_another_project(store, tmp_path):
    [old] = ids(store, repository(tmp_path / "app", "git@example.com:me/shop.git"))
    git(tmp_path / "app", "remote", "set-url", "origin", "git@example.com:acme/store.git")
    assert ids(store, tmp_path / "app") == [old]
    moved = (tmp_path / "app").rename(tmp_path / "elsewhere")
    (tmp_path / "app").mkdir()
    git(tmp_path / "app", "init")
    git(tmp_path / "app", "commit", "--allow-empty", "-m", "something else")
    assert project_of(store.conn, str(tmp_path / "app")) is None
    new, found_again = ids(store, tmp_path / "app", moved)
    assert new != old == found_again


@pytest.mark.parametrize("order", [1, -1])
def test_a_removed_worktree_joins_its_project_by_the_remote_of_a_push(cli, new_transcript, home, order):
    shop = home / "code/shop"
    subprocess.run(["git", "init", "--quiet", shop], check=True)
    subprocess.run(["git", "-C", shop, "remote", "add", "origin", "https://example.test/kim/shop"], check=True)
    pushed = "To example.test:kim/shop.git\n * [new branch] fix -> fix"
    sessions = [
        (shop, "pwd"),
        (home / "code/cart", "git push -u origin fix"),
        (home / "code/blog", "git push shop main"),
    ]
    for day, (folder, command) in enumerate(sessions[::order], 1):
        new_transcript(cwd=folder, day=day).user_says("Fix the cart.").agent_runs(command, output=pushed)
        cli("backfill")
    found = sorted([os.path.basename(path) for path in each["folders"]] for each in cli.json("project", "list"))
    assert found == [["blog"], ["cart", "shop"]]


@pytest.mark.parametrize(("home_folder", "count"), [("/Users/me", 1), ("/home/me", 2)])
def test_a_folder_in_another_case_is_the_same_project_only_on_a_mac(cli, new_transcript, configure, home_folder, count):
    configure(f'[sources]\nexclude_projects = ["{home_folder}/code/secret"]')
    for day, folder in enumerate(["Code/shop", "code/shop", "Code/Secret"], 1):
        new_transcript(cwd=f"{home_folder}/{folder}", day=day).user_says("Fix the cart.")
    cli("backfill")
    assert len(cli.json("project", "list")) == count + (count - 1)


def test_a_port_makes_no_other_remote(store, tmp_path):
    ssh = repository(tmp_path / "a", "ssh://git@example.com:2222/me/shop.git")
    https, other = (repository(tmp_path / name, f"https://example.com/{name}/shop") for name in ("me", "you"))
    first, second, third = ids(store, ssh, https, other)
    assert first == second != third


def test_two_repositories_that_used_one_removed_folder_stay_apart(store):
    remotes = ["example.com/me/shop", "example.com/me/blog", "example.com/me/shop"]
    first, second, third = (projects.ensure(store, "/home/me/hotfix", True, remote) for remote in remotes)
    assert first == third != second
