"""What differs between coding agents. Each has a module here, and a reader of the same name in `transcripts`."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from miner.clients.client import Client

NAMES = ("claude", "codex")
DEFAULT = "claude"


def named(name: str, environment: Mapping[str, str] = os.environ) -> Client:
    """The agent with this name, as it runs with these variables."""
    client: Client = __import__(f"miner.clients.{name}", fromlist=["CLIENT"]).CLIENT(environment)
    return client


def every() -> list[Client]:
    return [named(name) for name in NAMES]
