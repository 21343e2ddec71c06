"""What differs between coding agents. Each has a module here, and a reader of the same name in `transcripts`."""

from importlib import import_module

from miner.clients.client import Client

NAMES = ("claude", "codex")
DEFAULT = "claude"


def named(name: str) -> Client:
    """The agent with this name. Only its own module is imported, since the hook pays for each."""
    client: Client = import_module(f"miner.clients.{name}").CLIENT
    return client


def every() -> list[Client]:
    return [named(name) for name in NAMES]
