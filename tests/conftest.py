"""Every test runs in a home of its own, away from real transcripts, settings and keys."""

import json
import os
import signal
import sys
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from miner.store.opening import open_store
from miner.system import locations
from tests.builder import Transcript

pytest_plugins = ["tests.recalling", "tests.teaching"]

# Read before any test changes HOME, so that the embedding model is downloaded once.
HF_HOME = os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface")

# A run that a shell started in the background ignores Ctrl-C, and its child processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The temporary HOME. Child processes inherit it, and find `miner` on their PATH."""
    folder = tmp_path / "home"
    (folder / ".claude/projects").mkdir(parents=True)
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC", "CLAUDE", "CODEX", "MINER", "XDG_", "DBUS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("MINER_HOME", str(folder / "miner"))
    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return folder


@pytest.fixture
def store():
    """The store that the CLI and the hook use too."""
    opened = open_store(locations.database())
    yield opened
    opened.close()


@pytest.fixture
def new_transcript(home):
    """Starts a session in Claude Code's folder: `new_transcript(cwd="/home/me/blog", day=3)`."""
    return partial(Transcript, home / ".claude/projects")


@pytest.fixture
def transcript(new_transcript):
    return new_transcript()


@pytest.fixture
def configure():
    """Writes config.toml."""

    def write(text):
        path = Path(locations.config())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    return write


class Cli:
    """Runs `miner` in this process."""

    def __call__(self, *arguments, status=0, input=None):
        from miner.cli.main import main

        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, input=None):
        return json.loads(self(*arguments, "--json", input=input).stdout)


@pytest.fixture
def cli():
    return Cli()
