"""Deletes miner's data. MINER_HOME may also hold other files, so only those with miner's own names are deleted."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from miner.store import backup, witness
from miner.store.connection import Store
from miner.store.locks import mining_lock
from miner.system import daemon_socket, locations
from miner.system.errors import MinerError

OWN = (
    "miner.db*",
    "miner.sock",
    "backups/*.db*",
    "backups/.*.partial",
    "contexts",
    "scribe",
    ".checked",
    ".mined",
    ".reminded",
    ".settings",
    "agent-folders",
    "consent.json",
    "daemon.lock",
    "mining.lock",
    "journal.lock",
)
OWN_LOGS = ("mining.log*", "daemon.log*", "hook.log*")


def erase() -> str:
    """Delete the store, its backups, the logs and the config. Returns a line that says what happened."""
    if running := daemon_socket.ping():
        raise MinerError(f"the daemon is running (process {running.get('pid')}). Stop it, and run this again.")
    home, logs, config = Path(locations.home()), Path(locations.logs()), Path(locations.config())
    with mining_lock(Path(locations.database())):
        elsewhere = _backups_elsewhere(Path(locations.database()))
        found = [
            path for folder, names in ((home, OWN), (logs, OWN_LOGS)) for name in names for path in folder.glob(name)
        ]
        for path in [
            *found,
            *map(Path, locations.witnesses(locations.database())),
            config,
            *config.parent.glob("config.before-*.toml"),
        ]:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    for folder in (home / "backups", logs, logs.parent, config.parent, home):
        with suppress(OSError):  # it holds something else
            folder.rmdir()
    left = sorted({path for path in (*elsewhere, *home.glob("backups/*")) if not backup.is_deleted(path)})
    advice = "".join(
        f"\nThis backup stays, with your conversations in it, until you delete it: {path}" for path in left
    )
    return f"Deleted miner's data. The embedding model stays in the shared Hugging Face cache.{advice}"


def _backups_elsewhere(database: Path) -> list[Path]:
    found = witness.read(database).backups
    for path in (database, *backup.backups(database)):
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as copy:
            found += backup.elsewhere(Store(path, copy))
    return found
