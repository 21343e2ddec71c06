"""Runs the daemon as a systemd user unit or, on macOS, as a launchd agent."""

import os
import plistlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from miner.admin.install import executable
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file

UNIT = "miner.service"
LABEL = "local.miner"
# A service gets none of the shell's variables. These decide which files it uses.
FOLDER_VARIABLES = """
MINER_HOME CLAUDE_CONFIG_DIR CODEX_HOME HF_HOME HF_HUB_CACHE XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME
"""


@dataclass(frozen=True)
class State:
    path: str
    installed: bool
    active: bool


def path() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist"
    return Path(locations.absolute(os.environ.get("XDG_CONFIG_HOME") or "~/.config"), "systemd/user", UNIT)


def state() -> State:
    installed = path().exists()
    return State(str(path()), installed, installed and not _manage("status"))


def install() -> str:
    """Write the service's file, and start or restart it. Returns a line that says what happened."""
    program = executable("miner")
    environment = {
        name: locations.absolute(value) for name in FOLDER_VARIABLES.split() if (value := os.environ.get(name))
    }
    environment["PATH"] = os.environ.get("PATH", os.defpath)
    render = launchd_agent if sys.platform == "darwin" else systemd_unit
    replace_file(path(), render(program, environment), mode=0o644)
    _manage("stop")
    if failure := _manage("reload") or _manage("start"):
        return f"Wrote {path()}, but could not start it ({failure}). Until it starts, run `miner run` yourself."
    return f"Installed and started {path()}."


def uninstall() -> str:
    """Stop the service and remove its file. Returns a line that says what happened."""
    if not path().exists():
        return "The service is not installed."
    if (failure := _manage("stop")) and state().active:
        raise MinerError(f"could not stop the service: {failure}")
    path().unlink()
    _manage("reload")
    return f"Removed {path()}."


def systemd_unit(program: str, environment: dict[str, str]) -> bytes:
    if unusable := set(program) & set("\"'\\\n"):
        raise MinerError(f"systemd cannot run {program}, whose path holds {min(unusable)!r}. Install miner elsewhere.")
    settings = [f"ExecStart={_quoted(program)} run"]
    settings += [f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()]
    template = Path(locations.packaged(f"systemd/{UNIT}")).read_text(encoding="utf-8")
    return os.fsencode(template.replace("ExecStart=/usr/bin/env miner run", "\n".join(settings)))


def launchd_agent(program: str, environment: dict[str, str]) -> bytes:
    template = plistlib.loads(Path(locations.packaged(f"launchd/{LABEL}.plist")).read_bytes())
    return plistlib.dumps(template | {"ProgramArguments": [program, "run"], "EnvironmentVariables": environment})


def _quoted(value: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})
    return f'"{value.translate(escapes)}"'


def _manage(action: str) -> str | None:
    """Ask the service manager to start, stop, reload or report. Returns its complaint, if it fails."""
    if sys.platform == "darwin":
        domain = f"gui/{os.getuid()}"
        manager = ["launchctl"]
        actions = {
            "start": ["bootstrap", domain, str(path())],
            "stop": ["bootout", f"{domain}/{LABEL}"],
            "status": ["print", f"{domain}/{LABEL}"],
        }
    else:
        manager = ["systemctl", "--user"]
        actions = {
            "start": ["enable", "--now", UNIT],
            "stop": ["disable", "--now", UNIT],
            "status": ["is-active", UNIT],
            "reload": ["daemon-reload"],
        }
    if action not in actions:
        return None
    try:
        done = subprocess.run([*manager, *actions[action]], capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{manager[0]}: {getattr(error, 'strerror', 'no answer')}"
    return f"{manager[0]}: {done.stderr.strip() or f'status {done.returncode}'}" if done.returncode else None
