"""python -m training TRANSCRIPTS LABELS: prints the cross-validated figures, then rebuilds the parameters."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import click
import numpy as np

from miner.config.settings import Embedding
from miner.embedding import load_embedder
from miner.embedding.cache import vectors_for
from miner.mining.learned import PARAMETERS, models
from miner.mining.learned.models import Detectors
from miner.store.opening import open_store
from training import corpus, examples, fit, judging, measure, stance

FOLDS = 4
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("transcripts", type=FOLDER)
@click.argument("labels", type=FOLDER)
@click.option("--work", type=click.Path(path_type=Path), help="Keep the stores and vectors here, for a quicker rerun.")
@click.option(
    "--held-out", type=click.Path(path_type=Path), help="Save each fold's parameters here, named for its people."
)
def main(transcripts: Path, labels: Path, work: Path | None, held_out: Path | None) -> None:
    """TRANSCRIPTS holds a folder for each person, and LABELS a JSON file of the same name."""
    if not (embedder := load_embedder(Embedding(), download=True)):
        raise click.ClickException("training needs the embedding model.")
    np.savez(PARAMETERS / "stance", **vars(stance.model()))  # first, since reading a person uses it
    with tempfile.TemporaryDirectory() as scratch:
        work = work or Path(scratch)
        people = corpus.load(transcripts, labels, work)
        embed = partial(vectors_for, open_store(work / "vectors.db"), embedder)
        taught = examples.collect(people, embed)
        folds = [people[start::FOLDS] for start in range(FOLDS)]
        detectors = [fit.detectors(taught, {person.name for person in fold}) for fold in folds]
        readings = [[judging.read(person, own) for person in fold] for fold, own in zip(folds, detectors, strict=True)]
        labelled = [[example for reading in fold for example in judging.examples(reading)] for fold in readings]
        judged = []
        for fold in range(FOLDS):
            judge = judging.judge([each for other in range(FOLDS) if other != fold for each in labelled[other]])
            judged += [(reading, judge) for reading in readings[fold]]
            if held_out:
                _save(detectors[fold], judge, held_out / "-".join(person.name for person in folds[fold]))
        _report(judged)
        _save(fit.detectors(taught, ()), judging.judge([each for fold in labelled for each in fold]), PARAMETERS)


def _save(detectors: Detectors, judge: Mapping[str, float], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, model in (vars(detectors) | {"stance": models.load("stance")}).items():
        np.savez(folder / name, **vars(model))
    (folder / "judge.json").write_text(json.dumps(judge, indent=1) + "\n")


def _report(judged: Sequence[tuple[judging.Reading, Mapping[str, float]]]) -> None:
    """Print the figures of each person's reading, under a judge that did not learn from that person."""
    triggers = [(reading.person, reading.triggers) for reading, _ in judged]
    kinds = ("correction", "recovery", "reaction")
    click.echo(json.dumps({f"{kind}_f1": measure.trigger_f1(triggers, kind) for kind in kinds}))
    matches = [match for reading, judge in judged for match in measure.matches(reading.listed(judge), reading.person)]
    click.echo(json.dumps(measure.memory_figures(matches, [person for person, _ in triggers])))


if __name__ == "__main__":
    main()
