"""`miner guard`."""

from dataclasses import asdict

import click

from miner.cli.options import MEMORY_ID, memory_argument, project_filter_option
from miner.cli.output import counted, json_option, print_json, print_table, say, user_store
from miner.clients import accounts
from miner.guards import switch
from miner.guards.check import Guard
from miner.memory import actions
from miner.store import guards, memories, projects
from miner.system.errors import MinerError
from miner.text.normalize import clipped, one_line

EXAMPLES = 3


@click.group()
def guard() -> None:
    """Deny the tool calls that would break a rule.

    A guard checks only the text of a call, so it is not a sandbox. It has the id of its memory.
    """


@guard.command()
@project_filter_option
@json_option
def suggest(project: str | None, as_json: bool) -> None:
    """Propose guards, and show what each would have stopped. Switches nothing on."""

    store = user_store()
    found = switch.suggest(store, projects.resolve_if_given(store, project))
    if as_json:
        print_json(
            [
                {"id": memory.id, "summary": memory.summary, "project": memory.project}
                | check.as_json()
                | {"would_have_stopped": len(stopped), "examples": [asdict(call) for call in stopped[:20]]}
                for memory, check, stopped in found
            ]
        )
        return
    for memory, check, stopped in found:
        say(f"[m:{memory.id}] {memory.summary}", bold=True)
        say(f"  The guard {check.describe()} in {memory.project or 'every project'}.")
        say(f"  It would have stopped {counted(len(stopped), 'stored call')}{':' if stopped else '.'}")
        for call in stopped[:EXAMPLES]:
            say(f"    {call.timestamp[:10]}  {clipped(one_line(call.call), 90)}", dim=True)
        say(f"  To switch it on: miner guard on {memory.id}\n")
    if not found:
        say("No memory without a guard forbids a command or a path, or asks for a step before another.", err=True)
        say("`miner guard on ID --forbid COMMAND` makes a guard of your own.", err=True)


@guard.command("on")
@memory_argument
@click.option("--forbid", "command", multiple=True, metavar="COMMAND", help='Such as "npm" or "git push main".')
@click.option("--forbid-edit", "edit", multiple=True, metavar="PATH", help='Such as "dist" or "*.lock".')
@click.option("--forbid-read", "read", multiple=True, metavar="PATH", help="Forbids editing it too.")
@click.option("--require", metavar="COMMAND", default="", help="A step that must have run since the last edit...")
@click.option("--before", "step", multiple=True, metavar="COMMAND", help="...before this command.")
def switch_on(memory_id: int, require: str, **checks: tuple[str, ...]) -> None:
    """Switch on the suggested guard of memory ID, or the one that the options give."""

    given = [(kind, patterns) for kind, patterns in checks.items() if patterns]
    if len(given) > 1 or bool(require) != bool(checks["step"]):
        raise click.UsageError("give only one of --forbid, --forbid-edit, --forbid-read, or --require with --before.")
    kind, patterns = given[0] if given else ("", ())
    check = switch.switch_on(user_store(), memory_id, kind, patterns, require)
    say(f"Guard {check.memory_id} is on: it {check.describe()}. `miner guard off {check.memory_id}` switches it off.")
    if not any(accounts.mentions_hook(client) or client.has_plugin() for client in accounts.in_use()):
        say("It acts through the hooks, which are not installed: run `miner hooks install`.", err=True)


@guard.command("off")
@click.argument("memory_id", metavar="[ID]", type=MEMORY_ID, required=False)
@click.option("--all", "every", is_flag=True, help="Every guard.")
def switch_off(memory_id: int | None, every: bool) -> None:
    """Switch a guard off. Its memory stays."""

    if every == (memory_id is not None):
        raise click.UsageError("give either an ID or --all.")
    store = user_store()
    if memory_id is not None and not guards.get(store, memory_id := memories.get(store, memory_id).id):
        raise MinerError(f"memory {memory_id} has no guard. `miner guard list` shows those that do.")
    say(f"Switched off {counted(actions.switch_guards_off(store, memory_id), 'guard')}.")


@guard.command("list")
@json_option
def list_guards(as_json: bool) -> None:
    """List the guards, and how many calls each has denied."""

    found = [
        row | Guard(row["id"], row["summary"], row["kind"], row["patterns"], row["step"]).as_json()
        for row in guards.every(user_store())
    ]
    if as_json:
        print_json(found)
        return
    rows = [(g["id"], "on" if g["active"] else "off", g["denied"], g["project"] or "global", g["check"]) for g in found]
    print_table(["ID", "STATE", "DENIED", "PROJECT", "CHECK"], rows, "No guards yet. Try `miner guard suggest`.")
