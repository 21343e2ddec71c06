"""`miner review`."""

import sys
from contextlib import suppress
from typing import Any

import click
from rich.columns import Columns
from rich.console import Console
from rich.table import Table
from rich.text import Text

from miner.cli.brief import show_brief
from miner.cli.guard import guard_warnings
from miner.cli.options import project_option
from miner.cli.output import counted, json_option, print_json, say, user_store
from miner.guards import switch
from miner.memory import record
from miner.memory.review import LABELS, Choice, Item, decide, item_as_json, queue
from miner.store import projects
from miner.store.connection import Store
from miner.system.errors import MinerError
from miner.text.normalize import clipped, one_line, printable

KEYS: dict[Choice, str] = {
    "keep": "k",
    "edit": "e",
    "drop": "d",
    "global": "g",
    "newer": "n",
    "older": "o",
    "both": "b",
    "accept": "a",
    "reject": "k",
}
DONE: dict[Choice, str] = {
    "keep": "Kept.",
    "edit": "Kept in your words.",
    "drop": "Dropped, as with `miner forget`.",
    "global": "Kept for every project.",
    "newer": "The newer one holds.",
    "older": "The older one holds.",
    "both": "Both stay.",
    "accept": "Changed.",
    "reject": "It stays as it is.",
}
TITLES = {
    "suggestion": "Suggestion",
    "conflict": "Conflict",
    "shared": "Said in several projects",
    "outdated": "Possibly outdated",
    "change": "Proposed change",
}
GUARD_KEY = "p"
LONGEST_SAID, LONGEST_REPLY = 420, 220
WIDEST = 100
# After this many items of one project, the rest of it waits until the user asks for more.
BATCH = 10
FEW = 5
SHORT_FIELDS = (
    "item",
    "id",
    "summary",
    "steps",
    "project",
    "reason",
    "proposal",
    "outdated",
    "also_in",
    "is_quotation",
)


@click.command()
@project_option
@click.option("--few", is_flag=True, help=f"Print the next {FEW} items as short JSON, for an agent to show.")
@click.option("--offset", type=click.IntRange(0), default=0, help="With --few, pass over so many items.")
@click.option("--item", help="Settle this item, such as suggestion-7, with --choice.")
@click.option("--choice", type=click.Choice(list(LABELS)), help="One of the item's choices.")
@click.option("--text", default="", help="The new wording, for --choice edit.")
@json_option
def review(
    project: str | None, few: bool, offset: int, item: str | None, choice: Choice | None, text: str, as_json: bool
) -> None:
    """Go through the suggestions and conflicts, one key each, most valuable first.

    It offers the best ten of a project, and then asks whether to go on. No agent is told a suggestion until you
    keep it. --json prints all that waits, and changes nothing.
    """
    if bool(item) != bool(choice) or bool(text) != (choice == "edit") or (offset and not few):
        raise click.UsageError("--item goes with --choice, --text with --choice edit, and --offset with --few.")
    store = user_store()
    project_id = projects.resolve(store, project) if project else None
    if item and choice:
        act_id = decide(store, item, choice, text, project_id)
        if as_json:
            print_json({"act": act_id})
        else:
            say(f"{DONE[choice]} `miner undo --act {act_id}` takes that back.")
    elif few:
        waiting = queue(store, project_id)
        items = [_in_short(_with_guard(store, each)) for each in waiting[offset:][:FEW]]
        print_json({"waiting": len(waiting), "more": max(len(waiting) - offset - FEW, 0), "items": items})
    elif as_json:
        print_json([_with_guard(store, each) for each in queue(store, project_id)])
    else:
        run_review(store, project_id)
        show_brief(store, project_id)


def _in_short(item: dict[str, Any]) -> dict[str, Any]:
    """What a decision needs, and no more: Claude Code shows its model only the start of a long output."""
    older, offer = item["older"], item["guard"]
    short = {name: item[name] for name in SHORT_FIELDS} | {
        "said": clipped(one_line(item["said"]), LONGEST_SAID),
        "reply": clipped(one_line(item["reply"]), LONGEST_REPLY),
        "older": older and {name: older[name] for name in ("id", "summary", "project")},
        "guard": offer and f"It {offer['check']}. {offer['history']}",
        "choices": {each["choice"]: each["label"] for each in item["choices"]},
    }
    return {name: value for name, value in short.items() if value}


def run_review(store: Store, project_id: int | None = None) -> None:
    """Ask about one item after another, until none is left or the user quits."""
    # Each answered item's key, with the act that settled it or, if it was skipped, None.
    answered: list[tuple[str, int | None]] = []
    returning, batch = "", list[str]()
    while True:
        waiting = queue(store, project_id)
        skipped = {key for key, act_id in answered if act_id is None}
        items = sorted((item for item in waiting if item.key not in skipped), key=lambda item: item.key != returning)
        if not items and not answered:
            break
        if items and not any(item.key in (*batch, returning) for item in items):
            best = [item for item in items if item.memory.project == items[0].memory.project][:BATCH]
            if batch and not _goes_on(len(items), best):
                break
            batch = [item.key for item in best]
        offered = [item for item in items if item.key in (*batch, returning)]
        item = offered[0] if offered else None
        number = max(len(batch) - len(offered), 0) + 1
        key = _ask(store, item, number, number + len(offered) - 1, can_undo=bool(answered))
        try:
            if key == "u":
                returning, act_id = answered.pop()
                if act_id:
                    record.undo(store, act_id)
                say("Undone.", fg="yellow")
            elif item is None or key == "q":
                break
            elif key == "s":
                answered.append((item.key, None))
            elif act_id := _carry_out(store, item, key, project_id):
                answered.append((item.key, act_id))
        except MinerError as error:
            say(f"Error: {error}", fg="red")
    if decided := sum(act_id is not None for _, act_id in answered):
        say(f"\nYou made {counted(decided, 'decision')}. `miner acts` lists them, and `miner undo` takes one back.")
    say(
        f"{len(waiting):,} left: `miner review` goes on."
        if waiting
        else "Nothing waits for review. `miner list` shows the memories."
    )


