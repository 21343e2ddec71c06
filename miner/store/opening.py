"""Opens the store for use."""

from pathlib import Path

from miner.store.connection import Store
from miner.store.migrations import upgrade
from miner.store.scrub import redact_again


def open_store(path: Path | str) -> Store:
    """Open the store at `path`: create it if need be, and bring an older one up to date."""
    store = Store(Path(path))
    try:
        store.execute("PRAGMA foreign_keys = ON")
        upgrade(store)
        store.execute("PRAGMA synchronous = NORMAL")  # in WAL mode, a power cut loses whole transactions at worst
        store.execute("PRAGMA journal_size_limit = 8000000")
        redact_again(store)
    except BaseException:
        store.close()
        raise
    return store
