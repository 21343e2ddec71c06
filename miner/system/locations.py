"""Where miner keeps its files."""

import os
import sys

# The shorter of the limits of Linux (107 bytes) and macOS.
LONGEST_SOCKET_PATH = 103


def home() -> str:
    """The folder of the store."""
    return _own("XDG_DATA_HOME", "~/.local/share", "Application Support")


def database() -> str:
    return os.path.join(home(), "miner.db")


def config() -> str:
    return os.path.join(_own("XDG_CONFIG_HOME", "~/.config", "Application Support"), "config.toml")


def logs() -> str:
    """The folder of the log files."""
    return os.path.join(_own("XDG_STATE_HOME", "~/.local/state", "Logs"), "logs")


def witnesses(store: str) -> list[str]:
    """The files that say that this store has existed. One lies outside its folder, in case all of that goes."""
    found = [f"{store}.seen"]
    if store == database() and os.path.dirname(logs()) != home():
        found.append(os.path.join(os.path.dirname(logs()), "miner.db.seen"))
    return found


def socket() -> str:
    """The daemon's socket: beside the store or, if that path is too long, in a private folder under /tmp."""
    path = os.fsencode(os.path.join(os.path.realpath(home()), "miner.sock"))
    if len(path) <= LONGEST_SOCKET_PATH:
        return os.fsdecode(path)
    import zlib

    # Not TMPDIR, which differs between a service and the shell that runs the hook.
    return f"/tmp/miner-{os.getuid()}/{zlib.crc32(path):08x}{zlib.adler32(path):08x}.sock"


def packaged(name: str) -> str:
    """A file that ships with miner, such as config/default.toml."""
    return os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "data", name)


def absolute(path: str) -> str:
    """Return the absolute path, with a leading `~` expanded."""
    return os.path.abspath(os.path.expanduser(path))


def _own(variable: str, usual: str, on_macos: str) -> str:
    if chosen := os.environ.get("MINER_HOME"):
        return absolute(chosen)
    base = absolute(f"~/Library/{on_macos}") if sys.platform == "darwin" else _from_environment(variable, usual)
    return os.path.join(base, "miner")


def _from_environment(variable: str, default: str) -> str:
    return absolute(os.environ.get(variable) or default)