def _with_guard(store: Store, item: Item) -> dict[str, Any]:
    offer = switch.offer_as_json(store, item.memory) if "keep" in item.choices else None
    return item_as_json(store, item) | {"guard": offer}


def _goes_on(left: int, best: list[Item]) -> bool:
    project = best[0].memory.project or "every project"
    say(f"\n{left:,} more wait. Go on with the best {len(best)} for {project}? [y/N]")
    return _read_key() == "y"


def _carry_out(store: Store, item: Item, key: str, project_id: int | None) -> int | None:
    """Returns the act's id, or None if the user left the edit."""
    if key == GUARD_KEY:
        with record.together(store):
            act_id = decide(store, item.key, "keep", "", project_id)
            guard = switch.switch_on(store, item.memory.id)
        say(f"Kept, and guard {guard.memory_id} is on.", fg="green")
        for warning in guard_warnings(store, guard):
            say(warning, fg="yellow")
        return act_id
    choice = next(choice for choice in item.choices if KEYS[choice] == key)
    text = _read_line(item.memory.summary) if choice == "edit" else ""
    if choice == "edit" and not text.strip():
        return None
    act_id = decide(store, item.key, choice, text, project_id)
    say(DONE[choice], fg="green")
    return act_id


def _ask(store: Store, item: Item | None, number: int, total: int, can_undo: bool) -> str:
    """Show the item and its keys, and return the key that was pressed."""
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = min(console.width, WIDEST)
    console.print()
    options = {}
    if item:
        console.rule(Text(f"{TITLES[item.kind]}, {number} of {total}", style="bold"), align="left", style="dim")
        console.print(_card(shown := _with_guard(store, item)), "")
        options = {KEYS[choice]: LABELS[choice] for choice in item.choices}
        options |= ({GUARD_KEY: "keep and switch the guard on"} if shown["guard"] else {}) | {"s": "skip"}
    else:
        console.print("That was the last one.")
    if can_undo:
        options["u"] = "undo"
    options["q"] = "quit"
    menu = (Text.assemble((f"[{key}]", "bold cyan"), f" {label}") for key, label in options.items())
    console.print(Columns(menu, padding=(0, 2)))
    while (key := _read_key()) not in options:
        if not item and key.isspace():
            return "q"
    return key


def _card(item: dict[str, Any]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")

    def row(name: str, text: str, style: str = "") -> None:
        if text:
            table.add_row(name, Text(one_line(printable(text)), style=style))

    shown = [("Newer", item), ("Older", item["older"])] if item["older"] else [("Memory", item)]
    for name, memory in shown:
        facts = [f"m:{memory['id']}", memory["project"] or "every project", f"last seen {memory['last_seen'][:10]}"]
        if memory["sessions"] > 1:
            facts.append(counted(memory["sessions"], "session"))
        facts += [mark for mark in ("pinned", "guarded") if memory[mark]]
        row(name, memory["summary"], "bold")
        row("", ", ".join(facts), "dim")
        row("Steps", "; ".join(memory["steps"]))
        row("Warning", memory["outdated"], "yellow")
        row("Failure" if memory["trigger"] == "recovery" else "You said", clipped(memory["said"], LONGEST_SAID))
        row("Agent", clipped(memory["reply"], LONGEST_REPLY))
        table.add_row()
    row("Proposed", item["proposal"], "bold")
    if offer := item["guard"]:
        row("Guard", f"It {offer['check']}. {offer['history']}", "cyan")
        for call in offer["examples"][:2]:
            row("", clipped(f"{call['timestamp'][:10]} {call['call']}", LONGEST_REPLY), "dim")
    row("Also in", ", ".join(item["also_in"]), "yellow")
    row("Why" if item["older"] else "Held back", item["reason"], "yellow")
    return table


def _read_key() -> str:
    """One key, without Enter. Ctrl-C and the end of the input count as "q"."""
    try:
        return (click.getchar() if sys.stdin.isatty() else sys.stdin.read(1)).lower() or "q"
    except (KeyboardInterrupt, EOFError):
        return "q"


def _read_line(draft: str) -> str:
    """Let the user edit `draft` in place. Ctrl-C gives ""."""
    with suppress(ImportError):  # some builds of Python lack it, and then the line starts empty
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(draft))
    say("Enter saves, and Ctrl-C cancels.", dim=True)
    try:
        return input("> ")
    except (KeyboardInterrupt, EOFError):
        return ""
