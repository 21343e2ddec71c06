"""`miner backfill`."""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict

import click

from miner.admin import scribe
from miner.admin.example import write_example
from miner.cli.consent import describe_estimate, record_for_backfill
from miner.cli.output import counted, json_option, print_json, print_table, say, user_store
from miner.cli.progress import progress_bar
from miner.config.settings import Config, load_config
from miner.memory import serial
from miner.pipeline import Pass, estimate_pass, keep_journal, run_pass
from miner.store import journal, memories
from miner.store.connection import Store
from miner.store.opening import open_store
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.helpers import collect_rarely
from miner.transcripts import discovery

BEST = 10


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--example", is_flag=True, help="Mine the bundled example into a scratch store.")
@click.option("--or-example", is_flag=True, help="Do that only if you have no transcripts.")
@click.option("--estimate", is_flag=True, help="Print what a language-model scribe would cost, and send nothing.")
@json_option
def backfill(paths: tuple[str, ...], example: bool, or_example: bool, estimate: bool, as_json: bool) -> None:
    """Mine the transcripts that you already have.

    PATHS are folders or single files; the default is the configured sources. It is safe beside the daemon, and
    after Ctrl-C it goes on where it stopped.
    """

    collect_rarely()
    config = load_config()
    for path in paths:
        if not path or not os.path.lexists(locations.absolute(path)):
            raise MinerError(f"{path}: no such file or folder. Name a transcript or a folder of them, or nothing.")
    if estimate:
        _show_estimate(user_store(), config, paths, as_json)
    elif example or (or_example and not discovery.scan(paths or discovery.configured(config.sources)).files):
        _show_example(Config(embedding=config.embedding), as_json)
    else:
        run_backfill(user_store(), config, paths, as_json)


def run_backfill(store: Store, config: Config, paths: Sequence[str] = (), as_json: bool = False) -> None:
    """Run a pass with a progress bar, and then print a summary and the best memories."""

    def on_busy() -> None:
        say("Waiting for another pass to finish...", err=True)

    def on_call() -> None:
        left = sum(backlog.sessions for backlog in journal.backlogs(store))
        say(
            f"The language model has read {counted(journal.sessions_read(store), 'session')}; {left:,} to go.", err=True
        )

    try:
        with progress_bar() as progress:
            done = run_pass(store, config, paths, progress=progress, on_busy=on_busy)
        if config.scribe.backend != "offline":
            record_for_backfill(store, config, paths)
        kept = keep_journal(store, config, backfill=True, on_call=on_call, on_busy=on_busy)
    except KeyboardInterrupt:
        raise MinerError("interrupted. Nothing is lost: `miner backfill` goes on where it stopped.") from None
    done.tally.add(kept)
    for note in done.tally.notes:
        say(note, err=True)
    for problem in scribe.open_questions(store, config):
        say(problem, err=True)
    _summarise(store, done, as_json)
    if done.intake.faults and done.intake.faults.keys() & set(map(locations.absolute, paths)):
        raise MinerError("a path that you named could not be read. Fix that and run it again.")


def _summarise(store: Store, done: Pass, as_json: bool) -> None:

    intake, tally = done.intake, done.tally
    current = memories.find(store, detailed=False)
    if as_json:
        best = memories.find(store, ids=[memory.id for memory in current[:BEST]])
        counts = asdict(intake) | asdict(tally)
        print_json(counts | {"memories": len(current), "best": list(map(serial.as_json, best))})
        return
    if not intake.files:
        say("Found no transcripts. `miner status` shows where miner looks, and `--example` what it does.")
    else:
        say(
            f"Read {intake.read:,} of {counted(intake.files, 'transcript')}: {counted(intake.events, 'new event')}, "
            f"{counted(tally.triggers, 'trigger')}, {counted(tally.new, 'new memory', 'new memories')}, "
            f"{tally.updated:,} updated."
        )
    if intake.skipped:
        say(f"Skipped {counted(intake.skipped, 'line')} that could not be read. `miner status` lists them.")
    if confirmed := [memory for memory in current if memory.told]:
        total = counted(len(confirmed), "memory", "memories")
        say(f"\nThe best of {total} (`miner list` shows all):" if confirmed[BEST:] else f"\n{total}:", bold=True)
        rows = [(m.id, f"{m.confidence:.2f}", m.project or "global", m.summary) for m in confirmed[:BEST]]
        print_table(["ID", "CONFIDENCE", "PROJECT", "MEMORY"], rows)
    if suggestions := sum(not memory.confirmed for memory in current):
        say(
            f"\n{counted(suggestions, 'suggestion')} to keep or drop with `miner review`. Until then, no agent is told."
        )


def _show_estimate(store: Store, config: Config, paths: Sequence[str], as_json: bool) -> None:

    with progress_bar() as progress:
        cost = estimate_pass(store, config, paths, progress)
    if as_json:
        print_json(cost)
        return
    say(f"{describe_estimate(cost)} The caps allow {cost['tokens_allowed']:,} tokens now. Nothing was sent.")
    if cost["backend"] == "offline":
        say("Your scribe is the offline one, which is free. `miner setup --scribe claude` switches.")
    elif cost["dollars"]:
        say(f"That costs about ${cost['dollars']:.4f}, and ${cost['most_dollars']:.4f} at most.")


def _show_example(config: Config, as_json: bool) -> None:

    folder = tempfile.mkdtemp(prefix="miner-example-")
    say("Mining the bundled example into a scratch store.", err=True)
    with closing(open_store(os.path.join(folder, "miner.db"))) as store:
        run_backfill(store, config, [write_example(os.path.join(folder, "transcripts"))], as_json)
    program = "miner" if shutil.which("miner") else sys.argv[0]
    say(f"\nTo look around: MINER_HOME={folder} {program} show 1", err=True)
