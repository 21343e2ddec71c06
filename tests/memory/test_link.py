"""What a memory is linked to, and what the agent hears because of it."""

import subprocess

import pytest

from miner.memory import actions
from miner.memory.edited_files import path_in_project
from miner.memory.link import link, refresh_links
from miner.model import Entity
from miner.store import links, memories
from tests.recalling import SHOP, Agent, by_text

RULE = "From now on, always keep amounts in integer cents."


def names(store, memory_id, kind="file"):
    return [entity.name for entity in memories.get(store, memory_id).entities if entity.kind == kind]


def test_opening_a_file_brings_up_what_was_taught_on_it(transcript, cli, either):
    transcript.user_says("add a total").agent_edits(f"{SHOP}/src/cart.py").agent_edits(f"{SHOP}/setup.py")
    transcript.user_says(RULE).agent_edits(f"{SHOP}/src/cart.py").agent_edits("/tmp/scratch.py")
    transcript.user_says("thanks, next the footer").agent_edits(f"{SHOP}/src/footer.py")
    cli("backfill")
    [memory] = cli.json("list")
    assert memory["entities"] == [{"kind": "file", "name": "src/cart.py"}]
    assert Agent(either).opens("src/cart.py") == Agent(either).runs("sed -n 1,9p src/cart.py") == [memory["id"]]
    assert Agent(either, cwd=f"{SHOP}/src").opens("cart.py") == [memory["id"]]
    assert Agent(either).opens("old/src/cart.py") == Agent(either).runs("git add src/cart.py") == []


def test_a_lesson_is_linked_to_few_files_and_to_those_changed_after_the_pass(transcript, cli, store):
    transcript.user_says(RULE)
    cli("backfill")
    for number in range(20):
        transcript.agent_edits(f"{SHOP}/src/f{number}.py")
    cli("backfill")
    assert names(store, cli.json("list")[0]["id"]) == ["src/f0.py", "src/f1.py", "src/f2.py"]


def test_a_lesson_that_came_up_on_other_files_each_time_is_linked_to_none(new_transcript, ingest, remember, store):
    for day in (1, 2, 3):
        new_transcript(day=day).user_says(RULE).agent_edits(f"{SHOP}/src/f{day}.py")
    ingest()
    assert names(store, remember("Keep amounts in cents.", cites=["integer cents"])) == []


def test_an_older_store_gains_the_links_and_keeps_what_the_model_named(transcript, ingest, remember, store):
    transcript.user_says(RULE).agent_edits(f"{SHOP}/src/cart.py")
    ingest()
    rule = remember("Keep amounts in cents.", cites=["integer cents"])
    actions.confirm(store, rule)
    links.replace(store, rule, [links.Link(Entity("person", name), given=True) for name in ("Priya", "Agent")])
    refresh_links(store)
    link(store, rule)
    assert memories.get(store, rule).entities == (Entity("file", "src/cart.py"), Entity("person", "Priya"))


def test_a_file_has_one_name_in_every_worktree():
    folders = {SHOP: "versioned", "/home/me/worktrees/shop": "workspaces"}
    for root in (SHOP, f"{SHOP}/.claude/worktrees/fix", "/home/me/worktrees/shop/fix"):
        assert path_in_project(f"{root}/src/a.py", folders) == "src/a.py"
    transcript = "/projects/-home-me-worktrees-shop-feat-cart/1.jsonl"
    assert path_in_project("/home/me/worktrees/shop/feat/cart/src/a.py", folders, transcript) == "src/a.py"
    assert path_in_project("/home/me/shopping/a.py", folders) == ""


def test_a_product_that_the_agent_runs_is_no_person(transcript, ingest, remember, store):
    transcript.agent_runs("quillo deploy", output="ok").agent_runs("gh pr create --reviewer noor", output="ok")
    ingest()
    assert names(store, remember("Tell Quillo about each release, and ask Noor first."), "person") == ["Noor"]


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "repo"
    (folder / "src").mkdir(parents=True)
    for name in ("old.py", "moved.py"):
        (folder / "src" / name).write_text(name)

    def git(*arguments):
        subprocess.run(["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@b", *arguments], check=True)

    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "first")
    return folder, git


def test_a_memory_whose_file_left_the_repository_is_marked_until_the_user_keeps_it(repository, cli):
    folder, git = repository
    cli("add", "Amounts in src/old.py are cents.", "--project", folder)
    cli("add", "Never import dist/out.js or /etc/app.toml from moved.py.", "--project", folder)
    assert cli.json("review") == []
    git("rm", "-q", "src/old.py")
    git("mv", "src/moved.py", "moved.py")
    git("commit", "-qm", "second")
    cli("run", "--once")
    agent = Agent(by_text, cwd=folder)
    assert len(agent.starts()) == 2
    assert agent.text.count("possibly outdated") == 1 and "src/old.py left the repository" in agent.text
    assert [(item["id"], item["kind"]) for item in cli.json("review")] == [(1, "outdated")]
    assert "src/old.py left" in cli("review", input="kq").stdout
    assert cli.json("review") == []
    cli("undo")
    assert len(cli.json("review")) == 1


def test_without_the_checkout_nothing_is_marked(repository, cli):
    folder, git = repository
    git("rm", "-q", "src/old.py")
    git("commit", "-qm", "second")
    cli("add", "Amounts in old.py are cents.", "--project", folder)
    assert "possibly outdated" in cli("about", "old.py").stdout
    folder.rename(folder.with_name("elsewhere"))
    assert "possibly outdated" not in cli("about", "old.py").stdout
