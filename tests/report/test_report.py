from miner.system import clock
from tests.recalling import Agent, by_text


def test_a_lesson_is_counted_before_and_since_its_first_recall(new_transcript, ingest, remember, cli, monkeypatch):
    for day in range(1, 16):
        new_transcript(day=day, name=f"day-{day}").user_says("I said bun!" if day in (1, 2, 4, 12) else "go on")
    new_transcript(cwd="/home/me/blog", day=3).user_says("unrelated")
    ingest()
    rule = remember("Use bun, never npm.", cites=["I said bun"], sessions=4)
    [lesson] = cli.json("report")["lessons"]
    assert (lesson["sessions"], lesson["since"], lesson["too_few"]) == (4, None, True)
    assert f"{rule}\t4\t4\tUse bun" in cli("report").stdout
    monkeypatch.setattr(clock, "now", lambda: "2026-03-06T08:00:00.000Z")
    Agent(by_text, session_id="day-12").starts()
    report = cli.json("report")
    [lesson] = report["lessons"]
    assert lesson["before"] == {"occurrences": 3, "sessions": 5, "per_session": 0.6}
    assert lesson["since"] == {"occurrences": 1, "sessions": 10, "per_session": 0.1}
    assert (lesson["too_few"], lesson["after_recall_in_same_session"], report["still_broken"]) == (False, 1, [lesson])
    assert f"`miner guard on {rule}` forbids `npm`." in cli("report").stdout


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
