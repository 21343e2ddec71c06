import os
import subprocess

import pytest

from miner.system import clock
from tests.recalling import Agent, by_text


@pytest.fixture
def days(new_transcript, ingest, remember, monkeypatch):
    """One session a day. The lesson is said on some days, and the hook tells it on others."""

    def work(summary, last, said, told):
        for day in range(1, last + 1):
            new_transcript(day=day, name=f"day-{day}").user_says("I said so!" if day in said else "go on")
        ingest()
        rule = remember(summary, cites=["I said so"], sessions=len(said))
        for day in told:
            with monkeypatch.context() as patch:
                patch.setattr(clock, "now", lambda day=day: f"2026-03-{day:02}T08:00:00.000Z")
                Agent(by_text, session_id=f"day-{day}").starts()
        return rule

    return work


def test_it_leads_with_what_was_said_again_in_a_session_that_had_been_told(days, cli):
    rule = days("Use bun, never npm.", 15, said=(1, 2, 4, 12, 14), told=(6, 12))
    report = cli.json("report")
    [lesson] = report["still_broken"]
    assert lesson["before"] == {"occurrences": 3, "sessions": 5, "per_session": 0.6}
    assert lesson["since"] == {"occurrences": 1, "sessions": 2, "per_session": 0.5}
    assert (lesson["untold"]["occurrences"], lesson["untold"]["sessions"], report["told_sessions"]) == (1, 8, 2)
    lead, rest = cli("report").stdout.split("What you keep repeating")
    assert f"`miner guard on {rule}` forbids `npm`." in lead and "1 time in 2 sessions" in lead
    assert f"{rule}\t5\t5\tUse bun" in rest and "3/5\t1/2\ttoo few to tell" in rest


def test_a_rule_is_to_be_reworded_if_no_guard_fits_and_then_left_alone(days, cli):
    rule = days("Keep replies short.", 3, said=(1, 3), told=(3,))
    assert cli.json("report")["still_broken"][0]["next_step"]["command"] == f"miner edit {rule}"
    cli("edit", rule, "Reply in three sentences at most.")
    assert cli.json("report")["still_broken"][0]["next_step"]["action"] == "wait"


def test_a_repeat_in_a_session_that_was_not_told_is_no_relapse_and_calls_for_a_pin(days, cli):
    rule = days("Keep replies short.", 3, said=(1, 3), told=(2,))
    assert cli.json("report")["still_broken"] == []
    assert all(text in cli("report").stdout for text in (f"`miner pin {rule}`", "in 1 session: too few to tell"))


def test_a_prompt_is_no_relapse_of_the_recall_that_it_set_off(transcript, ingest, remember, cli, monkeypatch):
    transcript.user_says(said := "sign the release tags with gpg")
    ingest()
    rule = remember("Sign release tags with gpg.", cites=[said])
    monkeypatch.setattr(clock, "now", lambda: "2026-03-01T09:00:09.000Z")
    assert Agent(by_text, session_id=transcript.name).hears(said) == [rule]
    assert cli.json("report")["still_broken"] == []


@pytest.mark.parametrize(
    ("said", "verdict"),
    [((1,), "too few to tell"), ((1, 3), "too few to tell"), ((1, 2, 3, 5, 6), "less often")]
    + [((1, 3, 6, 9, 13, 17), "no clear change")],
)
def test_a_fall_is_named_only_if_chance_does_not_explain_it(days, cli, said, verdict):
    days("Keep replies short.", 18, said=said, told=range(7, 19))
    assert cli.json("report")["lessons"][0]["verdict"] == verdict


def test_a_session_that_the_model_has_not_read_does_not_count_as_a_quiet_one(days, cli, configure):
    days("Keep replies short.", 18, said=(1, 2, 3, 5, 6), told=range(7, 19))
    configure('[scribe]\nbackend = "claude"')
    [lesson] = cli.json("report")["lessons"]
    assert (lesson["since"]["sessions"], lesson["too_few"]) == (0, True)


