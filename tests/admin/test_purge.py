import shutil

import pytest
from anthropic.lib.tools import ToolError

from miner.agents.memory_tool import MemoryTool
from miner.api import Miner, MinerError
from tests.processes import hook
from tests.stores import RULE, files_holding, prompts

HUSH = "From now on, always call the zeppelin service before you deploy."
TARGETS = [
    ("--project", "skunkworks"),
    ("--session", "hushed"),
    ("--pattern", "ZEPPELIN"),
    ("--pattern", r"zep+el\w+", "--regex"),
]


@pytest.fixture
def hushed(cli, new_transcript):
    new_transcript().user_says(RULE)
    transcript = new_transcript(cwd="/home/me/skunkworks", name="hushed").user_says(HUSH)
    transcript.agent_runs("ping zeppelin", fails="zeppelin is down").agent_edits("/home/me/skunkworks/zeppelin.py")
    cli("backfill")
    assert "zeppelin" in hook(session="hushed", cwd="/home/me/skunkworks")
    return transcript


@pytest.mark.parametrize("target", TARGETS)
def test_a_purge_leaves_no_byte_in_the_store_or_its_backups_and_nothing_comes_back(
    cli, home, store, hushed, tmp_path, target
):
    cli("backup")
    cli("backup", tmp_path / "elsewhere/copy.db")
    cli("purge", *target, "--yes")
    assert files_holding(home / "miner", "zeppel") + files_holding(tmp_path / "elsewhere", "zeppel") == []

    hushed.path.with_name("fork.jsonl").write_text(hushed.path.read_text().replace("hushed", "fork"))
    hushed.path.touch()
    cli("backfill")
    assert files_holding(home / "miner", "zeppel") == []
    assert prompts(store) == [RULE]
    assert ["linter" in memory["summary"] for memory in cli.json("list", "--all")] == [True]
    assert cli.json("search", "linter")


def test_a_purged_project_loses_its_name_and_stays_out_until_it_is_readmitted(cli, home, store, hushed, new_transcript):
    cli("purge", "--project", "/home/me/skunkworks", "--yes")
    new_transcript(cwd="/home/me/skunkworks/src", day=2).user_says("Later.")
    cli("backfill")
    assert files_holding(home / "miner", "skunk") == []
    cli("purge", "--project", "/home/me/skunkworks", "--readmit")
    cli("backfill")
    assert prompts(store) == [RULE, "Later."]


def test_a_memory_with_other_sources_keeps_its_id_and_votes_but_not_the_purged_words(cli, home, new_transcript):
    new_transcript(name="hushed", day=4).user_says(f"{RULE[:-1]}, because zeppelin broke.")
    for day in (2, 3):  # a stated rule is quoted before a mere request
        new_transcript(day=day).user_says("please run the linter before you commit")
    cli("backfill")
    [before] = cli.json("list")
    assert "zeppelin" in before["summary"]
    cli("vote", before["id"], "up")
    cli("purge", "--session", "hushed", "--yes")
    [after] = cli.json("list")
    assert (after["id"], after["votes"], len(after["sources"]), "linter" in after["summary"]) == (
        before["id"],
        1,
        2,
        True,
    )
    assert files_holding(home / "miner", "zeppel") == []


@pytest.mark.parametrize(
    ("phrase", "later"), [("zeppelin service", "Is the Zeppelin\nservice up?"), ("飞艇", "先问飞艇团队")]
)
def test_purged_words_stay_out_of_later_sessions_until_they_are_readmitted(cli, store, transcript, phrase, later):
    cli("purge", "--pattern", phrase, "--yes")
    transcript.user_says(later).user_says("A zeppelin is no service.")
    cli("backfill")
    assert prompts(store) == ["A zeppelin is no service."]
    cli("purge", "--pattern", phrase, "--readmit")
    cli("backfill")
    assert later in prompts(store)


def test_a_pattern_also_takes_what_the_user_added(cli, home):
    cli("add", "Ask the zeppelin team first.")
    cli("purge", "--pattern", "zeppelin", "--yes")
    assert files_holding(home / "miner", "zeppel") == []


def test_a_backup_that_the_purge_could_not_reach_brings_nothing_back(cli, store, hushed, tmp_path):
    cli("backup", tmp_path / "copy.db")
    shutil.move(tmp_path / "copy.db", tmp_path / "moved.db")
    cli("purge", "--session", "hushed", "--yes")
    cli("restore", tmp_path / "moved.db")
    assert prompts(store) == [RULE]


