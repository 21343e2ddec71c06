"""Fixtures for mining: a person who says things on successive days."""

import itertools

import pytest


@pytest.fixture
def teach(new_transcript, cli):
    """Says each prompt in a session of its own, a day after the last, and returns the current memories."""
    days = itertools.count(1)

    def say(*prompts, project="shop", day=None):
        for prompt in prompts:
            session = new_transcript(cwd=f"/home/me/{project}", day=day or next(days)).user_says("Build the next page")
            session.agent_edits(f"/home/me/{project}/page.py").agent_says("Done.").user_says(prompt)
        cli("backfill")
        return cli.json("list")

    return say


@pytest.fixture
def stumble(new_transcript, cli):
    """A command fails and `steps` follow, on each of three days. Returns the current memories."""

    def fail(command, error, *steps):
        for day in (1, 2, 3):
            session = new_transcript(day=day).user_says("Build the next page").agent_runs(command, fails=error)
            for step in steps:
                session.agent_runs(step, output="ok")
        cli("backfill")
        return cli.json("list")

    return fail


def summaries(memories):
    return sorted(memory["summary"] for memory in memories)
