import pytest

from tests.teaching import summaries

SQUASH, TABS = "Always squash commits with git before merging.", "Never use tabs in config.yaml."


@pytest.fixture
def taught(teach, cli):
    teach(SQUASH, project="shop", day=1)
    teach(TABS, project="blog", day=5)
    cli("add", "Answer briefly.")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--project", "shop"], [SQUASH, "Answer briefly."]),
        (["--global"], ["Answer briefly."]),
        (["--entity", "config.yaml"], [TABS]),
        (["--trigger", "recovery"], []),
        (["--until", "2026-03-01"], [SQUASH]),
        (["--since", "2026-03-05", "--until", "2026-03-05"], [TABS]),
        (["--min-confidence", "0.9"], ["Answer briefly."]),
        (["--unconfirmed"], []),
    ],
)
def test_list_filters(taught, cli, options, expected):
    assert summaries(cli.json("list", *options)) == expected


def test_show_gives_the_exchange_around_a_source(taught, cli):
    assert f"agent  Done.\n> you    {SQUASH}" in cli("show", 1).stdout
    assert [event["kind"] for event in cli.json("show", 1)["sources"][0]["exchange"]] == ["call", "reply", "prompt"]


def test_entities_are_counted(taught, cli):
    assert cli.json("entities", "--kind", "tool") == [{"kind": "tool", "name": "git", "memories": 1}]


def test_why_explains_a_trigger_by_id_or_by_place(teach, cli):
    teach("Always commit with --no-verify.")
    trigger = cli.json("triggers", "--kind", "instruction")[0]
    verdict = cli.json("why", trigger["id"])
    assert (verdict["verdict"], verdict["reason"]) == ("SKIP", "it gets around a permission or a guard")
    assert cli.json("why", f"{trigger['path']}:{trigger['line']}") == verdict


def test_a_vote_moves_confidence_by_five_points_within_bounds(cli):
    cli("add", "Answer briefly.")
    moves = [cli.json("vote", 1, direction)["confidence"] for direction in ("down", "up", "up", "up")]
    assert moves == [0.9, 0.95, 1.0, 1.0]


def test_stored_text_cannot_act_on_the_terminal(cli):
    cli("add", "Keep \x1b[31mcalm\x07.")
    assert cli("list").stdout.endswith("\tKeep calm.\n")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["show", 99], 1, "no memory 99"),
        (["forget", 10**30], 1, "no memory"),
        (["add", " "], 1, "empty"),
        (["add", "x" * 2000], 1, "split it"),
        (["add", "Fine.", "--key", "nokey"], 1, "project:kind:slug"),
        (["list", "--project", "nowhere"], 1, "nowhere"),
        (["why", "7"], 1, "miner triggers"),
        (["why", "seven"], 1, "miner backfill"),
        (["why"], 2, "PATH:LINE"),
        (["scope", 1], 2, "--project or --global"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, status, message):
    assert message in cli(*arguments, status=status).stderr
