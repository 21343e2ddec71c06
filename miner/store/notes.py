"""The files that agents keep through the memory tool. Call the writing functions in a transaction."""

import re
from itertools import count

from miner.store.connection import Store
from miner.system import clock


def of_project(store: Store, project_id: int | None) -> dict[str, str]:
    """Each file's path and text."""
    return dict(store.execute("SELECT path, text FROM notes WHERE project_id IS ? ORDER BY path", [project_id]))


def save(store: Store, project_id: int | None, path: str, text: str, at: str | None = None) -> int:
    values = {"project_id": project_id, "path": path, "text": text, "updated_at": at or clock.now()}
    if note_id := find(store, project_id, path):
        store.execute(
            "UPDATE notes SET text = :text, updated_at = :updated_at WHERE id = :id", values | {"id": note_id}
        )
        return note_id
    return store.insert("notes", **values)


def find(store: Store, project_id: int | None, path: str) -> int:
    """The file's id, or 0."""
    return store.value("SELECT id FROM notes WHERE project_id IS ? AND path = ?", [project_id, path]) or 0


def move(store: Store, project_id: int | None, path: str, new_path: str) -> None:
    store.execute("UPDATE notes SET path = ? WHERE project_id IS ? AND path = ?", [new_path, project_id, path])


def make_room(store: Store, source_id: int, target_id: int, label: str) -> None:
    """Before two projects merge, move each file whose path clashes with the target's into a folder of its own."""
    moving, staying = of_project(store, source_id), of_project(store, target_id)
    name = re.sub(r"\W+", "-", label)
    folders = (f"/memories/from-{name}-{number}" if number > 1 else f"/memories/from-{name}" for number in count(1))
    free = next(folder for folder in folders if not any(_clash(folder, path) for path in moving | staying))
    for path in moving:
        if any(_clash(path, other) for other in staying):
            move(store, source_id, path, free + path.removeprefix("/memories"))


def _clash(path: str, other: str) -> bool:
    """Whether two paths are equal, or one lies under the other."""
    return f"{path}/".startswith(f"{other}/") or f"{other}/".startswith(f"{path}/")


def delete(store: Store, note_id: int) -> None:
    store.execute("DELETE FROM notes WHERE id = ?", [note_id])


def parts(store: Store, note_id: int) -> dict[int, str]:
    """The id and summary of each memory that the file holds."""
    query = "SELECT id, summary FROM note_parts JOIN memories ON id = memory_id WHERE note_id = ?"
    return dict(store.execute(query, [note_id]))


def set_parts(store: Store, note_id: int, memory_ids: set[int]) -> None:
    """A memory that no file holds any more goes too, unless the user has acted on it."""
    dropped = parts(store, note_id).keys() - memory_ids
    store.execute("DELETE FROM note_parts WHERE note_id = ?", [note_id])
    store.conn.executemany("INSERT INTO note_parts VALUES (?, ?)", [(note_id, each) for each in memory_ids])
    store.conn.executemany(
        """DELETE FROM memories WHERE id = ? AND origin = 'agent' AND touched_at IS NULL
           AND NOT EXISTS (SELECT 1 FROM note_parts WHERE memory_id = memories.id)""",
        [(each,) for each in dropped],
    )
