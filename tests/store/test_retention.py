from datetime import UTC, datetime

from tests.stores import RULE, files_holding, prompts


def test_retention_expires_old_conversations_and_spares_what_memories_rest_on(
    cli, configure, home, store, new_transcript
):
    for day in (1, 2, 3):
        old = (
            new_transcript(day=day)
            .user_says(f"Fix line {day} of the zeppelin page.")
            .agent_says("Painted.")
            .user_says(RULE)
        )
        old.agent_runs("pytest", fails="zsh: command not found: pytest").agent_runs("uv run pytest", output="ok")
    recent = new_transcript()
    recent.time = datetime.now(UTC)
    recent.user_says("Add a footer.")
    cli("backfill")
    memories = cli.json("list")
    assert {memory["trigger"] for memory in memories} > {"recovery"}
    assert "Fix line 1 of the zeppelin page." in prompts(store)

    configure("[retention]\ndays = 30")
    cli("backfill")
    cli("remine")
    assert prompts(store) == [RULE] * 3 + ["Add a footer."]
    assert [(m["id"], m["summary"]) for m in cli.json("list")] == [(m["id"], m["summary"]) for m in memories]
    store.close()
    assert files_holding(home / "miner", "zeppelin") == []
