"""`miner search`. What only a search without the daemon needs is imported late, to keep the other quick."""

from typing import Any

import click

import miner
from miner.cli.exchanges import print_found
from miner.cli.options import TAKES_TEXT, project_filter_option, text_argument
from miner.cli.output import counted, json_option, print_json, print_table, say, user_store
from miner.system import daemon_socket
from miner.text.terms import MAX_QUERY_CHARACTERS

NOTHING = "Nothing matches. Try other words, or `miner backfill` to read your latest sessions."
LIMIT = click.IntRange(1, 100_000)
# How many results are shown by default.
MEMORIES, EXCHANGES, ONLY_EXCHANGES = 20, 5, 10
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
    project_id = None
    if project:
        from miner.store import projects

        project_id = projects.resolve(user_store(), project)
    if conversations:
        from miner.cli.conversations import print_messages

        print_messages(user_store(), text, project_id, limit or MEMORIES, as_json, NOTHING)
        return
    most = (limit or ONLY_EXCHANGES) if only_exchanges else 0 if as_json else min(limit or EXCHANGES, EXCHANGES)
    memories = 0 if only_exchanges else limit or MEMORIES
    found = _answers(text=text[:MAX_QUERY_CHARACTERS], project_id=project_id, memories=memories, most_exchanges=most)
    if as_json:
        print_json(found["memories"] + found["exchanges"])
        return
    shown = [each for each in found["memories"] if each["id"] in found["relevant"] or not found["exchanges"]]
    print_memories(shown, "" if found["exchanges"] else NOTHING)
    print_found(found["exchanges"])
    if loose := len(found["memories"]) - len(shown):
        left_out = counted(loose, "looser match", "looser matches")
        say(f"Left out: {left_out} among the memories. `miner recall TEXT` ranks them all.", err=True, dim=True)


def _answers(**question: Any) -> dict[str, Any]:
    """Ask the daemon first, since loading the embedding model takes longer than the search."""
    answer = daemon_socket.ask({"search": {"version": miner.__version__, "question": question}}, DAEMON_SECONDS)
    if answer and "exchanges" in answer:
        return answer
    from miner.config.settings import load_config
    from miner.recall.answers import answers
    from miner.recall.search import load_meaning

    return answers(user_store(), load_meaning(load_config().embedding), **question)


def marked_summary(memory: dict[str, Any]) -> str:
    """Return the summary in a memory's JSON, with a mark in front if agents are not told the memory."""
    if memory["told"]:
        return str(memory["summary"])
    mark = "[suggestion]" if memory["withheld"] == "suggestion" else f"({memory['withheld']})"
    return f"{mark} {memory['summary']}"


def print_memories(memories: list[dict[str, Any]], empty: str) -> None:
    rows = []
    for memory in memories:
        text = marked_summary(memory) + (f" ({memory['outdated']})" if memory["outdated"] else "")
        rows.append((memory["id"], f"{memory['confidence']:.2f}", memory["project"] or "(global)", text))
    print_table(["ID", "CONF", "PROJECT", "MEMORY"], rows, empty)
