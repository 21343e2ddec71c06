"""Makes the parameters in miner/mining/learned/parameters, and measures them on people left out of training.

    make train CORPUS=transcripts LABELS=labels

CORPUS holds a folder of Claude Code transcripts for each person, and LABELS a JSON file of the same name:

- `correction`, `recovery`, `praise` and `frustration` list events, each by its line's `uuid`, or else its `timestamp`.
- `lessons` each have a `text`, `events`, a `kind` (`recovery` or any other) and a `tier`: `keep` if the person would
  clearly want it, and `maybe` if either is reasonable. Both count for precision, and `keep` for recall.

passwords.py makes the model that finds passwords, and needs no labels.

The people fall into four folds. Each is read by detectors, and rated by a judge, that were trained on the other three.
The groups that a judge learns from come from detectors that did see the tested fold.

The detectors of corrections and recoveries, and the judge of a group, learn from the labels. The purpose of a sentence
and the stance of a message are learned from the model-written text in `sentences` and `stances`, and the detector of
statements from both. All are logistic regressions, since boosted trees and embeddings measured no better. N-grams are
stored as hashes, and one from the corpus is kept only if three people used it. The weight of sittings has a floor, so
that confidence always grows with them.
"""
