def test_a_skill_replaces_only_its_own_file_and_needs_a_memory_that_is_told(remember, cli, home):
    first, second = (
        remember(f"When asked to ship, also {step}.", kind="routine", steps=(step,)) for step in ("tag", "sign")
    )
    for _ in range(2):
        cli("skill", first, "--name", "ship")
    assert "is another skill" in cli("skill", second, "--name", "ship", status=1).stderr
    assert "cannot name a skill" in cli("skill", second, "--name", "../ship", status=1).stderr
    cli("vote", second, "down")
    assert "voted it down" in cli("skill", second, status=1).stderr
    assert [path.parent.name for path in home.glob(".claude/skills/*/SKILL.md")] == ["ship"]
