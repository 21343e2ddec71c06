"""Runs the daemon as a systemd user unit or, on macOS, as a launchd agent."""

import os
import plistlib
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from miner.admin.install import executable
from miner.system import daemon_socket, locations
from miner.system.errors import MinerError
from miner.system.files import replace_file

UNIT = "miner.service"
LABEL = "local.miner"
START_SECONDS, RETRY_SECONDS = 12, 0.5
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
    other = _answering_daemon()
    if failure := _manage("reload") or _start() or _await_daemon(other):
        return f"Wrote {path()}, but could not start it ({failure}). Until it runs, run `miner run` yourself."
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


def _start() -> str | None:
    """Start the service. launchd refuses a job for some seconds after it was stopped, so on macOS this retries."""
    deadline = time.monotonic() + START_SECONDS
    while (failure := _manage("start")) and sys.platform == "darwin" and time.monotonic() < deadline:
        time.sleep(RETRY_SECONDS)
    return failure


def _await_daemon(other: int | None) -> str | None:
    """Wait until a daemon besides `other` answers. A service manager reports success even if it exits at once."""
    deadline = time.monotonic() + START_SECONDS
    while (pid := _answering_daemon()) in (None, other):
        if time.monotonic() > deadline:
            if pid:
                return f"another daemon is running, as process {pid}"
            return f"the daemon does not answer; `miner doctor` and {locations.logs()} may say why"
        time.sleep(RETRY_SECONDS)
    return None


def _answering_daemon() -> int | None:
    return (daemon_socket.ping() or {}).get("pid")


def _quoted(value: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})
    return f'"{value.translate(escapes)}"'


def _manage(action: Literal["start", "stop", "reload", "status"]) -> str | None:
    """Run the action through systemctl or launchctl. Returns the error message, or None if it worked."""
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
