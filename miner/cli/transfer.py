"""`miner export` and `import`."""

import os
import shlex
from pathlib import Path

import click

from miner.cli.options import MEMORY_ID
from miner.cli.output import counted, json_option, print_json, say, user_store
from miner.config.settings import load_config
from miner.store import instruction_files, memories, projects
from miner.store.connection import Store
from miner.store.faults import EXPECTED
from miner.store.folders import project_of
from miner.store.instruction_files import Choice
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.transfer import markdown, merge, records
from miner.transfer.choice import check_exportable, chosen
from miner.transfer.export import export as export_lines
from miner.transfer.records import RuleRecord, RulesHeader
from miner.transfer.share import export_rules, import_rules


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--format", "form", type=click.Choice(["jsonl", "markdown"]), help="Default: markdown for a .md FILE.")
@click.option("--share", is_flag=True, help="Write only the chosen rules' text, for a teammate to import.")
@click.option("--project", help="Only this project (a name or a folder).")
@click.option("--id", "ids", multiple=True, metavar="ID[,ID...]", help="Choose these memories.")
@click.option("--pinned", is_flag=True, help="Choose the pinned memories.")
@click.option("--no-global", is_flag=True, help="Leave the global memories out.")
@click.option("--all", "everything", is_flag=True, help="Drop the choice that you made for FILE earlier.")
def export(
    file: str | None,
    form: str | None,
    share: bool,
    project: str | None,
    ids: tuple[str, ...],
    pinned: bool,
    no_global: bool,
    everything: bool,
) -> None:
    """Write the memories to FILE, or to standard output.

    JSONL holds everything, your prompts and paths too, for `miner import` on another machine of your own.

    Markdown is for a CLAUDE.md or AGENTS.md, and replaces only what stands between miner's markers. It holds the
    global memories and those of the project that FILE lies in, or the ones that you choose. The next export to
    that FILE keeps your choice.

    --share is for a teammate. It holds the project's confirmed memories, or the ones that you choose.
    """
    path = Path(locations.absolute(file)) if file and file != "-" else None
    is_markdown = form == "markdown" or bool(form is None and path and path.suffix.lower() == ".md")
    is_narrowed = bool(ids or pinned or no_global)
    if share and is_markdown:
        raise click.UsageError("--share writes JSONL, such as rules.jsonl. Markdown needs no --share.")
    if is_narrowed and (everything or not (share or is_markdown)):
        raise click.UsageError("--id, --pinned and --no-global go with Markdown or --share, and without --all.")
    store = user_store()
    project_id = projects.resolve_if_given(store, project)
    if not (share or is_markdown):
        lines = export_lines(store, projects.name_of(store, project_id) if project_id else None)
        _write_lines(path, lines, "miner-export")
        if path:
            say(f"Wrote {path}, for `miner import` on your own machines. For a teammate, use --share.", err=True)
        return
    named = [memories.get(store, MEMORY_ID(each)) for entry in ids for each in entry.split(",") if each.strip()]
    for memory in named:
        check_exportable(memory)
    if share and len(owners := {project_id, *(memory.project_id for memory in named)} - {None}) == 1:
        project_id = owners.pop()
    elif share and owners:
        raise MinerError("a shared file is for one repository. Export each project's rules by themselves.")
    project_id = project_id or project_of(store.conn, str(path.parent) if path else os.getcwd())
    choice = Choice(project_id, tuple(memory.id for memory in named), pinned, no_global)
    if share:
        _share(store, path, choice)
        return
    if path and not (is_narrowed or everything or project):
        choice = _earlier_choice(store, path) or choice
    _export_markdown(store, path, choice)


