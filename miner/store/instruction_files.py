"""Remembers which memories the user chose for each instruction file, such as a CLAUDE.md."""

import json
from typing import NamedTuple

from miner.store.connection import Store, transaction
from miner.text.normalize import printable


class Choice(NamedTuple):
    """The memories with these ids, plus the pinned ones if asked. With neither, all that apply in the project."""

    project_id: int | None
    memory_ids: tuple[int, ...] = ()
    pinned: bool = False
    no_global: bool = False


def save(store: Store, path: str, choice: Choice) -> None:
    with transaction(store):
        store.execute(
            "INSERT OR REPLACE INTO instruction_files VALUES (?, ?, ?, ?, ?)",
            [printable(path), choice.project_id, json.dumps(choice.memory_ids), choice.pinned, choice.no_global],
        )


def every(store: Store) -> dict[str, Choice]:
    rows = store.execute("SELECT path, project_id, memory_ids, pinned, no_global FROM instruction_files")
    return {
        path: Choice(project_id, tuple(json.loads(ids)), bool(pinned), bool(no_global))
        for path, project_id, ids, pinned, no_global in rows
    }
