"""`miner export` and `import`."""

import os
from pathlib import Path

import click

from miner.cli.output import counted, json_option, print_json, say, user_store
from miner.config.settings import load_config
from miner.recall.standing import standing
from miner.store import projects
from miner.store.connection import Store
from miner.store.folders import project_of
from miner.store.recallable import MemoryLookup
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.transfer import markdown, merge, records
from miner.transfer.export import export as export_lines


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--format", "form", type=click.Choice(["jsonl", "markdown"]), help="Default: markdown for a .md FILE.")
@click.option("--project", help="Only this project (a name or a folder).")
def export(file: str | None, form: str | None, project: str | None) -> None:
    """Write the memories to FILE, or to standard output.

    JSONL holds everything, for `miner import` on another machine.

    Markdown is for a CLAUDE.md or AGENTS.md. It holds the global memories and those of the project that FILE lies
    in, and replaces only what stands between miner's markers.
    """

    store = user_store()
    path = Path(locations.absolute(file)) if file and file != "-" else None
    project_id = projects.resolve(store, project) if project else None
    if form == "markdown" or (form is None and path and path.suffix.lower() == ".md"):
        _export_markdown(store, path, project_id)
    else:
        _export_jsonl(store, path, projects.name_of(store, project_id) if project_id else None)


@click.command("import")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@click.option(
    "--map", "maps", multiple=True, metavar="OLD=NEW", help="What was under folder OLD there is under NEW here."
)
@json_option
def import_(file: str, maps: tuple[str, ...], as_json: bool) -> None:
    """Merge an export. Doing it again adds nothing.

    Projects are matched by folder or by git remote. Use --map for the rest.
    """

    pairs = [entry.partition("=") for entry in maps]
    if not all(old and new for old, _, new in pairs):
        raise click.UsageError("--map takes OLD=NEW, such as /Users/me/code=/home/me/src.")
    moves = {old.rstrip("/"): locations.absolute(new) for old, _, new in pairs}
    with click.open_file(file, "rb") as source:
        incoming = records.read(source.read(), file)
    counts = merge.merge(user_store(), load_config(), incoming, moves)
    if as_json:
        print_json({name.replace(" ", "_"): counts[name] for name in ("new", "updated", "unchanged", "left out")})
        return
    say(f"Memories: {counts['new']:,} new, {counts['updated']:,} updated, {counts['unchanged']:,} unchanged.")
    if counts["left out"]:
        say(f"{counts['left out']} left out, as excluded or purged here.")
    if counts["guards"]:
        say(f"{counted(counts['guards'], 'guard')} arrived switched off: see `miner guard list`.")


def _export_jsonl(store: Store, path: Path | None, project: str | None) -> None:

    lines = export_lines(store, project)
    if path is None:
        click.echo(lines, nl=False)
        return
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as existing:
            if b"miner-export" not in existing.read(100):
                raise MinerError(f"{path} exists and is not a miner export. It is untouched. Choose another name.")
    replace_file(path, lines.encode())
    say(f"Wrote {path}.", err=True)


def _export_markdown(store: Store, path: Path | None, project_id: int | None) -> None:

    project_id = project_id or project_of(store.conn, str(path.parent) if path else os.getcwd())
    if project_id is None:
        say("That folder is in no known project, so only global memories are listed. --project names one.", err=True)
    candidates = [
        hit.memory
        for hit in standing(MemoryLookup(store.conn, project_id, load_config().recall.minimum_confidence), True)
    ]
    if path is None:
        say(markdown.render(candidates))
    else:
        markdown.write_into(path, markdown.render(candidates))
        say(f"Wrote {counted(len(candidates), 'memory', 'memories')} into {path}.", err=True)
