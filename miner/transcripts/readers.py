"""Picks the reader for a transcript."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from miner import clients
from miner.transcripts.reader import Reader


def reader_for(path: Path, start: bytes) -> Reader[Any]:
    """The reader of the agent that wrote a file which begins with `start`. Claude Code's, if no other knows it.

    Each agent in `clients.NAMES` has a module of that name in this folder, with its reader as `READER`.
    """
    readers: dict[str, type[Reader[Any]]] = {
        name: import_module(f"miner.transcripts.{name}").READER for name in clients.NAMES
    }
    chosen = next((each for each in readers.values() if each.recognises(path.name, start)), readers[clients.DEFAULT])
    return chosen(os.fsencode(path.name.partition(".jsonl")[0]).decode(errors="replace"))
