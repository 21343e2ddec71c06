"""The settings that recall needs, loaded quickly enough for the hook.

Parsing and validating config.toml would double the hook's time. So `load_config` runs only when the file has
changed, and its result is cached as JSON beside the store.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress

import miner
from miner.config.defaults import RecallDefaults
from miner.system import locations
from miner.system.errors import MinerError

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing typing would slow every prompt
    from collections.abc import Sequence
    from typing import Any

CACHE_FILE = ".settings"


class Settings(RecallDefaults):
    """The `[recall]` table and the exclusions, as they are now. While the file is invalid, the last valid ones."""

    exclude_projects: Sequence[str] = ()
    exclude_paths: Sequence[str] = ()

    def __init__(self) -> None:
        vars(self).update(_current_values())


def _current_values() -> dict[str, Any]:
    try:
        with open(locations.config(), "rb") as file:
            source = f"{miner.__version__} {file.read().hex()}"
    except OSError:
        return {}
    cache_path = os.path.join(locations.home(), CACHE_FILE)
    try:
        with open(cache_path, "rb") as file:
            cached_source, values = json.load(file)
    except (OSError, ValueError):
        cached_source, values = "", {}
    if cached_source != source:
        with suppress(MinerError):  # `miner config` and `miner doctor` report it
            values = _validated_values()
        with suppress(OSError):  # a full or read-only disk costs only time
            _save(cache_path, [source, values])
    return dict(values)


def _validated_values() -> dict[str, Any]:
    from miner.config.settings import as_table, load_config

    config = load_config()
    exclusions = {"exclude_projects": config.sources.exclude_projects, "exclude_paths": config.sources.exclude_paths}
    return as_table(config.recall) | exclusions


def _save(path: str, content: object) -> None:
    from pathlib import Path

    from miner.system.files import replace_file

    if os.path.isdir(locations.home()):
        replace_file(Path(path), json.dumps(content).encode())
