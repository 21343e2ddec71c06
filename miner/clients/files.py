"""Reads an agent's own files. One that is missing or unusable counts as empty, as it does for the agent."""

from __future__ import annotations

import json
import os

from miner.text.decoding import decoded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LARGEST_FILE = 200_000


def text_of(path: str, largest: int | None = LARGEST_FILE) -> str:
    try:
        if not os.path.isfile(path) or (largest and os.path.getsize(path) > largest):
            return ""
        with open(path, "rb") as file:
            data = file.read()
    except (OSError, ValueError):
        return ""
    return decoded(data, "replace")


def settings_in(path: str) -> dict[str, Any]:
    try:
        settings = json.loads(text_of(path))
    except (ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def upwards(folder: str) -> list[str]:
    """The folder and all above it, nearest first."""
    found = [folder] if os.path.isabs(folder) else []
    while found and (above := os.path.dirname(found[-1])) != found[-1]:
        found.append(above)
    return found
