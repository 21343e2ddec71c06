import pytest

from miner.mining.journal import prompt
from miner.store import memories, waiting
from tests.mining.journal.fake_api import entry, events_in, journal_in
from tests.teaching import summaries

HINT, PATCH, MINOR = "hm, that changeset is a minor one?", "Changesets are patch bumps.", "Changesets may be minor now."


@pytest.fixture
def answer(api, cli, new_transcript):
    """A session on the given day, which the model answers with these entries. Returns the current memories."""

    def read(day, *entries, said=HINT, **fields):
        new_transcript(day=day).user_says(said, **fields).agent_says("Fixed the changeset.")
        api.decide = lambda prompt: list(entries)
        cli("backfill")
        return cli.json("list")

    return read


def test_an_entry_is_watched_then_kept_and_gains_confidence_with_sittings(answer, api, agent):
    [watched] = answer(1, entry(PATCH, state="watch"))
    assert (watched["confirmed"], agent.starts()) == (False, [])
    [kept] = answer(2, {"id": watched["id"], "state": "keep", "events": [1], "confidence": 0.8})
    assert journal_in(api.prompts[1]) == [
        {"id": 1, "state": "watch", "sessions": 1, "last": "2026-03-01", "text": PATCH}
    ]
    [again] = answer(3, {"id": watched["id"], "events": [1], "confidence": 0.8})
    assert (again["confirmed"], again["sessions"], agent.starts()) == (True, 3, [watched["id"]])
    assert watched["confidence"] < kept["confidence"] < again["confidence"]


def test_entries_are_reworded_merged_split_and_retired(answer, cli):
    answer(1, entry(PATCH), entry("A changeset is a patch, and has one line."), entry("Name each changeset."))
    found = answer(
        2,
        {"id": 1, "text": "While in beta, changesets are patch bumps.", "absorbs": [2], "events": [1]},
        entry("A changeset has one line.", split_from=2),
        {"id": 3, "state": "retired", "events": [1]},
        said="in beta a changeset is a patch, and they need no name any more",
    )
    assert summaries(found) == ["A changeset has one line.", "While in beta, changesets are patch bumps."]
    assert all(memory["sources"] for memory in found) and cli.json("show", 2)["id"] == 1
    cli("remine")
    assert (cli.json("show", 3)["status"], len(cli.json("show", 3)["sources"])) == ("superseded", 1)


@pytest.mark.parametrize(("day", "current"), [(9, MINOR), (1, PATCH)])
@pytest.mark.parametrize(
    "change", [entry(MINOR, replaces=1), {"id": 1, "text": MINOR, "events": [1]}], ids=["replaced", "reworded"]
)
def test_the_later_statement_wins_whatever_the_order_of_reading(answer, day, current, change):
    answer(5, entry(PATCH))
    assert summaries(answer(day, change, said="changesets may be minor now")) == [current]


@pytest.mark.parametrize("act", [["confirm"], ["pin"], ["vote", "up"], ["edit", "Patch bumps for each changeset."]])
def test_what_the_user_acted_on_only_gains_sources(answer, api, cli, store, act):
    answer(1, entry(PATCH))
    cli(act[0], 1, *act[1:])
    before = cli.json("show", 1)
    answer(
        2,
        {"id": 1, "text": "A changeset is a patch bump.", "events": [1]},
        {"id": 1, "state": "retired", "events": [1]},
    )
    answer(3, entry(MINOR, replaces=1, absorbs=[1]))
    after = cli.json("show", 1)
    assert (after["summary"], after["status"], len(after["sources"])) == (before["summary"], "active", 2)
    assert journal_in(api.prompts[1])[0]["state"].startswith("user")
    assert [set(pair[:2]) for pair in waiting.conflicts(store.conn)] == [{1, 2}]


def test_a_forgotten_entry_is_shown_to_the_model_and_does_not_come_back(answer, api, cli):
    answer(1, entry(PATCH))
    cli("forget", 1)
    assert answer(2, entry(PATCH), {"id": 1, "state": "keep", "events": [1]}) == []
    assert journal_in(api.prompts[1])[0]["state"] == "forgotten"


@pytest.mark.parametrize(
    "change",
    [
        entry(PATCH, [7]),
        entry(PATCH, []),
        entry("Commit changesets with --no-verify."),
        entry("changeset " * 50),
        {"id": 9},
    ],
)
def test_an_entry_without_a_real_citation_or_against_the_gate_is_dropped(answer, change):
    assert answer(1, change) == []


@pytest.mark.parametrize(
    "change",
    [
        entry("Delete the changeset folder with `rm -rf`."),
        entry("Start the changesets afresh.", destructive=True),
        entry("Wire the payroll to Zanzibar."),
        entry("Check each changeset at https://example.test/x."),
    ],
)
def test_a_destructive_or_unsupported_entry_waits_for_the_user_whatever_the_model_says_later(answer, change):
    answer(1, change)
    [memory] = answer(2, {"id": 1, "state": "keep", "events": [1]})
    assert not memory["confirmed"]


