"""Finds the files that a memory names and that have left its repository. The hook uses it, so it runs no git."""

from __future__ import annotations

import os
import sqlite3

from miner.store.folders import of_project


def missing_files(db: sqlite3.Connection, memory_id: int) -> list[str]:
    """Return the names that once were in the project's repository, and are in none of its checkouts here.

    Without a checkout on this machine nothing is known, so nothing is returned.
    """
    named = db.execute(
        """SELECT name, paths, project_id FROM links JOIN entities ON entities.id = entity_id
           JOIN memories ON memories.id = memory_id WHERE memory_id = ? AND paths != '' ORDER BY name""",
        [memory_id],
    ).fetchall()
    if not named or not (roots := checkouts(db, named[0][2])):
        return []
    return [name for name, paths, _ in named if is_missing(roots, paths.split("\n"))]


def is_missing(roots: list[str], paths: list[str]) -> bool:
    return bool(paths) and not any(os.path.lexists(f"{root}/{path}") for root in roots for path in paths)


def unreviewed(db: sqlite3.Connection) -> list[int]:
    """Return the ids of the confirmed memories that have lost a file since the user last acted on them."""
    rows = db.execute(
        """SELECT memory_id, name FROM links JOIN entities ON entities.id = entity_id
           JOIN memories ON memories.id = memory_id WHERE paths != '' AND withheld = ''
           AND coalesce(touched_at < missing_at, true)"""
    ).fetchall()
    return sorted({memory_id for memory_id, name in rows if name in missing_files(db, memory_id)})


def checkouts(db: sqlite3.Connection, project_id: int) -> list[str]:
    """Return the project's folders that are git checkouts on this machine."""
    return [folder for folder in of_project(db, project_id) if os.path.exists(f"{folder}/.git")]


def warning(missing: list[str]) -> str:
    """Word the mark that such a memory gets. It is empty if no file is missing."""
    return f"possibly outdated: {', '.join(missing)} left the repository" if missing else ""
