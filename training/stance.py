"""Trains the stance model. It learns from model-written text alone, so it is the same in every fold."""

from pathlib import Path

from miner.mining.learned.models import TextModel
from miner.mining.offline.stance import STANCES, features
from training import fit
from training.examples import WRITTEN, Example, written

# A file for each stance, with a message on each line. A line break within one is written as \n.
MESSAGES = Path(__file__).with_name("stances")
STRENGTH, FEWEST_USES = 10.0, 3


def model() -> TextModel:
    labelled = [(sentence, 0) for purpose in ("rule", "habit") for sentence in written(purpose)]
    for label, name in enumerate(STANCES):
        lines = (MESSAGES / f"{name}.txt").read_text().splitlines()
        labelled += [(line.replace("\\n", "\n"), label) for line in lines]
    examples = [Example(WRITTEN, features(text), label) for text, label in labelled]
    return fit.text_model(examples, STRENGTH, by_odds=False, fewest_uses=FEWEST_USES)
