"""Wrote format1.db.gz. That file must never be written again once format 1 is released: copy this for a later one.

Run as `python -m tests.store.make_format1`.
"""

import gzip
import tempfile
from pathlib import Path

from miner.admin.example import write_example
from miner.config.settings import Config, Embedding
from miner.memory import actions
from miner.pipeline import run_pass
from miner.store.opening import open_store

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        store = open_store(Path(folder, "miner.db"))
        assert store.format == 1
        run_pass(store, Config(embedding=Embedding("none")), [write_example(f"{folder}/transcripts")])
        actions.add(store, "Deploy only on weekdays.")
        actions.vote(store, 1, up=True)
        actions.pin(store, 2)
        actions.forget(store, 3)
        store.execute("UPDATE files SET path = replace(path, ?, '/home/you')", [folder])
        store.execute("VACUUM")
        store.close()
        Path(__file__).with_name("format1.db.gz").write_bytes(gzip.compress(store.path.read_bytes(), mtime=0))
