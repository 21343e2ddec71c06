"""python -m training TRANSCRIPTS LABELS: prints the cross-validated figures, then rebuilds the parameters."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import click

from miner.config.settings import Embedding
from miner.embedding import load_embedder
from miner.embedding.cache import vectors_for
from miner.mining.learned import PARAMETERS, models
from miner.mining.learned.models import Detectors, Judge, save_judges
from miner.mining.offline import scribe
from miner.store.opening import open_store
from training import corpus, examples, fit, judging, manifest, measure, sheets, stance

FOLDS = 4
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("transcripts", type=FOLDER)
@click.argument("labels", type=FOLDER)
@click.option("--work", type=click.Path(path_type=Path), help="Keep the stores and vectors here, for a quicker rerun.")
@click.option("--measure/--no-measure", "measuring", default=True, help="Cross-validate first.")
@click.option(
    "--held-out", type=click.Path(path_type=Path), help="Save each fold's parameters here, named for its people."
)
@click.option(
    "--sheets", "unjudged", type=click.Path(path_type=Path), help="Write the wordings without a verdict here."
)
def main(
    transcripts: Path, labels: Path, work: Path | None, measuring: bool, held_out: Path | None, unjudged: Path | None
) -> None:
    """TRANSCRIPTS holds a folder for each person, and LABELS a JSON file of the same name."""
    if not (embedder := load_embedder(Embedding(), download=True)):
        raise click.ClickException("training needs the embedding model.")
    stance.model().save(PARAMETERS / "stance")  # first, since reading a person uses it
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
            judged = [(tested, judging.judges(rest)) for tested, rest in tests]
            _report([(reading, judges) for tested, judges in judged for reading in tested])
            for fold, (tested, judges) in enumerate(judged):
                if held_out:
                    _save(detectors(frozenset({fold})), judges, held_out / "-".join(p.name for p in folds[fold]))
                if unjudged:
                    sheets.write(tested, judges, unjudged)
        readings = [reading for fold in range(FOLDS) for reading in read(fold)]
        _save(detectors(frozenset()), judging.judges(readings), PARAMETERS)


def _save(detectors: Detectors, judges: Mapping[str, Judge], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    detectors.save(folder)
    models.stance().save(folder / "stance")
    save_judges(judges, folder)
    (folder / manifest.FILE_NAME).write_text(manifest.features_digest() + "\n")


def _report(judged: Sequence[tuple[judging.Reading, Mapping[str, Judge]]]) -> None:
    """Print the figures of each person's reading, under judges that did not learn from that person."""
    triggers = [(reading.person, reading.triggers) for reading, _ in judged]
    kinds = ("correction", "recovery", "reaction")
    click.echo(json.dumps({f"{kind}_f1": measure.trigger_f1(triggers, kind) for kind in kinds}))
    for basis in ("meaning", "wording"):
        matches = [
            match
            for reading, judges in judged
            for match in measure.matches(scribe.write(reading.groups[basis], judges).drafts, reading.person)
        ]
        click.echo(json.dumps({"grouped by": basis} | measure.memory_figures(matches, [p for p, _ in triggers])))


if __name__ == "__main__":
    main()
