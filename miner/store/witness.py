"""A small file beside the store that says there was one, so that a lost store is never replaced in silence.

It also holds what must outlive the store: the tombstones, which are digests, and where the backups are.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from miner.store import backup, tombstones
from miner.store.connection import Store
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file


class Witness(NamedTuple):
    tombstones: list[str]
    backups: list[Path]


def refuse_if_lost(database: Path) -> None:
    """Raise if a store was here, and its file is now missing or empty."""
    mined = database.with_name(".mined")  # all that an earlier release left
    was_here = any(map(os.path.exists, locations.witnesses(str(database)))) or (
        database.name == "miner.db" and mined.exists()
    )
    if was_here and not (database.exists() and database.stat().st_size):
        raise lost(database)


def lost(database: Path) -> MinerError:
    try:
        way_back = f"`miner restore` brings back {backup.latest(database)}, and `miner restore --new` starts afresh"
    except MinerError:
        way_back = "`miner restore FILE` brings back a backup, and `miner restore --new` starts afresh"
    state = "empty" if database.exists() else "missing"
    return MinerError(
        f"the store {database} is {state}, so your rules and guards are off. Nothing was changed. {way_back}."
    )


def note(store: Store) -> None:
    """Bring the file up to date. Call it after a change to the tombstones or the backups."""
    content = json.dumps({"tombstones": tombstones.every(store), "backups": list(map(str, backup.elsewhere(store)))})
    for path in locations.witnesses(str(store.path)):
        with suppress(OSError):  # the store itself has the same, and a full disk must not stop reading it
            Path(path).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(Path(path), content.encode())


def is_noted(database: Path) -> bool:
    return os.path.exists(locations.witnesses(str(database))[0])


def read(database: Path) -> Witness:
    for path in locations.witnesses(str(database)):
        with suppress(OSError, ValueError, KeyError, TypeError):
            content = json.loads(Path(path).read_bytes())
            return Witness(list(map(str, content["tombstones"])), list(map(Path, content["backups"])))
    return Witness([], [])