@click.command("import")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@click.option(
    "--map", "maps", multiple=True, metavar="OLD=NEW", help="What was under folder OLD there is under NEW here."
)
@click.option("--project", help="Where a teammate's rules belong, if git does not show it.")
@json_option
def import_(file: str, maps: tuple[str, ...], project: str | None, as_json: bool) -> None:
    """Merge an export, or take a teammate's rules in as suggestions. Doing it again adds nothing.

    Projects are matched by folder or by git remote. Use --map for the rest.
    """
    pairs = [entry.partition("=") for entry in maps]
    if not all(old and new for old, _, new in pairs):
        raise click.UsageError("--map takes OLD=NEW, such as /Users/me/code=/home/me/src.")
    moves = {old.rstrip("/"): locations.absolute(new) for old, _, new in pairs}
    with click.open_file(file, "rb") as source:
        incoming = records.read(source, file)
    if isinstance(header := incoming[0], RulesHeader):
        if maps:
            raise click.UsageError("a teammate's rules hold no folders to map. --project says where they belong.")
        rules = [record for record in incoming if isinstance(record, RuleRecord)]
        near = [os.getcwd(), os.path.dirname(locations.absolute(file))]
        name, counts = import_rules(user_store(), load_config(), header, rules, near, project)
        summary = f"{counted(counts['new'], 'new suggestion')} for {name}, {counts['unchanged']:,} known already."
        if counts["new"]:
            summary += " `miner review` goes through them."
        why_left_out = "for a secret, a private matter, a way around a guard, or words that you purged"
    else:
        if project:
            raise click.UsageError("--project is for a teammate's rules. For an export, use --map OLD=NEW.")
        counts = merge.merge(user_store(), load_config(), incoming, moves)
        summary = f"Memories: {counts['new']:,} new, {counts['updated']:,} updated, {counts['unchanged']:,} unchanged."
        why_left_out = "as excluded or purged here"
    if as_json:
        print_json({name.replace(" ", "_"): counts[name] for name in ("new", "updated", "unchanged", "left out")})
        return
    say(summary)
    if counts["left out"]:
        say(f"{counts['left out']} left out, {why_left_out}.")
    if counts["guards"]:
        say(f"{counted(counts['guards'], 'guard')} arrived switched off: see `miner guard list`.")


def _write_lines(path: Path | None, lines: str, tag: str) -> None:
    """Overwrite only a file of the same kind, which has this tag in its first line."""
    if path is None:
        click.echo(lines, nl=False)
        return
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as existing:
            if tag.encode() not in existing.read(100):
                problem = "exists and is not a miner export of this kind"
                raise MinerError(f"{path} {problem}. It is untouched. Choose another name.")
    replace_file(path, lines.encode())


def _share(store: Store, path: Path | None, choice: Choice) -> None:
    project_id = choice.project_id or project_of(store.conn, os.getcwd())
    if project_id is None:
        raise MinerError("shared rules belong to a repository. Run this inside one, or name it with --project.")
    # Global memories are the user's personal habits, so they go only when named by id.
    choice = choice._replace(project_id=project_id, no_global=True)
    if not (rules := chosen(store, choice, load_config().recall.minimum_confidence)):
        wanted = "pinned" if choice.pinned else "confirmed"
        raise MinerError(f"{projects.name_of(store, project_id)} has no {wanted} memory. Choose some with --id.")
    _write_lines(path, export_rules(store, project_id, rules), "miner-rules")
    if path:
        command = f"miner import {shlex.quote(path.name)}"
        say(f"Wrote {counted(len(rules), 'rule')} to {path}. Your teammate runs `{command}`.", err=True)


def _earlier_choice(store: Store, path: Path) -> Choice | None:
    choice = instruction_files.every(store).get(str(path))
    if not choice or not markdown.section_of(path):
        return None
    if choice.memory_ids or choice.pinned or choice.no_global:
        say("Keeping your earlier choice of memories for this file. --all drops it.", err=True)
        return choice
    return choice if choice.project_id else None


def _export_markdown(store: Store, path: Path | None, choice: Choice) -> None:
    if choice.project_id is None and not choice.memory_ids:
        say("That folder is in no known project, so only global memories are listed. --project names one.", err=True)
    summaries = chosen(store, choice, load_config().recall.minimum_confidence)
    if path is None:
        say(markdown.render(summaries))
        return
    known, summaries = len(summaries), markdown.unsaid(path, summaries)
    markdown.write_into(path, markdown.render(summaries))
    if known := known - len(summaries):
        say(f"Left out {counted(known, 'memory', 'memories')} that the file says already.", err=True)
    advice = "`miner doctor` says when it falls behind." if summaries else "`miner review` confirms suggestions."
    try:
        instruction_files.save(store, str(path), choice)
    except EXPECTED:  # an export must work on a full disk and a read-only store
        advice = "The store could not note that, so `miner doctor` will not check the file."
    say(f"Wrote {counted(len(summaries), 'memory', 'memories')} into {path}. {advice}", err=True)
