import pytest

from miner.system import clock


def test_a_text_needs_no_quotes_and_may_hold_options(cli):
    assert (
        cli.json("add", *["Use", "ls", "-lh", "and", "never", "push", "--force"])["summary"]
        == "Use ls -lh and never push --force"
    )
    assert cli.json("edit", 1, "Use", "tree", "-a")["summary"] == "Use tree -a"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_dash_reads_stdin(cli, encoding):
    assert "[m:1] Café rules.\n" in cli("add", "-", input="Café rules.\r\n".encode(encoding)).stdout
    assert "[m:1] Thé rules.\n" in cli("edit", 1, "-", input="Thé rules.".encode(encoding)).stdout


@pytest.mark.parametrize("words", [["--global", "Use", "bun"], ["Use bun", "--pin"], ["Use", "bun", "--projcet", "a"]])
def test_a_wrong_option_is_not_stored_as_text(cli, words):
    cli("add", *words, status=2)
    assert cli.json("list") == []


@pytest.mark.parametrize("command", [["add"], ["edit", 1], ["why"]])
def test_a_lone_h_still_asks_for_help(cli, command):
    assert cli(*command, "-h").stdout.startswith("Usage:")


def test_list_takes_an_age_an_order_and_a_limit_and_shows_the_forgotten(cli, remember, monkeypatch):
    old, middle, new = (remember(f"Rule {day}.", last_seen=f"2026-03-{day}T09:00:00.000Z") for day in (10, 20, 25))
    monkeypatch.setattr(clock, "now", lambda: "2026-03-26T09:00:00.000Z")

    def ids(*options):
        return [memory["id"] for memory in cli.json("list", *options)]

    assert ids("--since", "7d") == ids("--since", "1w") == ids("--since", "2026-03-20") == [middle, new]
    assert ids("--order", "newest", "-n", 2) == [new, middle]
    cli("forget", old)
    assert (ids("--forgotten"), ids("--all")) == ([old], [middle, new])
    assert "7d" in cli("list", "--since", "lately", status=2).output


def test_add_in_a_repository_says_how_to_keep_the_memory_local(cli, home, monkeypatch):
    monkeypatch.chdir(home)
    assert cli("add", "Sign commits.").stderr == ""
    (home / "shop/.git").mkdir(parents=True)
    monkeypatch.chdir(home / "shop")
    assert "`miner scope 2 --project .`" in cli("add", "Use bun.").stderr
    assert cli.json("scope", 2, "--project", ".")["project"] == "shop"
