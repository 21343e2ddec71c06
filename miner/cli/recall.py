"""`miner search`, `recall` and `recalls`."""

import os
from dataclasses import asdict
from functools import partial

import click

from miner.cli.output import json_option, print_json, print_table, say, user_store
from miner.config.settings import load_config
from miner.model import Event
from miner.recall.search import Match, load_meaning
from miner.recall.search import search as search_memories
from miner.store import events, projects
from miner.store.connection import Store
from miner.store.folders import project_of
from miner.store.recalls import latest
from miner.text.normalize import clipped, one_line, printable
from miner.text.terms import stem, words

NOTHING = "Nothing matches."
SPEAKERS = {"prompt": "you", "reply": "agent"}
EXCERPT = 240
limit_option = partial(click.option, "-n", "--limit", type=click.IntRange(1, 100_000), show_default=True)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("text")
@click.option("-c", "--conversations", is_flag=True, help="Search the stored conversations, not the memories.")
@click.option("--project", help="Only this project (a name or a folder) and the global memories.")
@limit_option(default=20)
@json_option
def search(text: str, conversations: bool, project: str | None, limit: int, as_json: bool) -> None:
    """Find memories by wording and by meaning, best first.

    Put a "phrase in double quotes" to ask for those very words.
    """

    store = user_store()
    project_id = projects.resolve(store, project) if project else None
    if conversations:
        _search_conversations(store, text, project_id, limit, as_json)
    elif as_json:
        print_json([match.as_json() for match in _matches(store, text, project_id, limit)])
    else:
        _print_matches(_matches(store, text, project_id, limit))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("text")
@click.option("--project", help="A name or a folder. Default: the current folder's project, or else all.")
@click.option("--explain", is_flag=True, help="Show each part of each score.")
@limit_option(default=5)
@json_option
def recall(text: str, project: str | None, explain: bool, limit: int, as_json: bool) -> None:
    """Rank the memories for a prompt, and mark those that a hook would hand over."""

    store = user_store()
    project_id = projects.resolve(store, project) if project else project_of(store.conn, os.getcwd())
    matches = _matches(store, text, project_id, limit)
    if as_json:
        print_json([match.as_json() | match.explanation() for match in matches])
    elif explain and matches:
        for match in matches:
            _explain(match)
    else:
        rows = [(m.memory.id, f"{m.score:.2f}", "yes" if m.would_recall else "no", _text(m)) for m in matches]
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
            _minute(r.at),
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


def _matches(store: Store, text: str, project_id: int | None, limit: int) -> list[Match]:

    return search_memories(store, load_meaning(load_config().embedding), text, project_id, project_id is None, limit)


def _print_matches(matches: list[Match]) -> None:
    rows = [(m.memory.id, f"{m.memory.confidence:.2f}", m.memory.project or "(global)", _text(m)) for m in matches]
    print_table(["ID", "CONF", "PROJECT", "MEMORY"], rows, NOTHING)


def _text(match: Match) -> str:
    memory = match.memory
    state = "(archived) " if memory.status == "archived" else "" if memory.confirmed else "(unconfirmed) "
    return state + memory.summary


def _explain(match: Match) -> None:
    cosine = "" if match.similarity is None else f" (cosine {match.similarity:.2f})"
    say(f"[m:{match.memory.id}] {_text(match)}", bold=True)
    say(f"  query    {match.query}: text weighs {match.text_weight:.1f}, vectors {1 - match.text_weight:.1f}")
    say(f"  ranks    text {match.text_rank or 'none'}, vector {match.vector_rank or 'none'}{cosine}")
    say(f"  score    {match.score:.2f} = " + " x ".join(f"{name} {part:.2f}" for name, part in match.parts.items()))
    say(f"  hook     {'would recall it' if match.would_recall else 'would not recall it'}\n")


def _search_conversations(store: Store, text: str, project_id: int | None, limit: int, as_json: bool) -> None:

    hits = events.search(store, printable(text), project_id, limit)
    if as_json:
        print_json(
            [
                {"project": hit.project, "session_id": hit.session, "path": hit.path, "line": hit.line}
                | asdict(hit.event)
                for hit in hits
            ]
        )
        return
    rows = [
        (_minute(hit.event.at), hit.project, SPEAKERS.get(hit.event.kind, hit.event.tool), _excerpt(hit.event, text))
        for hit in hits
    ]
    print_table(["WHEN (UTC)", "PROJECT", "WHO", "TEXT"], rows, NOTHING)


def _excerpt(event: Event, query: str) -> str:
    """The part of the event around the first word that it shares with the query."""
    text = one_line(f"{event.command} {event.text}")
    found = [start for word in words(query) if (start := text.lower().find(stem(word))) >= 0]
    start = text.rfind(" ", 0, max(min(found, default=0) - EXCERPT // 4, 0)) + 1
    return ("…" if start else "") + clipped(text[start:], EXCERPT)


def _minute(moment: str) -> str:
    return moment[:16].replace("T", " ")
