"""Finds miner's entries among the hooks in an agent's settings."""

from __future__ import annotations

from miner.clients.files import settings_in
from miner.text import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from miner.clients.client import Client

PROGRAM = "miner-hook"


def is_ours(hook: Any) -> bool:
    command = hook.get("command") if isinstance(hook, dict) else None
    if not isinstance(command, str) or PROGRAM not in command:
        return False
    return [*map(shell.program, shell.commands(command))] == [PROGRAM]


def our_commands(groups: Any) -> list[str]:
    """The commands of miner's hooks among one event's groups."""
    lists = [group.get("hooks") for group in groups if isinstance(group, dict)] if isinstance(groups, list) else []
    return [hook["command"] for hooks in lists if isinstance(hooks, list) for hook in hooks if is_ours(hook)]


def has_hook(client: Client, event: str) -> bool:
    """Whether the agent's own settings run miner on this event."""
    hooks = settings_in(client.hooks_path).get("hooks")
    return isinstance(hooks, dict) and bool(our_commands(hooks.get(event)))