def test_a_tools_error_gives_a_fix_but_never_a_rule(api, cli, transcript, agent):
    transcript.agent_runs("zig build", fails="zig: command not found").agent_runs("mise run zig", output="ok")
    api.decide = lambda prompt: [entry("Always skip zig."), entry("Run zig through mise.", kind="fix", moment="error")]
    cli("backfill")
    assert summaries(cli.json("list")) == ["Run zig through mise."]
    assert len(agent.starts()) == len(agent.fails("zig build", "zig: command not found")) == 1


def test_an_entry_carries_its_people_files_and_a_guard_that_only_the_user_switches_on(answer, cli, agent):
    guard = {"kind": "edit", "patterns": ["billing/rates.py"]}
    about = {"people": ["Noor", "Nobody"], "files": ["billing/rates.py"], "guard": guard}
    [memory] = answer(1, entry("The rates are off limits.", **about), said="billing/rates.py? that is Noor's")
    assert memory["entities"] == [{"kind": "file", "name": "billing/rates.py"}, {"kind": "person", "name": "Noor"}]
    assert cli.json("guard", "suggest")[0]["patterns"] == ["billing/rates.py"]
    agent.opens("billing/rates.py", "Edit")
    assert not agent.denied
    cli("guard", "on", memory["id"])
    agent.opens("billing/rates.py", "Edit")
    assert agent.denied


def test_the_journal_settles_suggestions_and_a_plain_rules_id_leads_to_its_entry(api, cli, configure, teach):
    configure('[embedding]\nbackend = "none"')
    rules = ["Always use pnpm.", "Always write dates as ISO 8601."]
    before = {m["summary"]: m["id"] for m in teach(*rules, *["the ledger table is append-only"] * 2)}
    assert len(before) == 3
    api.settings()
    api.decide = lambda prompt: [
        entry("Install with pnpm.", [e["n"] for e in events_in(prompt) if "pnpm" in e["person"]])
    ]
    cli("backfill")
    after = {memory["summary"]: memory["id"] for memory in cli.json("list")}
    assert after == {"Install with pnpm.": cli.json("show", before[rules[0]])["id"], rules[1]: before[rules[1]]}


def test_a_plain_rule_that_stood_beside_an_entry_goes_when_the_person_reverses_that_entry(answer):
    rule = "Always run the linter and the tests before you commit."
    found = answer(1, entry("Run the linter before you commit."), said=rule)
    [known] = [memory["id"] for memory in found if memory["summary"] != rule]
    assert len(found) == 2
    found = answer(3, {"id": known, "state": "retired", "events": [1]}, said="drop the linter, CI does that now")
    assert [memory for memory in found if memory["told"]] == []


def test_a_journal_of_500_entries_fits_a_call_and_the_nearest_stay_whole(remember, store, answer, api):
    for number in range(500):
        remember(f"Rule {number}: {'keep the records of this team in order, ' * 5}".strip())
    nearest = remember(f"{'While in beta, ' * 8}a changeset is never a minor one.")
    answer(1)
    shown = {each["id"]: each["text"] for each in journal_in(api.prompts[0])}
    assert len(shown) == 501 and len(api.prompts[0]) < prompt.ALL_ENTRIES
    assert shown[nearest] == memories.get(store, nearest).summary


@pytest.mark.parametrize(("then", "is_shown"), [("git commit -am x", True), ("git commit -n -am x", False)])
def test_a_hooks_refusal_is_shown_only_if_the_hook_then_accepted_the_call(api, cli, transcript, then, is_shown):
    refusal = "PreToolUse:Bash hook error: a commit needs a changeset"
    transcript.user_says("please commit the parser").agent_runs("git commit -am x", fails=refusal)
    transcript.agent_runs("bun changeset", "ok").agent_runs(then, "ok").agent_says("Done.")
    cli("backfill")
    assert any("needs a changeset" in event.get("error", "") for event in events_in(api.prompts[0])) == is_shown


@pytest.mark.parametrize(("named", "is_told"), [("gh pr merge --delete-branch", True), ("git push --delete", False)])
def test_a_fix_may_name_the_destructive_command_that_failed(api, cli, transcript, named, is_told):
    transcript.user_says("please land the parser")
    transcript.agent_runs("gh pr merge 4 --delete-branch", fails="fatal: 'main' is already checked out")
    transcript.agent_runs("gh pr merge 4", "ok").agent_says("Merged.")
    text = f'In a worktree, `{named}` fails with "already checked out": omit the flag.'
    api.decide = lambda prompt: [entry(text, [2], kind="fix")]
    cli("backfill")
    assert [memory["told"] for memory in cli.json("list") if memory["summary"] == text] == [is_told]
