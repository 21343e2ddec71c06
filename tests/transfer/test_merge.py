import json
from contextlib import closing, contextmanager

import pytest

from miner.agents.memory_tool import MemoryTool
from miner.memory import actions
from miner.model import Hold
from miner.store import memories, projects
from miner.store.opening import open_store
from miner.system import locations
from tests.recalling import Agent, by_text
from tests.stores import files_holding


@pytest.fixture
def laptop(monkeypatch, tmp_path):
    """Inside the block, miner runs on a second machine."""

    @contextmanager
    def switch():
        with monkeypatch.context() as patch:
            patch.setenv("MINER_HOME", str(tmp_path / "laptop"))
            with closing(open_store(locations.database())) as other:
                yield other

    return switch


@pytest.fixture
def rule(transcript, ingest, remember):
    transcript.user_says("hello").user_says("no, we use bun")
    ingest()
    return remember("Use bun here, never npm.", cites=["we use bun"])


def lines(export):
    return [json.loads(line) for line in export.splitlines()]


def summaries(store):
    return {memory.summary: memory.status for memory in memories.find(store, statuses=(*memories.LISTED, "forgotten"))}


def test_a_round_trip_loses_nothing_and_a_second_import_adds_nothing(store, rule, remember, cli, laptop, agent):
    actions.pin(store, actions.vote(store, rule, up=True).id)
    actions.add(store, "The cache is Redis.", key="shop:decision:cache")
    actions.add(store, "缓存是 Memcached。", key="shop:decision:cache")
    actions.forget(store, remember("Sign commits."))
    remember("Deploy with fly.", status="archived", error="fly: command not found")
    MemoryTool("/home/me/shop").call({"command": "create", "path": "/memories/a.md", "file_text": "A note."})
    agent.starts()
    export = cli("export").stdout
    with laptop() as other:
        assert cli("import", "-", input=export).stdout == "Memories: 6 new, 0 updated, 0 unchanged.\n"
        dump = list(other.conn.iterdump())
        assert cli("import", "-", input=export).stdout == "Memories: 0 new, 0 updated, 6 unchanged.\n"
        assert [line for line in set(other.conn.iterdump()) - set(dump) if "sqlite_sequence" not in line] == []
        assert lines(cli("export").stdout) == lines(export)
        assert cli.json("search", "bun")[0]["sources"][0]["line"] == 2


def test_what_the_user_did_on_either_machine_reaches_the_other(store, rule, remember, cli, laptop):
    doomed = remember("Sign commits.")
    first = cli("export").stdout
    with laptop() as other:
        cli("import", "-", input=first)
    actions.edit(store, rule, "Only bun.")
    actions.forget(store, doomed)
    second = cli("export").stdout
    with laptop() as other:
        for memory in memories.find(other):
            actions.vote(other, memory.id, up=True)
        cli("import", "-", input=second)
        cli("import", "-", input=first)
        assert summaries(other) == {"Only bun.": "active", "Sign commits.": "forgotten"}
        back = cli("export").stdout
    cli("import", "-", input=back)
    assert summaries(store) == {"Only bun.": "active", "Sign commits.": "forgotten"}
    assert memories.get(store, rule).votes == 1


def test_a_lesson_that_both_machines_have_is_not_doubled(store, rule, cli):
    for change in ({"uid": "other"}, {"uid": "third", "summary": "We use bun."}):
        records = [record | change if record["type"] == "memory" else record for record in lines(cli("export").stdout)]
        cli("import", "-", input="\n".join(map(json.dumps, records)))
    assert summaries(store) == {"Use bun here, never npm.": "active"}


def test_the_later_statement_wins_across_machines(store, cli, laptop):
    with laptop() as other:
        actions.add(other, "The cache is Redis.", key="shop:decision:cache")
    actions.add(store, "The cache is Memcached.", key="shop:decision:cache")
    actions.add(store, "Sign commits.")
    export = cli("export").stdout
    with laptop() as other:
        cli("import", "-", input=export)
        assert summaries(other)["The cache is Redis."] == "superseded"


def test_folders_are_mapped_and_namesakes_stay_apart(rule, cli, laptop):
    export = cli("export").stdout
    with laptop() as other:
        projects.ensure(other, "/srv/shop")
        assert "no project under /nowhere" in cli("import", "-", "--map", "/nowhere=/x", input=export, status=1).output
        cli("import", "-", input=export)
        assert Agent(by_text, "/srv/shop").starts() == []
        cli("import", "-", "--map", "/home/me=/Users/me/src/", input=export)
        assert Agent(by_text, "/Users/me/src/shop/web").starts() == [1]


def test_a_guard_arrives_switched_off(rule, cli, laptop):
    cli("guard", "on", rule)
    export = cli("export").stdout
    with laptop():
        assert "1 guard arrived switched off" in cli("import", "-", input=export).stdout
        assert [(guard["patterns"], guard["active"]) for guard in cli.json("guard", "list")] == [(["npm"], False)]


