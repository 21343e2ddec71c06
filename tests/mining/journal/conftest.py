import pytest

from miner.mining.journal import rounds
from tests.mining.journal.fake_api import FakeApi


@pytest.fixture
def api(configure, monkeypatch):
    """The scribe, switched on and pointed at a local server. `api.settings(toml)` adds to its section."""
    server = FakeApi()
    start = f'[embedding]\nbackend = "none"\n[scribe]\nbackend = "anthropic"\nbase_url = "{server.url}"\n'
    server.settings = lambda more: configure(start + more)
    server.settings("batches = false")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    monkeypatch.setattr(rounds, "BATCH_POLLS", (0,))
    yield server
    server.shutdown()
    server.server_close()