def test_it_names_the_lines_that_were_broken_or_contradicted_after_they_were_written(home, new_transcript, cli):
    (shop := home / "shop").mkdir()
    lines = ["Every migration needs a down step.", "Use yarn to install packages.", "Never commit to main."]
    (shop / "CLAUDE.md").write_text("".join(f"- {line}\n" for line in lines))
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@b.c commit -qm Start"
    subprocess.run(git, shell=True, cwd=shop, check=True, env=os.environ | {"GIT_AUTHOR_DATE": "2026-03-02T00:00:00Z"})
    said = ["no, never commit to main", "no, you forgot the down step in the migration"]
    for day, words in enumerate([*said, "From now on, always use pnpm to install packages."], 1):
        session = new_transcript(cwd=shop, day=day).user_says("Build the page").agent_edits(f"{shop}/a.py")
        session.agent_says("Done.").user_says(words).agent_says("You're right, sorry.")
    cli("backfill")
    found = {(each["kind"], each["line"], each["occurrences"]) for each in cli.json("report")["instruction_lines"]}
    assert found == {("broken", lines[0], 1), ("contradicted", lines[1], 1)}
    assert f"shop, CLAUDE.md: {lines[1]}" in cli("report").stdout


def test_corrections_are_counted_by_the_week_that_starts_on_monday(store, new_transcript, ingest, cli):
    new_transcript(day=1).user_says("wrong").user_says("fine")
    monday = new_transcript(day=2).user_says("wrong")
    for number in range(39):
        monday.user_says(f"step {number}")
    ingest()
    store.execute("INSERT INTO triggers SELECT id, 'correction', 1, '' FROM events WHERE text = 'wrong'")
    weeks = [(week["week"], week["per_100_prompts"], week["too_few"]) for week in cli.json("report")["weeks"]]
    assert weeks == [("2026-02-23", 50.0, True), ("2026-03-02", 2.5, False)]
    assert "50.0\ttoo few to tell" in cli("report").stdout


def test_a_failure_costs_the_time_until_the_next_attempt(transcript, ingest, remember, cli):
    transcript.agent_runs("bun test", fails="Cannot find module './a'").agent_says("Hm.").agent_runs("bun i", "ok")
    transcript.agent_runs("bun test", fails="Cannot find module './b'").user_says("stop")
    transcript.agent_runs("ls -Z", fails="ls: invalid option").agent_runs("ls", "ok")
    ingest()
    fix = remember("Run `bun install` first.", error="Cannot find module './c'")
    costs = [(each["seconds"], each["occurrences"], each["memory_id"]) for each in cli.json("report")["failures"]]
    assert costs == [(40, 2, fix), (20, 1, None)]


def test_an_empty_store_says_what_to_do(cli):
    assert "Run `miner backfill` first" in cli("report").stdout


def test_a_repeated_suggestion_is_counted_and_marked(new_transcript, ingest, remember, cli):
    for day in (1, 2):
        new_transcript(day=day, name=f"day-{day}").user_says("I said bun!")
    ingest()
    idea = remember("Use bun.", cites=["I said bun"], sessions=2, confirmed=False)
    assert f"{idea}\t2\t2\t[suggestion] Use bun." in cli("report").stdout


def test_a_failure_names_its_command_and_the_real_error(transcript, ingest, cli):
    output = "• turbo 2.8.9\n✓ reports an error\nError: token has expired\nERROR run failed: command exited (1)"
    transcript.agent_runs("cd web && turbo run deploy 2>&1 | tail", fails=output)
    ingest()
    assert "`turbo run deploy`: token has expired" in cli("report").stdout


def test_the_edit_and_test_loop_is_left_out_but_a_check_that_cannot_start_is_not(transcript, ingest, cli):
    transcript.agent_runs("pnpm typecheck", fails="a.ts(3,1): error TS2339: Property 'x' does not exist")
    transcript.agent_runs("cargo test", fails="error: left and right differ")
    transcript.agent_runs("python plot.py", fails="KeyError: 'day'").agent_edits("/home/me/shop/plot.py")
    transcript.agent_runs("turbo run dev", fails="• turbo 2.8.9")
    transcript.agent_runs("pytest", fails="zsh: command not found: pytest")
    ingest()
    assert [each["error"] for each in cli.json("report")["failures"]] == ["command not found: pytest"]