def test_nothing_goes_without_a_yes_or_with_a_wrong_target(cli, store, hushed):
    assert "3 events and 1 memory" in cli("purge", "--session", hushed.path, "--dry-run").stdout
    cli("purge", "--session", "hushed", input="n\n", status=1)
    cli("purge", status=2)
    assert "no session" in cli("purge", "--session", "hush", "--yes", status=1).stderr
    assert "matches everything" in cli("purge", "--pattern", ".*", "--regex", "--yes", status=1).stderr
    assert "Erased 0 events" in cli("purge", "--pattern", "C++", "--yes").stdout
    hushed.user_says("Port it to C.")
    cli("backfill")
    assert prompts(store) == [RULE, HUSH, "Port it to C."]


@pytest.mark.parametrize("target", TARGETS[:3])
def test_a_restore_leaves_out_what_was_purged_even_if_only_the_backup_held_it(cli, home, hushed, tmp_path, target):
    cli("add", "Feed the zeppelin.", "--project", "skunkworks" if target[0] == "--project" else "/home/me/shop")
    if target[0] == "--session":
        cli("purge", "--pattern", "Feed the", "--yes")
    cli("backup", tmp_path / "copy.db")
    shutil.move(tmp_path / "copy.db", tmp_path / "moved.db")
    cli("purge", *target, "--yes")
    cli("restore", tmp_path / "moved.db")
    assert files_holding(home / "miner", "zeppel") == []


def test_a_restore_leaves_out_an_excluded_project_until_it_is_let_in(
    cli, home, hushed, tmp_path, configure, monkeypatch
):
    cli("backup", tmp_path / "copy.db")
    monkeypatch.setenv("MINER_HOME", str(home / "new"))
    configure('[sources]\nexclude_projects = ["skunkworks"]\n')
    cli("restore", tmp_path / "copy.db")
    assert (files_holding(home / "new", "zeppel"), len(cli.json("list"))) == ([], 1)
    configure("")
    cli("backfill")
    assert cli.json("search", "-c", "zeppelin")


@pytest.mark.parametrize(
    ("typed", "stored"), [("Zo\u00eb Falk", "Zoe\u0308 Falk"), ("Zoe\u0308 Falk", "Zo\u00eb Ｆalk")]
)
def test_a_phrase_is_purged_and_kept_out_in_every_unicode_form(cli, store, transcript, typed, stored):
    transcript.user_says(f"Ask {stored} first.")
    cli("backfill")
    cli("purge", "--pattern", typed, "--yes")
    transcript.user_says(f"Thank {stored}.").user_says("Hello.")
    cli("backfill")
    assert prompts(store) == ["Hello."]


def test_a_purge_takes_earlier_wordings_too(cli, home):
    cli("add", "Ask the zeppelin team first.")
    cli("edit", 1, "Ask the other team first.")
    cli("purge", "--pattern", "zeppelin", "--yes")
    cli("undo")
    assert files_holding(home / "miner", "zeppel") == []


def test_a_dry_run_does_not_readmit(cli, store, transcript):
    cli("purge", "--pattern", "zeppelin", "--yes")
    assert "Nothing was changed" in cli("purge", "--pattern", "zeppelin", "--readmit", "--dry-run").stdout
    transcript.user_says(HUSH)
    cli("backfill")
    assert prompts(store) == []


def test_an_agent_cannot_store_a_purged_phrase_again(cli, home):
    cli("purge", "--pattern", "zeppelin", "--yes")
    with Miner() as miner, pytest.raises(MinerError, match="purged"):
        miner.add(HUSH)
    with pytest.raises(ToolError, match="purged"):
        MemoryTool("/home/me/shop").call({"command": "create", "path": "/memories/a.md", "file_text": HUSH})
    assert files_holding(home / "miner", "zeppel") == []


def test_a_backup_on_a_disk_that_is_not_connected_is_named_and_not_forgotten(cli, hushed, tmp_path):
    cli("backup", tmp_path / "disk/copy.db")
    (tmp_path / "disk").rename(tmp_path / "away")
    cli("backup", tmp_path / "other.db")
    assert "disk/copy.db was not found" in cli("purge", "--pattern", "ping", "--yes").stdout
    (tmp_path / "away").rename(tmp_path / "disk")
    assert "not found" not in cli("purge", "--pattern", "zeppelin", "--yes").stdout
    assert files_holding(tmp_path / "disk", "zeppel") == []


def test_a_purged_project_of_a_mac_stays_out_in_another_case(cli, new_transcript, store):
    new_transcript(cwd="/Users/me/Code/shop").user_says(RULE)
    cli("backfill")
    cli("purge", "--project", "shop", "--yes")
    new_transcript(cwd="/Users/me/code/shop", day=2).user_says(HUSH)
    cli("backfill")
    assert prompts(store) == []


def test_a_purge_says_which_guard_it_ends(cli, hushed):
    memory = next(each["id"] for each in cli.json("list") if "zeppelin" in each["summary"])
    cli("guard", "on", memory, "--forbid", "npm")
    assert f"with the guard of [m:{memory}]" in cli("purge", "--session", "hushed", "--dry-run").stdout
