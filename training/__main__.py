"""python -m training TRANSCRIPTS LABELS: prints the cross-validated figures, then rebuilds the parameters."""

import json
import tempfile
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import click

from miner.config.settings import Embedding
from miner.embedding import load_embedder
from miner.embedding.cache import vectors_for
from miner.mining.learned import PARAMETERS
from miner.mining.learned.models import Detectors, save_judges
from miner.mining.offline import offline
from miner.store.opening import open_store
from training import corpus, examples, fit, judging, measure

FOLDS = 4
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("transcripts", type=FOLDER)
@click.argument("labels", type=FOLDER)
@click.option("--work", type=click.Path(path_type=Path), help="Keep the stores and vectors here, for a quicker rerun.")
@click.option("--measure/--no-measure", "measuring", default=True, help="Cross-validate first.")
def main(transcripts: Path, labels: Path, work: Path | None, measuring: bool) -> None:
    """TRANSCRIPTS holds a folder for each person, and LABELS a JSON file of the same name."""
    if not (embedder := load_embedder(Embedding(), download=True)):
        raise click.ClickException("training needs the embedding model.")
    with tempfile.TemporaryDirectory() as scratch:
        work = work or Path(scratch)
        people = corpus.load(transcripts, labels, work)
        embed = partial(vectors_for, open_store(work / "vectors.db"), embedder)
        taught = examples.collect(people, embed)
        folds = [people[start::FOLDS] for start in range(FOLDS)]

        @cache
        def detectors(left_out: frozenset[int]) -> Detectors:
            return fit.detectors(taught, {person.name for fold in left_out for person in folds[fold]})

        @cache
        def read(fold: int, *also_left_out: int) -> list[judging.Reading]:
            return [judging.read(person, detectors(frozenset({fold, *also_left_out})), embed) for person in folds[fold]]

        if measuring:
            # A fold's judges learn from detectors that never saw that fold either.
            tests = [(read(f), [r for g in range(FOLDS) if g != f for r in read(g, f)]) for f in range(FOLDS)]
            _report(tests)
        PARAMETERS.mkdir(exist_ok=True)
        detectors(frozenset()).save(PARAMETERS)
        save_judges(judging.judges([reading for fold in range(FOLDS) for reading in read(fold)]), PARAMETERS)


def _report(tests: Sequence[tuple[list[judging.Reading], list[judging.Reading]]]) -> None:
    """Each test is a fold's readings, and the readings that its judges may learn from."""
    judged = [(reading, judges) for tested, rest in tests for judges in [judging.judges(rest)] for reading in tested]
    triggers = [(reading.person, reading.triggers) for reading, _ in judged]
    kinds = ("correction", "recovery", "reaction")
    click.echo(json.dumps({f"{kind}_f1": measure.trigger_f1(triggers, kind) for kind in kinds}))
    for basis in ("meaning", "wording"):
        matches = [
            match
            for reading, judges in judged
            for match in measure.matches(offline.write(reading.groups[basis], judges).drafts, reading.person)
        ]
        click.echo(json.dumps({"grouped by": basis} | measure.memory_figures(matches, [p for p, _ in triggers])))


if __name__ == "__main__":
    main()
