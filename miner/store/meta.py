"""Small facts about the store as a whole."""

from miner.store.connection import Store, transaction


def get(store: Store, key: str) -> str | None:
    value: str | None = store.value("SELECT value FROM meta WHERE key = ?", [key])
    return value


def replace(store: Store, key: str, value: str) -> bool:
    """Set the value. Returns whether that changed it; if not, nothing is written."""
    if get(store, key) == value:
        return False
    with transaction(store):
        store.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])
    return True
