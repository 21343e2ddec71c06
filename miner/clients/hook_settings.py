"""Finds miner's entries among the hooks in an agent's settings."""

from __future__ import annotations

import re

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


def has_hook(client: Client, event: str, tool: str = "") -> bool:
    """Whether the agent's own settings run miner on this event and tool, and wait for its answer."""
    hooks = settings_in(client.hooks_path).get("hooks")
    groups = hooks.get(event) if isinstance(hooks, dict) else None
    return any(
        is_ours(hook) and not hook.get("async") and (not tool or is_matched(group.get("matcher"), tool))
        for group in (groups if isinstance(groups, list) else ())
        if our_commands([group])
        for hook in group["hooks"]
    )


def is_matched(matcher: Any, tool: str) -> bool:
    """A list of names matches exactly those, and anything else is a regular expression."""
    if not isinstance(matcher, str) or matcher in ("", "*"):
        return True
    if all(name.isidentifier() for name in matcher.split("|")):
        return tool in matcher.split("|")
    try:
        return bool(re.search(matcher, tool))
    except re.error:
        return False
