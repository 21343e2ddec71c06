"""`miner search` and `about`."""

from dataclasses import asdict
from os.path import commonprefix
from typing import Any

import click

import miner
from miner.cli.exchanges import SPEAKERS, print_found
from miner.cli.options import TAKES_TEXT, project_filter_option, text_argument
from miner.cli.output import counted, json_option, print_json, print_table, say, to_minute, user_store
from miner.config.settings import load_config
from miner.memory import serial
from miner.model import Event
from miner.store import events, outdated, projects
from miner.store.connection import Store
from miner.system import daemon_socket
from miner.text.normalize import clipped, one_line, printable
from miner.text.terms import MAX_QUERY_CHARACTERS, stem, words

NOTHING = "Nothing matches. Try other words, or `miner backfill` to read your latest sessions."
LIMIT = click.IntRange(1, 100_000)
# How many results are shown by default.
MEMORIES, EXCHANGES, ONLY_EXCHANGES = 20, 5, 10
EXCERPT = 240
DAEMON_SECONDS = 10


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
    most = (limit or ONLY_EXCHANGES) if only_exchanges else 0 if as_json else min(limit or EXCHANGES, EXCHANGES)
    memories = 0 if only_exchanges else limit or MEMORIES
    found = _answers(
        store, text=text[:MAX_QUERY_CHARACTERS], project_id=project_id, memories=memories, most_exchanges=most
    )
    if as_json:
        print_json(found["memories"] + found["exchanges"])
        return
    shown = [each for each in found["memories"] if each["id"] in found["relevant"] or not found["exchanges"]]
    _print_memories(shown, "" if found["exchanges"] else NOTHING)
    print_found(found["exchanges"])
    if loose := len(found["memories"]) - len(shown):
        left_out = counted(loose, "looser match", "looser matches")
        say(f"Left out: {left_out} among the memories. `miner recall TEXT` ranks them all.", err=True, dim=True)


def _answers(store: Store, **question: Any) -> dict[str, Any]:
    """Ask the daemon first, since loading the embedding model takes longer than the search."""
    settings = load_config().embedding
    answer = daemon_socket.ask({"search": {"version": miner.__version__, "question": question}}, DAEMON_SECONDS)
    if answer and "exchanges" in answer:
        return answer
    from miner.recall.answers import answers
    from miner.recall.search import load_meaning

    return answers(store, load_meaning(settings), **question)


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
    from miner.recall.about import about as find_about  # a search that the daemon answers need not load it

    found = find_about(store, name, projects.resolve_if_given(store, project), limit)
    memories = [
        serial.as_json(memory) | {"outdated": outdated.warning(outdated.missing_files(store.conn, memory.id))}
        for memory in found.memories
    ]
    exchanges = [each.as_json() for each in found.exchanges]
    if as_json:
        print_json({"name": found.name, "memories": memories, "exchanges": exchanges})
        return
    nothing = "Nothing is known of that name. `miner entities` lists the names, and `miner search` looks by meaning."
    _print_memories(memories, "" if exchanges else nothing)
    print_found(exchanges)


def marked_summary(memory: dict[str, Any]) -> str:
    """Return the summary in a memory's JSON, with a mark in front if agents are not told the memory."""
    if memory["told"]:
        return str(memory["summary"])
    mark = "[suggestion]" if memory["withheld"] == "suggestion" else f"({memory['withheld']})"
    return f"{mark} {memory['summary']}"


def _print_memories(memories: list[dict[str, Any]], empty: str) -> None:
    rows = []
    for memory in memories:
        text = marked_summary(memory) + (f" ({memory['outdated']})" if memory["outdated"] else "")
        rows.append((memory["id"], f"{memory['confidence']:.2f}", memory["project"] or "(global)", text))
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
