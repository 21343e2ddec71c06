"""`miner search` and `about`."""

from dataclasses import asdict
from os.path import commonprefix

import click

from miner.cli.exchanges import SPEAKERS, print_found
from miner.cli.options import TAKES_TEXT, project_filter_option, text_argument
from miner.cli.output import json_option, print_json, print_table, to_minute, user_store
from miner.config.settings import load_config
from miner.memory import serial
from miner.model import Event, Memory
from miner.recall import exchanges
from miner.recall.about import about as find_about
from miner.recall.search import load_meaning
from miner.recall.search import search as search_memories
from miner.store import events, outdated, projects
from miner.store.connection import Store
from miner.text.normalize import clipped, one_line, printable
from miner.text.terms import stem, words

NOTHING = "Nothing matches. Try other words, or `miner backfill` to read your latest sessions."
LIMIT = click.IntRange(1, 100_000)
# How many results are shown by default.
MEMORIES, EXCHANGES, ONLY_EXCHANGES = 20, 3, 10
EXCERPT = 240


@click.command(context_settings=TAKES_TEXT)
@text_argument()
@click.option("--exchanges", "only_exchanges", is_flag=True, help="Only the past exchanges, also with --json.")
@click.option("-c", "--conversations", is_flag=True, help="List single messages and commands that hold the words.")
@project_filter_option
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
    project_id = projects.resolve_if_given(store, project)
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
@project_filter_option
@click.option("-n", "--limit", type=LIMIT, default=5, show_default=True, help="The most exchanges to show.")
@json_option
def about(name: str, project: str | None, limit: int, as_json: bool) -> None:
    """Show the memories and the latest past exchanges that concern a file, person or tool.

    A file goes by its path or any end of it, and a folder stands for the files in it.
    """
    if not name.strip():
        raise click.UsageError("give the name of a file, person or tool. `miner entities` lists some.")
    store = user_store()
    found = find_about(store, name, projects.resolve_if_given(store, project), limit)
    if as_json:
        memories = [serial.as_json(memory) for memory in found.memories]
        print_json({"name": found.name, "memories": memories, "exchanges": [e.as_json() for e in found.exchanges]})
        return
    nothing = "Nothing is known of that name. `miner entities` lists the names, and `miner search` looks by meaning."
    _print_memories(store, found.memories, "" if found.exchanges else nothing)
    print_found(found.exchanges)


def marked_summary(memory: Memory) -> str:
    """Return the summary, with a mark in front if hooks would not state the memory."""
    if memory.status == "archived":
        return f"(archived) {memory.summary}"
    return memory.summary if memory.confirmed else f"[suggestion] {memory.summary}"


def _print_memories(store: Store, memories: list[Memory], empty: str) -> None:
    rows = []
    for memory in memories:
        warning = outdated.warning(outdated.missing_files(store.conn, memory.id))
        text = f"{marked_summary(memory)} ({warning})" if warning else marked_summary(memory)
        rows.append((memory.id, f"{memory.confidence:.2f}", memory.project or "(global)", text))
    print_table(["ID", "CONF", "PROJECT", "MEMORY"], rows, empty)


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
        (to_minute(hit.event.at), hit.project, SPEAKERS.get(hit.event.kind, hit.event.tool), _excerpt(hit.event, text))
        for hit in hits
    ]
    print_table(["WHEN (UTC)", "PROJECT", "WHO", "TEXT"], rows, NOTHING)


def _excerpt(event: Event, query: str) -> str:
    """The part of the event around the first word that it shares with the query."""
    text = one_line(f"{event.command} {event.text}")
    found = [start for word in words(query) if (start := text.lower().find(commonprefix([word, stem(word)]))) >= 0]
    start = text.rfind(" ", 0, max(min(found, default=0) - EXCERPT // 4, 0)) + 1
    return ("…" if start else "") + clipped(text[start:], EXCERPT)
