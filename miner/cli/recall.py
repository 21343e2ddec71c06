"""`miner search`, `about`, `recall` and `recalls`."""

import os
from dataclasses import asdict
from functools import partial

import click

from miner.cli.exchanges import print_found
from miner.cli.options import text_argument
from miner.cli.output import json_option, print_json, print_table, say, user_store
from miner.config.settings import load_config
from miner.memory import serial
from miner.model import Event, Memory
from miner.recall import exchanges
from miner.recall.about import about as find_about
from miner.recall.search import Match, load_meaning
from miner.recall.search import search as search_memories
from miner.store import events, outdated, projects
from miner.store.connection import Store
from miner.store.folders import project_of
from miner.store.recalls import latest
from miner.text.normalize import clipped, one_line, printable
from miner.text.terms import stem, words

NOTHING = "Nothing matches. Try other words, or `miner backfill` to read your latest sessions."
MEMORIES, EXCHANGES, ONLY_EXCHANGES = 20, 3, 10
LIMIT = click.IntRange(1, 100_000)
SPEAKERS = {"prompt": "you", "reply": "agent"}
EXCERPT = 240
limit_option = partial(click.option, "-n", "--limit", type=LIMIT, show_default=True)


@click.command(context_settings={"ignore_unknown_options": True})
@text_argument()
@click.option("--exchanges", "only_exchanges", is_flag=True, help="Only the past exchanges, also with --json.")
@click.option("-c", "--conversations", is_flag=True, help="List single messages and commands that hold the words.")
@click.option("--project", help="Only this project (a name or a folder) and the global memories.")
@click.option("-n", "--limit", type=LIMIT, help=f"Default: {MEMORIES}, or with --exchanges, {ONLY_EXCHANGES}.")
@json_option
def search(
    text: str, only_exchanges: bool, conversations: bool, project: str | None, limit: int | None, as_json: bool
) -> None:
    """Find memories and past exchanges by wording and by meaning, best first.

    Put a "phrase in double quotes" to ask for those very words. --json prints the memories alone.
    """
    if only_exchanges and conversations:
        raise click.UsageError("give either --exchanges or --conversations.")
    store = user_store()
    project_id = projects.resolve(store, project) if project else None
    if conversations:
        _search_conversations(store, text, project_id, limit or MEMORIES, as_json)
        return
    meaning = load_meaning(load_config().embedding)
    matches, found = [], []
    if not only_exchanges:
        matches = search_memories(store, meaning, text, project_id, project_id is None, limit or MEMORIES)
    if only_exchanges or not as_json:
        most = (limit or ONLY_EXCHANGES) if only_exchanges else min(limit or EXCHANGES, EXCHANGES)
        found = exchanges.search(store, meaning.embedder if meaning else None, text, project_id, most)
    if as_json:
        print_json([match.as_json() for match in matches] + [each.as_json() for each in found])
    else:
        _print_memories(store, [match.memory for match in matches], "" if found else NOTHING)
        print_found(found)


@click.command()
@text_argument("name")
@click.option("--project", help="Only this project (a name or a folder) and the global memories.")
@click.option("-n", "--limit", type=LIMIT, default=5, show_default=True, help="The most exchanges to show.")
@json_option
def about(name: str, project: str | None, limit: int, as_json: bool) -> None:
    """Show the memories and the latest past exchanges that concern a file, person or tool.

    A file goes by its path or any end of it, and a folder stands for the files in it.
    """
    if not name.strip():
        raise click.UsageError("give the name of a file, person or tool. `miner entities` lists some.")
    store = user_store()
    found = find_about(store, name, projects.resolve(store, project) if project else None, limit)
    if as_json:
        memories = [serial.as_json(memory) for memory in found.memories]
        print_json({"name": found.name, "memories": memories, "exchanges": [e.as_json() for e in found.exchanges]})
        return
    nothing = "Nothing is known of that name. `miner entities` lists the names, and `miner search` looks by meaning."
    _print_memories(store, found.memories, "" if found.exchanges else nothing)
    print_found(found.exchanges)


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
        rows = [(m.memory.id, f"{m.score:.2f}", "yes" if m.would_recall else "no", _text(m.memory)) for m in matches]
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


def _print_memories(store: Store, memories: list[Memory], empty: str) -> None:
    rows = []
    for memory in memories:
        warning = outdated.warning(outdated.missing_files(store.conn, memory.id))
        text = f"{_text(memory)} ({warning})" if warning else _text(memory)
        rows.append((memory.id, f"{memory.confidence:.2f}", memory.project or "(global)", text))
    print_table(["ID", "CONF", "PROJECT", "MEMORY"], rows, empty)


def _text(memory: Memory) -> str:
    state = "(archived) " if memory.status == "archived" else "" if memory.confirmed else "(unconfirmed) "
    return state + memory.summary


def _explain(match: Match) -> None:
    cosine = "" if match.similarity is None else f" (cosine {match.similarity:.2f})"
    say(f"[m:{match.memory.id}] {_text(match.memory)}", bold=True)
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
