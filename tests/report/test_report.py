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
