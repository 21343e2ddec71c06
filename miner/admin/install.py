"""Adds miner's hooks to an agent's settings, and takes them out again, leaving all else as it was."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from miner import clients
from miner.clients import accounts
from miner.clients.client import Client
from miner.clients.hook_settings import PROGRAM, is_ours, our_commands
from miner.config.settings import Config
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.text import shell
from miner.transcripts import discovery

Settings = dict[str, Any]

TIMEOUT_SECONDS = 5


def install(client: Client) -> str:
    """Leave exactly one miner hook on each event. Returns a line that says what happened."""
    hook = {"type": "command", "command": _command(client), "timeout": TIMEOUT_SECONDS}
    before = _read(path := Path(client.hooks_path))
    hooks = {event: _without_ours(groups) for event, groups in before.get("hooks", {}).items()}
    for event, matcher in client.hook_events.items():
        ours = ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}
        groups = before.get("hooks", {}).get(event, [])
        in_place = ours in groups and len(our_commands(groups)) == 1
        hooks[event] = groups if in_place else [*hooks.get(event, []), ours]
    accounts.remember(client)
    if hooks == before.get("hooks"):
        return f"The hooks are already in {path}."
    _write(path, before, before | {"hooks": hooks})
    return f"Added hooks to {path}. {client.hooks_note}"


def uninstall(client: Client) -> str:
    """Remove miner's hooks, and the lists that held nothing else. Returns a line that says what happened."""
    path = Path(client.hooks_path)
    before = _read(path)
    if not _has_ours(before):
        return f"There are no miner hooks in {path}."
    original = _original(path)
    left = {event: _without_ours(groups) for event, groups in before["hooks"].items()}
    ours_alone = {event for event in left if not left[event] and before["hooks"][event]} - {*original.get("hooks", ())}
    after = before | {"hooks": {event: groups for event, groups in left.items() if event not in ours_alone}}
    if not after["hooks"] and "hooks" not in original:
        del after["hooks"]
    _write(path, before, after)
    return f"Removed the hooks from {path}."


def status(client: Client) -> dict[str, Any]:
    """Which events have a miner hook, and what keeps the hooks from working, if anything."""
    settings = _read(Path(client.hooks_path))
    commands = {event: our_commands(groups) for event, groups in settings.get("hooks", {}).items()}
    events = [event for event in client.hook_events if commands.get(event)]
    programs = {shell.commands(commands[event][0])[0][0] for event in events}
    problems = [f"{name} does not exist" for name in programs if not shutil.which(name)]
    if events and (missing := [event for event in client.hook_events if event not in events]):
        problems.append(f"no hook on {', '.join(missing)}")
    if events and settings.get("disableAllHooks"):
        problems.append('"disableAllHooks" is set')
    return {
        "installed": bool(events),
        "path": client.hooks_path,
        "events": events,
        "problems": problems,
        "plugin": client.has_plugin(),
    }


def is_wanted(client: Client, config: Config) -> bool:
    """Whether `miner setup` connects this agent: Claude Code always, and another if it is in use and is mined."""
    return client.name == clients.DEFAULT or (
        os.path.isdir(client.folder) and discovery.is_read(config.sources, client)
    )


def executable(name: str) -> str:
    """Return the absolute path of one of miner's programs, preferring this installation's to one on the PATH."""
    folders = [os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")]
    if found := shutil.which(name, path=os.pathsep.join(folders)) or shutil.which(name):
        return os.path.abspath(found)
    raise MinerError(f"{name} is not installed beside miner. Install miner again.")


def _command(client: Client) -> str:
    """The hook's command line. It sets MINER_HOME, since a desktop app does not have the shell's variables."""
    home = [f"MINER_HOME={shlex.quote(locations.home())}"] if os.environ.get("MINER_HOME") else []
    flags = [] if client.name == clients.DEFAULT else [f"--{client.name}"]
    return " ".join([*home, shlex.quote(executable(PROGRAM)), *flags])


def _has_ours(settings: Settings) -> bool:
    return any(map(our_commands, settings.get("hooks", {}).values()))


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        if not our_commands([group]):
            kept.append(group)
        elif others := [hook for hook in group["hooks"] if not is_ours(hook)]:
            kept.append(group | {"hooks": others})
    return kept


def _backup(path: Path) -> Path:
    return path.with_name(f"{path.name}.miner-backup")


def _original(path: Path) -> Settings:
    try:
        return _read(_backup(path))
    except MinerError:
        return {}


def _read(path: Path) -> Settings:
    try:
        data = path.read_bytes()
        settings = json.loads(data.decode(json.detect_encoding(data)).strip("\ufeff\0 \t\r\n") or "{}")
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise MinerError(f"{path} is not valid JSON ({error}). It is untouched. Fix it and try again.") from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(groups, list) for groups in hooks.values()):
        raise MinerError(f'{path} must hold an object whose "hooks" maps each event to a list. It is untouched.')
    return dict(settings)


def _write(path: Path, before: Settings, after: Settings) -> None:
    # The backup keeps the file as it was before miner's hooks were added, so a reinstall does not replace it.
    if path.exists() and not (_backup(path).exists() and _has_ours(before)):
        replace_file(_backup(path), path.read_bytes())
    replace_file(path, (json.dumps(after, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace"))
