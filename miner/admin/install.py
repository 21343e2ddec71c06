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
from miner.clients.hook_settings import PROGRAM, has_hook, is_ours, our_commands
from miner.config.settings import Config
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.text import shell
from miner.text.decoding import decoded
from miner.transcripts import discovery

Settings = dict[str, Any]

# Takes the place of one of miner's hooks that stood before another tool's in the same group.
PLACEHOLDER = {"type": "command", "command": "true"}


def install(client: Client) -> str:
    """Leave exactly miner's current hooks, each in the place of its predecessor. Returns what happened, in a line."""
    before = _read(path := Path(client.hooks_path))
    wanted: dict[str, dict[str | None, Settings]] = {event: {} for event in before.get("hooks", {})}
    for event, matcher, seconds in client.hooks:
        wanted.setdefault(event, {})[matcher] = {"type": "command", "command": _command(client), "timeout": seconds}
    hooks = {event: _with_ours(client, before.get("hooks", {}).get(event, []), wanted[event]) for event in wanted}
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
    left = {event: _with_ours(client, groups, {}) for event, groups in before["hooks"].items()}
    ours_alone = {event for event in left if not left[event] and before["hooks"][event]} - {*original.get("hooks", ())}
    after = before | {"hooks": {event: groups for event, groups in left.items() if event not in ours_alone}}
    if not after["hooks"] and "hooks" not in original:
        del after["hooks"]
    _write(path, before, after)
    return f"Removed the hooks from {path}."


def status(client: Client) -> dict[str, Any]:
    """Which events have a miner hook, and what keeps the hooks from working, if anything."""
    settings = _read(Path(client.hooks_path))
    lines = {event: our_commands(groups) for event, groups in settings.get("hooks", {}).items()}
    events = [event for event in dict.fromkeys(each[0] for each in client.hooks) if lines.get(event)]
    programs = {shell.commands(lines[event][0])[0][0] for event in events}
    problems = [f"{name} does not exist" for name in programs if not shutil.which(name)]
    if events and (missing := [event for event, _, _ in client.hooks if not has_hook(client, event)]):
        problems.append(f"no hook on {', '.join(dict.fromkeys(missing))}")
    if "PreToolUse" in events and not has_hook(client, "PreToolUse", "mcp__server__tool"):
        problems.append("no hook on the calls of MCP tools")
    if events and settings.get("disableAllHooks"):
        problems.append('"disableAllHooks" is set')
    return {
        "installed": bool(events),
        "path": client.hooks_path,
        "events": events,
        "problems": problems,
        "disabled": bool(settings.get("disableAllHooks")),
        "untrusted": _untrusted(client, settings),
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


def commands(client: Client) -> set[str]:
    """The command lines of miner's installed hooks."""
    return {
        each for groups in _read(Path(client.hooks_path)).get("hooks", {}).values() for each in our_commands(groups)
    }


def _untrusted(client: Client, settings: Settings) -> list[str]:
    """The events on which the agent skips one of miner's hooks, because the user has not trusted it."""
    found = [
        event
        for event, groups in settings.get("hooks", {}).items()
        for number, group in enumerate(groups)
        if our_commands([group])
        for at, hook in enumerate(group["hooks"])
        if is_ours(hook) and not client.is_trusted(event, (number, at), group.get("matcher"), hook)
    ]
    return list(dict.fromkeys(found))


def _with_ours(client: Client, groups: list[Any], wanted: dict[str | None, Settings]) -> list[Any]:
    """One event's groups, with just the wanted hooks of miner's, by matcher. No other hook changes its position."""
    waiting, vacant = dict(wanted), {"hooks": list[Settings]()}
    result = []
    for group in groups:
        if our_commands([group]):
            matcher = str(group["matcher"]) if group.get("matcher") else None
            hooks = [
                _successor(client, hook, waiting.pop(matcher, PLACEHOLDER)) if is_ours(hook) else hook
                for hook in group["hooks"]
            ]
            hooks = _trimmed(client, hooks, PLACEHOLDER)
            group = group | {"hooks": hooks} if hooks else vacant
        result.append(vacant if client.trusts_by_position and group == vacant else group)
    for matcher, hook in waiting.items():
        free = next((at for at, group in enumerate(result) if group is vacant), len(result))
        result[free : free + 1] = [({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}]
    return _trimmed(client, result, vacant)


def _successor(client: Client, installed: Settings, wanted: Settings) -> Settings:
    """A hook that differs only in its timeout stays, if a change would cost the user's trust in it."""
    is_alike = installed | {"timeout": 0} == wanted | {"timeout": 0}
    return installed if client.trusts_by_position and is_alike else wanted


def _trimmed(client: Client, items: list[Any], gap: object) -> list[Any]:
    """Without the gaps, except those that keep a later item in its position."""
    last = max((at for at, item in enumerate(items) if item is not gap), default=-1)
    return [item for item in items[: last + 1] if item is not gap or client.trusts_by_position]


def _backup(path: Path) -> Path:
    return path.with_name(f"{path.name}.miner-backup")


def _original(path: Path) -> Settings:
    try:
        return _read(_backup(path))
    except MinerError:
        return {}


def _read(path: Path) -> Settings:
    try:
        settings = json.loads(decoded(path.read_bytes()).strip() or "{}")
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
