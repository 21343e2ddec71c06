"""A digest of what the models read, saved with their parameters, so that a test can tell when training is due."""

import hashlib
import tempfile
from pathlib import Path

from miner.admin.example import write_example
from miner.mining.analysis import sentence_features, setting
from miner.mining.attempts import attempts
from miner.mining.offline import stance
from miner.mining.offline.features import FAILURE, STATEMENT
from miner.mining.offline.wordings import OF_A_QUOTE
from miner.mining.triggers import correction, recovery
from miner.mining.turns import turns
from miner.transcripts.tail import read_events

FILE_NAME = "features.digest"


def features_digest() -> str:
    """It covers the judges' feature names, and the detectors' features of the bundled example."""
    digest = hashlib.blake2b(repr((STATEMENT, FAILURE, OF_A_QUOTE)).encode(), digest_size=16)
    with tempfile.TemporaryDirectory() as folder:
        for events in map(read_events, sorted(Path(write_example(folder)).rglob("*.jsonl"))):
            bags = [bag for attempt in attempts(events) for bag in recovery.features(attempt)]
            for turn in turns(events):
                bags += [*correction.features(turn), *sentence_features(turn.own), setting(turn, 0, 1)]
                bags += stance.features(turn.own)
            digest.update(repr([sorted(bag.tolist()) for bag in bags]).encode())
    return digest.hexdigest()
