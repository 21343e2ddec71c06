"""From a hook's event to its answer: cue -> cards -> hits -> block.

The hook and the daemon run the same code. The daemon only adds a `Meaning`, which knows the vectors.
"""
