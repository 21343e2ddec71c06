"""The transcript files: how far each was read, and what was wrong with it."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from miner.store.connection import Store, transaction

PROBLEMS_PER_FILE = 100


@dataclass(frozen=True)
class Problem:
    """A line that was skipped or, with line 0, a file that could not be read."""

    path: str
    line: int
    reason: str


def digest(path: str) -> str:
    """Hash a path, so that the store can track an excluded or purged file without holding its name."""
    return hashlib.blake2b(os.fsencode(path), digest_size=12).hexdigest()


def stamps(store: Store) -> dict[str, str]:
    """For each file that was read to its end, the hash of its path and its inode, size and time."""
    return dict(store.execute("SELECT digest, stamp FROM files WHERE stamp != '' AND NOT gone"))


def cursor(store: Store, path: str, inode: int, size: int) -> str:
    """Where to go on reading. A file that changed in any way but by growing starts over."""
    row = store.execute("SELECT cursor, stamp FROM files WHERE digest = ?", [digest(path)]).fetchone()
    saved, stamp = row or ("", "")
    old_inode, old_size, _ = map(int, stamp.split()) if stamp else (inode, 0, 0)
    return str(saved) if old_inode == inode and old_size < size else ""


def unread_bytes(store: Store, path: str, stamp: str) -> int:
    """How much of the file, which now has this stamp, the next read will go through."""
    row = store.execute("SELECT cursor, stamp FROM files WHERE digest = ? AND NOT gone", [digest(path)]).fetchone()
    saved_cursor, saved_stamp = row or ("", "")
    if saved_stamp == stamp:
        return 0
    inode, size, _ = map(int, stamp.split())
    if saved_cursor and saved_stamp and cursor(store, path, inode, size):
        return size - int(saved_stamp.split()[1])
    return size


def ensure(store: Store, path: str, restart: bool) -> int:
    """The file's id. With `restart`, what was seen in it counts as gone until it is seen again."""
    file_id: int | None = store.value("SELECT id FROM files WHERE digest = ?", [digest(path)])
    if file_id is None:
        return store.insert("files", digest=digest(path))
    if restart:
        store.execute("UPDATE sightings SET stale = 1 WHERE file_id = ?", [file_id])
        store.execute("UPDATE files SET skipped = 0, withheld = 0 WHERE id = ?", [file_id])
        store.execute("DELETE FROM problems WHERE file_id = ?", [file_id])
    return file_id


def named(store: Store, path: str) -> int:
    """The id of a file that an import names, and that this machine may never have had."""
    return int(store.value("SELECT id FROM files WHERE path = ?", [path]) or store.insert("files", path=path, gone=1))


def describe(store: Store, file_id: int, path: str, problems: Mapping[int, str], skipped: int) -> None:
    """Record the file's path, and the lines of it that were skipped."""
    readable = os.fsencode(path).decode(errors="backslashreplace")
    store.execute("UPDATE files SET path = ?, skipped = skipped + ? WHERE id = ?", [readable, skipped, file_id])
    if problems:
        room = PROBLEMS_PER_FILE - store.value("SELECT count(*) FROM problems WHERE file_id = ? AND line", [file_id])
        rows = [(file_id, line, reason) for line, reason in problems.items() if line == 0 or (room := room - 1) >= 0]
        store.conn.executemany("INSERT OR REPLACE INTO problems VALUES (?, ?, ?)", rows)


def advance(store: Store, file_id: int, cursor: str, stamp: str, withheld: bool) -> None:
    """Save how far the file was read. The stamp is empty until its end is reached."""
    store.execute(
        """UPDATE files SET cursor = ?1, stamp = ?2, withheld = withheld OR ?3, gone = 0,
                            outdated = outdated AND ?2 = '' WHERE id = ?4""",
        [cursor, stamp, withheld, file_id],
    )


def rewind_withheld(store: Store) -> None:
    """Have the files of which something was kept out read again."""
    store.execute("DELETE FROM excluded_sessions")
    store.execute("UPDATE files SET cursor = '', stamp = '' WHERE withheld")


def mark_outdated(store: Store) -> None:
    """Have every file read again from its start, so that its stored events are corrected."""
    store.execute("UPDATE files SET cursor = '', stamp = '', outdated = 1 WHERE digest IS NOT NULL")


def is_outdated(store: Store, path: str) -> bool:
    return bool(store.value("SELECT outdated FROM files WHERE digest = ?", [digest(path)]))


def note_state(store: Store, scanned: Iterable[str], faults: Mapping[str, str]) -> None:
    """Record which files are gone, and which could not be read."""
    present = set(map(digest, scanned))
    known = store.execute("SELECT id, digest, path FROM files WHERE NOT gone AND path != ''").fetchall()
    gone = [(file_id,) for file_id, name, path in known if name not in present and not os.path.lexists(path)]
    faulty = store.execute("SELECT id, digest, path FROM files JOIN problems ON id = file_id WHERE line = 0")
    healed = [(file_id,) for file_id, name, path in faulty if name in present or _is_fine(path)]
    if gone or healed or faults:
        with transaction(store):
            store.conn.executemany("UPDATE files SET gone = 1 WHERE id = ?", gone)
            store.conn.executemany("DELETE FROM problems WHERE file_id = ? AND line = 0", healed + gone)
            for path, reason in faults.items():
                describe(store, ensure(store, path, restart=False), path, {0: reason}, 0)


def problems(store: Store) -> list[Problem]:
    rows = store.execute(
        "SELECT path, line, reason FROM problems JOIN files ON id = file_id ORDER BY line > 0, path, line"
    )
    return [Problem(*row) for row in rows]


def _is_fine(path: str) -> bool:
    return not os.path.lexists(path) or (os.path.isdir(path) and os.access(path, os.R_OK | os.X_OK))
