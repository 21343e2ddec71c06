import pytest

from tests.mining.journal.fake_api import FakeApi


@pytest.fixture
def api(configure, monkeypatch):
    """The scribe, switched on and pointed at a local server. `api.settings(toml)` adds to its section."""
    server = FakeApi()

    def settings(more="", backend="openai"):
        section = f'backend = "{backend}"\nmodel = "small"\nbase_url = "{server.url}"'
        configure(f'[embedding]\nbackend = "none"\n[scribe]\n{section}\n{more}')

    server.settings = settings
    settings()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    yield server
    server.shutdown()
    server.server_close()
