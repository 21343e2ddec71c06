"""Keeps track of every config folder that uses miner. A person with two accounts has two, but one daemon."""

from __future__ import annotations

import os

from miner import clients
from miner.clients.files import text_of
from miner.system import locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.clients.client import Client

# Each line holds an agent's name and a folder.
LIST_FILE = "agent-folders"


def remember(client: Client) -> None:
    if (line := f"{client.name} {client.folder}") not in _lines():
        os.makedirs(locations.home(), mode=0o700, exist_ok=True)
        with open(os.open(_path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
            file.write(os.fsencode(line) + b"\n")


def in_use() -> list[Client]:
    """Return each agent in its current config folder, and in every other that still has miner's hooks or plugin."""
    found = clients.every()
    usual = {client.name: client for client in found}
    for name, _, folder in (line.partition(" ") for line in dict.fromkeys(_lines())):
        if name in usual and folder != usual[name].folder:
            other = usual[name].in_folder(folder)
            if mentions_hook(other) or other.has_plugin():
                found.append(other)
    return found


def mentions_hook(client: Client) -> bool:
    """Whether the settings name the hook, even if they cannot be parsed."""
    return "miner-hook" in text_of(client.hooks_path)


def _path() -> str:
    return os.path.join(locations.home(), LIST_FILE)


def _lines() -> list[str]:
    try:
        with open(_path(), "rb") as file:
            return os.fsdecode(file.read()).split("\n")
    except OSError:
        return []