def test_what_is_excluded_stays_out_and_secrets_are_redacted(rule, cli, laptop, configure):
    export = cli("export").stdout.replace("never npm", "token ghp_" + "a1B2" * 9)
    with laptop() as other:
        configure('[sources]\nexclude_projects = ["shop"]\n')
        assert "1 left out" in cli("import", "-", input=export).stdout
        configure("")
        cli("import", "-", input=export)
        assert list(summaries(other)) == ["Use bun here, token [REDACTED]."]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_is_read_as_windows_saves_it(rule, cli, laptop, tmp_path, encoding):
    (file := tmp_path / "export.jsonl").write_bytes(cli("export").stdout.replace("\n", "\r\n\r\n").encode(encoding))
    with laptop():
        assert cli.json("import", file)["new"] == 1


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [('"votes": 0', '"votes": "x"', "line 3"), ('"format": 2', '"format": 3', "newer"), ("]}]}", "]", "line 3")],
)
def test_a_bad_export_is_named_and_nothing_is_imported(rule, cli, laptop, old, new, why):
    export = cli("export").stdout.replace(old, new)
    with laptop() as other:
        assert why in cli("import", "-", input=export, status=1).output
        assert summaries(other) == {}


def test_an_export_replaces_only_an_earlier_export(rule, cli, tmp_path):
    cli("export", file := tmp_path / "out.jsonl")
    cli("export", file)
    file.write_text("my notes")
    assert "untouched" in cli("export", file, status=1).output and file.read_text() == "my notes"


def test_acts_on_two_machines_are_merged_one_by_one_and_an_undo_travels_too(store, rule, cli, laptop):
    first = cli("export").stdout
    actions.vote(store, actions.pin(store, rule).id, up=True)
    with laptop() as other:
        cli("import", "-", input=first)
        actions.vote(other, actions.edit(other, 1, "Only bun.").id, up=True)
        theirs = cli("export").stdout
    cli("import", "-", input=theirs)
    merged = memories.get(store, rule)
    assert (merged.summary, merged.pinned, merged.votes) == ("Only bun.", True, 2)
    cli("undo", "--act", next(act["id"] for act in cli.json("acts") if act["kind"] == "edit"))
    ours = cli("export").stdout
    with laptop() as other:
        cli("import", "-", input=ours)
        assert [(m.summary, m.pinned, m.votes) for m in memories.find(other)] == [("Use bun here, never npm.", True, 2)]


def test_an_export_without_acts_brings_its_edit_and_vote_once_and_undoes_no_pin(store, rule, cli):
    *start, memory = lines(cli("export").stdout)
    older = {name: value for name, value in memory.items() if name not in ("acts", "revisions")}
    older |= {"summary": "Only bun.", "edited": True, "votes": 1, "touched_at": "2099-01-01T00:00:00.000Z"}
    actions.pin(store, rule)
    for _ in range(2):
        cli("import", "-", input="\n".join(map(json.dumps, [*start, older])))
    assert [(m.summary, m.pinned, m.votes) for m in memories.find(store)] == [("Only bun.", True, 1)]
    assert actions.edit(store, rule, "Bun it is.").summary == "Bun it is."


def test_a_purged_phrase_comes_in_through_no_part_of_an_export(store, rule, cli, laptop, tmp_path):
    actions.edit(store, rule, "Ask Zo\u0065\u0308 Falk about bun.")
    actions.edit(store, rule, "Only bun.")
    actions.add(store, "ZOË FALK signs releases.")
    MemoryTool("/home/me/shop").call({"command": "create", "path": "/memories/a.md", "file_text": "Zoë Falk knows."})
    export = cli("export").stdout
    with laptop() as other:
        cli("purge", "--pattern", "zoë falk", "--yes")
        cli("import", "-", input=export)
        assert (list(summaries(other)), files_holding(tmp_path / "laptop", "falk")) == (["Only bun."], [])


def test_what_an_earlier_version_mined_and_nobody_reviewed_arrives_as_a_suggestion(store, rule, cli, laptop):
    *start, memory = lines(cli("export").stdout)
    added_since = ("acts", "revisions")
    older = {name: value for name, value in memory.items() if name not in added_since}
    [source] = older["sources"]
    elsewhere = source | {"project": "blog", "session_id": "other", "event_key": "other"}
    blog = {"type": "project", "project": "blog", "folders": [{"path": "/home/me/blog", "kind": "plain", "remote": ""}]}
    everywhere = older | {"project": None, "sources": [source, elsewhere]}
    pinned = everywhere | {"uid": "b", "summary": "Sign commits.", "pinned": True, "touched_at": older["last_seen"]}
    export = "\n".join(map(json.dumps, [*start, blog, everywhere, pinned]))
    with laptop() as other:
        cli("import", "-", input=export)
        assert cli("import", "-", input=export).stdout == "Memories: 0 new, 0 updated, 3 unchanged.\n"
        assert {(m.summary, m.project, m.confirmed, m.held_because) for m in memories.find(other)} == {
            ("Use bun here, never npm.", "shop", False, "an earlier version of miner worded it"),
            ("Use bun here, never npm.", "blog", False, "an earlier version of miner worded it"),
            ("Sign commits.", None, True, ""),
        }
    cli("import", "-", input=export)
    assert memories.get(store, rule).confirmed


def test_a_journal_entry_arrives_as_one_with_its_moment_and_why_it_is_held(remember, cli, laptop):
    remember("Empty the cache with `rm -rf`.", moment="file", hold=Hold.DESTRUCTIVE)
    export = cli("export").stdout
    with laptop() as other:
        cli("import", "-", input=export)
        [entry] = memories.find(other)
        assert (entry.scribe, entry.moment, entry.hold) == ("model", "file", Hold.DESTRUCTIVE)
