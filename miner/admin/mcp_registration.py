"""Adds miner's MCP server to an agent's settings, and takes it out again, leaving all else as it was."""

import json
import os
import shutil
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from miner.admin.install import executable
from miner.clients.client import Client
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.text.decoding import decoded

NAME = "miner"
# An agent passes few variables on to a server. These decide which files miner uses.
VARIABLES = ("MINER_HOME", "HF_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")

Settings = MutableMapping[str, Any]


def register(client: Client) -> str:
    """Point the server at this installation, keeping any options that the user gave it. Returns what happened."""
    settings = _read(client)
    present = settings.get(client.mcp_key, {}).get(NAME)
    if present is not None and not _is_ours(present):
        return f'{client.mcp_path} has another server called "{NAME}", which is left as it is.'
    environment = {name: locations.absolute(value) for name in VARIABLES if (value := os.environ.get(name))}
    server = {"args": ["mcp"], **(present or {}), "command": executable("miner")}
    if environment:
        server["env"] = {**server.get("env", {}), **environment}
    if server == present:
        return f"The MCP server is already in {client.mcp_path}."
    if client.mcp_key not in settings:
        settings[client.mcp_key] = {}
    settings[client.mcp_key][NAME] = server
    _write(client, settings)
    return f"Added the MCP server to {client.mcp_path}."


def unregister(client: Client) -> str:
    settings = _read(client)
    del settings[client.mcp_key][NAME]
    if not settings[client.mcp_key]:
        del settings[client.mcp_key]
    _write(client, settings)
    return f"Removed the MCP server from {client.mcp_path}."


def is_registered(client: Client) -> bool:
    try:
        return _is_ours(_read(client).get(client.mcp_key, {}).get(NAME))
    except MinerError:
        return False


def problem(client: Client) -> str | None:
    """What keeps the agent from starting the server, if anything."""
    server = _read(client).get(client.mcp_key, {}).get(NAME)
    if server is None:
        return "not registered"
    if not isinstance(server, dict) or not shutil.which(str(server.get("command"))):
        return f"the program that {client.mcp_path} names does not exist"
    return None


def _is_ours(server: Any) -> bool:
    return isinstance(server, dict) and os.path.basename(str(server.get("command"))) == "miner"


def _read(client: Client) -> Settings:
    path = Path(client.mcp_path)
    try:
        text = decoded(path.read_bytes())
        settings = tomlkit.parse(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}")
    except FileNotFoundError:
        return {}
    except (ValueError, TOMLKitError, RecursionError) as error:
        raise MinerError(f"{path} cannot be parsed ({error}). It is untouched. Fix it and try again.") from error
    if not isinstance(settings, dict) or not isinstance(settings.get(client.mcp_key, {}), dict):
        raise MinerError(f'{path} must hold a table of servers under "{client.mcp_key}". It is untouched.')
    return settings


def _write(client: Client, settings: Settings) -> None:
    path = Path(client.mcp_path)
    is_toml = path.suffix == ".toml"
    text = tomlkit.dumps(settings) if is_toml else json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    replace_file(path, text.encode(errors="backslashreplace"))
