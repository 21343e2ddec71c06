"""`miner recall` and `recalls`."""

import os
from functools import partial

import click

from miner.cli.options import text_argument
from miner.cli.output import json_option, print_json, print_table, say, to_minute, user_store
from miner.cli.search import LIMIT, NOTHING, marked_summary
from miner.config.settings import load_config
from miner.recall.search import Match, load_meaning
from miner.recall.search import search as search_memories
from miner.store import projects
from miner.store.folders import project_of
from miner.store.recalls import latest

limit_option = partial(click.option, "-n", "--limit", type=LIMIT, show_default=True)


@click.command(context_settings={"ignore_unknown_options": True})
@text_argument()
@click.option("--project", help="A name or a folder. Default: the current folder's project, or else all.")
@click.option("--explain", is_flag=True, help="Show each part of each score.")
@limit_option(default=5)
@json_option
def recall(text: str, project: str | None, explain: bool, limit: int, as_json: bool) -> None:
    """Rank the memories for a prompt, and mark those that a hook would hand over."""

    store = user_store()
    project_id = projects.resolve(store, project) if project else project_of(store.conn, os.getcwd())
    matches = search_memories(store, load_meaning(load_config().embedding), text, project_id, project_id is None, limit)
    if as_json:
        print_json([match.as_json() | match.explanation() for match in matches])
    elif explain and matches:
        for match in matches:
            _explain(match)
    else:
        rows = [
            (m.memory.id, f"{m.score:.2f}", "yes" if m.would_recall else "no", marked_summary(m.as_json()))
            for m in matches
        ]
        print_table(["ID", "SCORE", "HOOK", "MEMORY"], rows, NOTHING)


@click.command()
@click.option("--memory", "memory_id", type=click.IntRange(1, 2**62), help="Only this memory's recalls.")
@click.option("--session", help="Only this session's.")
@limit_option(default=50)
@json_option
def recalls(memory_id: int | None, session: str | None, limit: int, as_json: bool) -> None:
    """List what hooks handed to agents, and why, newest first.

    For one that was true but out of place, `miner vote ID down --recall RECALL` keeps it from similar cases.
    """

    found = latest(user_store(), limit, memory_id, session)
    if as_json:
        print_json([each.as_json() for each in found])
        return
    rows = [
        (
            r.id,
            to_minute(r.at),
            r.why,
            "-" if r.match is None else f"{r.match:.0%}",
            r.formed[:10],
            r.memory_id,
            r.summary,
        )
        for r in found
    ]
    headers = ["RECALL", "WHEN (UTC)", "WHY", "MATCH", "FORMED", "ID", "MEMORY"]
    print_table(headers, rows, "Nothing has been recalled yet. `miner hooks status` shows whether it can be.")


def _explain(match: Match) -> None:
    cosine = "" if match.similarity is None else f" (cosine {match.similarity:.2f})"
    say(f"[m:{match.memory.id}] {marked_summary(match.as_json())}", bold=True)
    say(f"  query    {match.query}: text weighs {match.text_weight:.1f}, vectors {1 - match.text_weight:.1f}")
    say(f"  ranks    text {match.text_rank or 'none'}, vector {match.vector_rank or 'none'}{cosine}")
    say(f"  score    {match.score:.2f} = " + " x ".join(f"{name} {part:.2f}" for name, part in match.parts.items()))
    say(f"  hook     {'would recall it' if match.would_recall else 'would not recall it'}\n")
