"""`miner guard`."""

from fnmatch import filter as filter_names

import click

from miner import clients
from miner.admin import guard_reach
from miner.cli.options import MEMORY_ID, memory_argument, project_filter_option
from miner.cli.output import counted, json_option, print_json, print_table, say, user_store
from miner.guards import definition, examples, history, switch
from miner.guards.check import Guard
from miner.memory import actions
from miner.store import guards, memories, projects
from miner.store.connection import Store
from miner.system import git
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
                {"id": each.memory.id, "summary": each.memory.summary, "project": each.memory.project} | each.as_json()
                for each in found
            ]
        )
        return
    for offer in found:
        say(f"[m:{offer.memory.id}] {offer.memory.summary}", bold=True)
        say(f"  The guard {offer.guard.describe()} in {offer.memory.project or 'every project'}.")
        _show_trial(offer.guard, offer.trial)
        say(f"  To switch it on: miner guard on {offer.memory.id}\n")
    if not found:
        say("No memory without a guard states a rule that a guard could check.", err=True)
        say("`miner guard on ID --forbid COMMAND` makes a guard of your own.", err=True)


@guard.command("on")
@memory_argument
@click.option("--forbid", "command", multiple=True, metavar="COMMAND", help='Such as "npm" or "git push main".')
@click.option("--forbid-edit", "edit", multiple=True, metavar="PATH", help='Such as "dist" or "*.lock".')
@click.option("--forbid-read", "read", multiple=True, metavar="PATH", help="Forbids editing it too.")
@click.option("--forbid-text", "text", multiple=True, metavar="TEXT", help="Added to a file, a commit message or a PR.")
@click.option("--forbid-tool", "tool", multiple=True, metavar="NAME", help='Such as "WebFetch" or "mcp__github__*".')
@click.option("--require", metavar="COMMAND", default="", help="A step that must have passed since the last edit...")
@click.option("--before", "step", multiple=True, metavar="COMMAND", help="...before this command,")
@click.option("--before-finish", is_flag=True, help="...or before a turn that edited files ends.")
@click.option("--in", "places", multiple=True, metavar="PATH", help="Only text or edits there. Also @commit or @pr.")
@click.option("--on-branch", "branches", multiple=True, metavar="NAME", help="Only while this branch is checked out.")
def switch_on(
    memory_id: int,
    require: str,
    before_finish: bool,
    places: tuple[str, ...],
    branches: tuple[str, ...],
    **checks: tuple[str, ...],
) -> None:
    """Switch on the suggested guard of memory ID, or the one that the options give."""

    given = {kind: patterns for kind, patterns in checks.items() if patterns}
    if before_finish:
        given["finish"] = given.pop("step", ())
    tools = given.pop("tool", ()) if "command" in given else ()
    if len(given) > 1 or bool(require) != bool(checks["step"] or before_finish):
        raise click.UsageError(
            "give one kind of --forbid option (only --forbid and --forbid-tool go together), "
            "or --require with --before or --before-finish."
        )
    kind, patterns = next(iter(given.items()), ("", ()))
    store = user_store()
    check = switch.switch_on(
        store, memory_id, kind, patterns=patterns, step=require, branches=branches, places=places, tools=tools
    )
    say(f"Guard {check.memory_id} is on: it {check.describe()}. `miner guard off {check.memory_id}` switches it off.")
    say(f"  It stops {examples.stopped(check)}.")
    if near := examples.let_through(check):
        say(f"  It lets through {near}.")
    memory = memories.get(store, check.memory_id)
    _show_trial(check, trial := history.try_out(store, check, memory.project_id))
    for doubt in () if trial.stopped else definition.unconfirmed(check, switch.folders_of(store, memory)):
        say(doubt, err=True)
    for warning in guard_warnings(store, check):
        say(warning, err=True)


def _show_trial(check: Guard, trial: history.Trial) -> None:
    say(f"  {trial.describe(check)}")
    for call in sorted(trial.stopped, key=lambda call: not call.objected)[:EXAMPLES]:
        mark = "  (you objected)" if call.objected else ""
        say(f"    {call.timestamp[:10]}  {clipped(one_line(call.call), 90)}{mark}", dim=True)


def guard_warnings(store: Store, check: Guard) -> list[str]:
    found = []
    folders = switch.folders_of(store, memories.get(store, check.memory_id))
    if existing := [branch for folder in folders for branch in git.branches(folder)]:
        found += [f"The project has no branch {name}." for name in check.branches if not filter_names(existing, name)]
    agents = guard_reach.hooked()
    found += [line for client in agents or clients.every() for line in guard_reach.unsupported(check, client)]
    for client in agents:
        try:
            found += guard_reach.gaps(check, client)
        except MinerError as error:
            found.append(str(error))
    if not agents:
        found.append("It acts through the hooks, which are not installed: run `miner hooks install`.")
    return found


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
