"""Rewrites a config.toml of an earlier release, once. The defaults that it spelled out would keep better ones away."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from miner.system import locations
from miner.system.files import replace_file

# What `miner config --init` wrote in releases 0.1 and 0.2, with each value that a key has had.
SPELLED_OUT: dict[str, dict[str, list[Any]]] = {
    "sources": {"paths": [[]], "codex": [True], "exclude_projects": [[]], "exclude_paths": [[]]},
    "schedule": {"interval": ["15m"], "debounce": ["2s"]},
    "retention": {"days": [0]},
    "embedding": {"backend": ["onnx"], "model": ["all-MiniLM-L6-v2"]},
    "scribe": {
        "backend": ["offline"],
        "model": ["claude-haiku-5-5"],
        "base_url": ["https://api.anthropic.com"],
        "api_key_env": ["ANTHROPIC_API_KEY"],
        "command": [[]],
        "timeout": ["3m"],
        "tokens_per_session": [30_000],
        "tokens_per_day": [3_000_000],
        "tokens_per_backfill": [2_000_000],
        "input_price": [0.10],
        "output_price": [0.50],
    },
    "recall": {
        "notice": [True],
        "session_start_characters": [2500],
        "session_characters": [3600, 3000],
        "minimum_confidence": [0.15],
    },
}
OLD_HEADING = "# miner's settings, each at its default. Every key is optional."
HEADING = "# miner's settings. A key that is left out or commented out has its default."
# Nobody types this many defaults by hand, so such a file came from `--init` even if its heading is gone.
FROM_INIT = 5

log = logging.getLogger(__name__)


def upgraded(text: str) -> str:
    """Return the file's text without those defaults and the keys that are gone, and save it beside a copy."""
    try:
        document = tomlkit.parse(text)
    except (TOMLKitError, RecursionError):
        return text  # loading it names the mistake
    tables = {name: table for name, table in document.items() if isinstance(table, dict)}
    usual = [
        (table, key)
        for name, table in tables.items()
        for key, values in SPELLED_OUT.get(name, {}).items()
        if key in table and table[key] in values
    ]
    for table, key in usual if OLD_HEADING in text or len(usual) >= FROM_INIT else ():
        del table[key]
    tables.get("scribe", {}).pop("batches", None)
    if (new := tomlkit.dumps(document).replace(OLD_HEADING, HEADING)) != text:
        path = Path(locations.config())
        copy = path.with_name("config.before-0.3.toml")
        with suppress(OSError):  # a file that cannot be written is upgraded each time that it is read
            if not copy.exists():
                shutil.copy(path, copy)
            replace_file(path, new.encode())
            log.warning("%s no longer spells out the old defaults. The file as it was is now %s.", path, copy.name)
    return new
