"""Adds miner's hooks to an agent's settings, and takes them out again, leaving all else as it was."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.text import shell

Settings = dict[str, Any]

PROGRAM = "miner-hook"
TIMEOUT_SECONDS = 5
AGENT_NAMES = {"claude": "Claude Code", "codex": "Codex"}
WHEN_THEY_WORK = {"claude": "They work from the next session.", "codex": "Trust them in Codex's /hooks to use them."}
# Each agent's events, with the tools that they are limited to.
EVENTS = {
    "claude": {
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": "Bash|Read|Edit|Write|MultiEdit|NotebookEdit",
        "PostToolUse": "Bash",
        "PostToolUseFailure": None,
    },
    "codex": {"SessionStart": None, "UserPromptSubmit": None, "PreToolUse": "Bash|apply_patch", "PostToolUse": "Bash"},
}


def settings_path(agent: str) -> Path:
    return (
        Path(locations.codex_dir(), "hooks.json") if agent == "codex" else Path(locations.claude_dir(), "settings.json")
    )


def install(agent: str) -> str:
    """Leave exactly one miner hook on each event. Returns a line that says what happened."""
    hook = {"type": "command", "command": _command(agent), "timeout": TIMEOUT_SECONDS}
    before = _read(path := settings_path(agent))
    hooks = {event: _without_ours(groups) for event, groups in before.get("hooks", {}).items()}
    for event, matcher in EVENTS[agent].items():
        ours = ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}
        groups = before.get("hooks", {}).get(event, [])
        in_place = ours in groups and len(_our_commands(groups)) == 1
        hooks[event] = groups if in_place else [*hooks.get(event, []), ours]
    if hooks == before.get("hooks"):
        return f"The hooks are already in {path}."
    _write(path, before, before | {"hooks": hooks})
    return f"Added hooks to {path}. {WHEN_THEY_WORK[agent]}"


def uninstall(agent: str) -> str:
    """Containers that only miner needed go too. Returns a line that says what happened."""
    path = settings_path(agent)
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


def status(agent: str) -> dict[str, Any]:
    """Which events have a miner hook, and what keeps the hooks from working, if anything."""
    settings = _read(settings_path(agent))
    commands = {event: _our_commands(groups) for event, groups in settings.get("hooks", {}).items()}
    events = [event for event in EVENTS[agent] if commands.get(event)]
    programs = {shell.commands(commands[event][0])[0][0] for event in events}
    problems = [f"{name} does not exist" for name in programs if not shutil.which(name)]
    if events and (missing := [event for event in EVENTS[agent] if event not in events]):
        problems.append(f"no hook on {', '.join(missing)}")
    if events and settings.get("disableAllHooks"):
        problems.append('"disableAllHooks" is set')
    return {"installed": bool(events), "path": str(settings_path(agent)), "events": events, "problems": problems}


def installed_for() -> list[str]:
    """The agents whose settings name the hook, even in a file that cannot be parsed."""
    paths = {agent: settings_path(agent) for agent in EVENTS}
    return [agent for agent, path in paths.items() if path.is_file() and PROGRAM.encode() in path.read_bytes()]


def executable(name: str) -> str:
    """The absolute path of one of miner's programs: that of this installation, wherever else the PATH leads."""
    folders = [os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")]
    if found := shutil.which(name, path=os.pathsep.join(folders)) or shutil.which(name):
        return os.path.abspath(found)
    raise MinerError(f"{name} is not installed beside miner. Install miner again.")


def _command(agent: str) -> str:
    """The agent may be started from a desktop, without the shell's variables."""
    home = [f"MINER_HOME={shlex.quote(locations.home())}"] if os.environ.get("MINER_HOME") else []
    return " ".join([*home, shlex.quote(executable(PROGRAM)), *(["--codex"] if agent == "codex" else [])])


def _is_ours(hook: Any) -> bool:
    command = hook.get("command") if isinstance(hook, dict) else None
    return isinstance(command, str) and [*map(shell.program, shell.commands(command))] == [PROGRAM]


def _hooks_in(group: Any) -> list[Any]:
    return group["hooks"] if isinstance(group, dict) and isinstance(group.get("hooks"), list) else []


def _our_commands(groups: list[Any]) -> list[str]:
    return [hook["command"] for group in groups for hook in _hooks_in(group) if _is_ours(hook)]


def _has_ours(settings: Settings) -> bool:
    return any(map(_our_commands, settings.get("hooks", {}).values()))


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        if not _our_commands([group]):
            kept.append(group)
        elif others := [hook for hook in group["hooks"] if not _is_ours(hook)]:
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
    # The backup is the file as it was without miner, so a later change of miner's own does not replace it.
    if path.exists() and not (_backup(path).exists() and _has_ours(before)):
        replace_file(_backup(path), path.read_bytes())
    replace_file(path, (json.dumps(after, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace"))
