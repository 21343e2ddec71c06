"""Projects and the folders that they were seen in."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from miner.store import notes
from miner.store.connection import Store, transaction
from miner.store.folders import is_another, match, project_of
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.repository import Repository, is_home, is_same_folder, repository_of, with_parents
from miner.text.normalize import one_line, printable
from miner.text.redact import redact

if TYPE_CHECKING:
    from miner.system.repository import FolderKind

# A folder without git that holds one of these is a project, and its subfolders are part of it.
PROJECT_FILES = (
    ".hg",
    ".svn",
    ".jj",
    "README.md",
    "Makefile",
    "package.json",
    "pyproject.toml",
    "Cargo.toml",
    "go.mod",
)


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    folders: list[str]
    sessions: int
    memories: int


class Folder(NamedTuple):
    project: str
    path: str
    kind: FolderKind
    remote: str


def every_folder(store: Store) -> list[Folder]:
    """The folders of all projects, without their worktrees, in the order of the projects' names."""
    rows = store.execute(
        """SELECT name, path, kind, remote FROM folders JOIN projects ON projects.id = project_id
           WHERE kind != 'worktree' ORDER BY name"""
    )
    return [Folder(*row) for row in rows]


def every(store: Store) -> list[Project]:
    rows = store.execute(
        """SELECT id, name, (SELECT json_group_array(path) FROM folders WHERE project_id = projects.id),
                  (SELECT count(DISTINCT agent || name) FROM sessions WHERE project_id = projects.id AND subagent = ''),
                  (SELECT count(*) FROM memories WHERE project_id = projects.id AND status = 'active')
           FROM projects ORDER BY name"""
    )
    return [Project(id, name, sorted(json.loads(folders)), *counts) for id, name, folders, *counts in rows]


def exists(store: Store, project_id: int) -> bool:
    return bool(store.value("SELECT 1 FROM projects WHERE id = ?", [project_id]))


def name_of(store: Store, project_id: int) -> str:
    return str(store.value("SELECT name FROM projects WHERE id = ?", [project_id]))


def resolve(store: Store, name_or_folder: str, create: bool = False) -> int:
    """The id of the project with this name, or that holds this folder. With `create`, a new folder becomes one."""
    if named := store.value("SELECT id FROM projects WHERE name = ?", [printable(name_or_folder)]):
        return int(named)
    folder = locations.absolute(name_or_folder)
    # A mistyped name must not pass for a subfolder of the project that the user stands in.
    if name_or_folder.startswith(("/", "~", ".")) or os.path.isdir(folder):
        if create:
            return ensure(store, folder)
        if found := project_of(store.conn, folder):
            return found
    raise MinerError(f'there is no project "{name_or_folder}". `miner project list` shows their names and folders.')


def resolve_if_given(store: Store, name_or_folder: str | None, create: bool = False) -> int | None:
    """Like `resolve`, for an option that may have been left out."""
    return resolve(store, name_or_folder, create) if name_or_folder else None


def ensure(store: Store, folder: str, versioned: bool = False, remote: str = "") -> int:
    """The id of the folder's project, which is created if need be.

    `versioned` says that a transcript saw a git branch there, and `remote` is the one that it recorded.
    """
    repository = repository_of(folder, remote)
    kind = "versioned" if versioned and repository.kind == "plain" else repository.kind
    with transaction(store):
        _set_aside_replaced(store, repository)
        project_id = match(store.conn, repository, versioned)
        if project_id is None or _is_only_a_parent(store, project_id, repository):
            # A folder that is gone may have been a worktree, so its remote is the better name.
            is_gone = repository.kind == "plain" and repository.remote and not os.path.isdir(repository.root)
            named = os.path.join(os.path.dirname(repository.root), os.path.basename(repository.remote))
            is_a_sibling = is_gone and repository.root.lower().startswith(named.lower() + "-")
            project_id = store.insert("projects", name=_free_name(store, named if is_a_sibling else repository.root))
        project_id = _join_strays(store, project_id, repository)
        _adopt_subfolders(store, project_id, repository.root, kind)
        # A worktree outside the checkout is noted too: once it is deleted, nothing else ties it to the project.
        is_outside = repository.root not in with_parents(repository.worktree)
        rows = [(repository.root, kind)]
        if is_outside:
            rows.append((repository.worktree, "worktree"))
        store.conn.executemany(
            """INSERT INTO folders (path, project_id, kind, remote, birth) VALUES (?, ?, ?, ?, ?)
               ON CONFLICT (path) DO UPDATE SET kind = excluded.kind, remote = excluded.remote, birth = excluded.birth
               WHERE excluded.kind = 'git' OR kind = 'plain' OR (kind != 'git' AND remote = '')""",
            [(path, project_id, kind, repository.remote, repository.birth) for path, kind in rows],
        )
    return project_id


def create(store: Store, name: str) -> int:
    """Add a project without folders. A name that is taken gets a number."""
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    free = next(each for each in names if not _is_taken(store, each))
    return store.insert("projects", name=free)


def merge(store: Store, source_id: int, target_id: int) -> None:
    """Move all that belongs to one project to another, and drop the first."""
    if source_id == target_id:
        raise MinerError(f'both are the project "{name_of(store, target_id)}" already. See `miner project list`.')
    with transaction(store):
        notes.make_room(store, source_id, target_id, name_of(store, source_id))
        for table, column in store.references("projects"):
            store.execute(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", [target_id, source_id])
        store.execute("DELETE FROM projects WHERE id = ?", [source_id])


def rename(store: Store, project_id: int, name: str) -> None:
    with transaction(store):
        if not (name := one_line(name)):
            raise MinerError("the new name is empty. Give one, as in `miner project rename OLD NEW`.")
        if store.value("SELECT id FROM projects WHERE name = ? AND id != ?", [name, project_id]):
            raise MinerError(f'there is a project "{name}" already. `miner project merge` joins the two.')
        store.execute("UPDATE projects SET name = ? WHERE id = ?", [name, project_id])


def _free_name(store: Store, root: str) -> str:
    """Return an unused name for a project: its folder's name, with as many parent folders as make it unique."""
    parts = one_line(redact(root)).strip("/").split("/")
    longer = ["/".join(parts[-length:]) for length in range(1, len(parts) + 1)]
    numbered = (f"{parts[-1] or 'root'}-{number}" for number in count(2))
    return next(name for names in (longer, numbered) for name in names if name and not _is_taken(store, name))


def _is_taken(store: Store, name: str) -> bool:
    return bool(store.value("SELECT 1 FROM projects WHERE name = ?", [name]))


def _set_aside_replaced(store: Store, repository: Repository) -> None:
    """Rename the stored folder if another repository now lies there. The old one can still be found by its remote."""
    row = store.execute("SELECT project_id, remote, birth FROM folders WHERE path = ?", [repository.root]).fetchone()
    if row and is_another(repository, *row[1:]):
        former = f"{repository.root} (formerly, {row[0]})"
        store.execute("UPDATE OR REPLACE folders SET path = ? WHERE path = ?", [former, repository.root])


def _join_strays(store: Store, project_id: int, repository: Repository) -> int:
    """Merge the projects that turn out to be this one, and return the id of the one that stays.

    Such a project is the same folder in another case, or has the same remote and no checkout of its own.
    """
    rows = store.execute(
        """SELECT project_id, path, remote = :remote AND remote != '' FROM folders
           WHERE project_id != :id AND (path = :root COLLATE NOCASE OR remote = :remote AND remote != '')""",
        {"id": project_id, "root": repository.root, "remote": repository.remote},
    ).fetchall()
    has_checkout = "SELECT 1 FROM folders WHERE project_id = ? AND kind = 'git'"
    for other_id in {each for each, path, is_clone in rows if is_clone or is_same_folder(path, repository.root)}:
        is_ours = repository.kind == "git" or store.value(has_checkout, [project_id])
        if not store.value(has_checkout, [other_id]) or any(each == other_id and not clone for each, _, clone in rows):
            merge(store, other_id, project_id)
        elif not is_ours:
            merge(store, project_id, other_id)
            project_id = other_id
    return project_id


def _is_only_a_parent(store: Store, project_id: int, repository: Repository) -> bool:
    """Whether the project matched only as a folder without git above this one, and shows no sign of being a project."""
    kinds = dict(store.execute("SELECT path, kind FROM folders WHERE project_id = ?", [project_id]))
    nearest = next((folder for folder in with_parents(repository.root) if folder in kinds), None)
    if nearest in (None, repository.root) or kinds[nearest] != "plain":
        return False
    return not any(os.path.exists(f"{nearest}/{name}") for name in PROJECT_FILES)


def _adopt_subfolders(store: Store, project_id: int, root: str, kind: str) -> None:
    """Merge into this project the projects that were seen earlier, and turn out to be its subfolders."""
    if kind == "plain" or is_home(root):
        return
    rows = store.execute(
        """SELECT project_id FROM folders WHERE project_id != :id GROUP BY project_id
           HAVING min(instr(path, :root || '/') = 1 AND kind IN ('plain', 'versioned'))""",
        {"id": project_id, "root": root},
    ).fetchall()
    # When only a transcript says that the folder was in git, several projects below it may each be a repository.
    if kind != "versioned" or len(rows) == 1:
        for (subfolder_id,) in rows:
            merge(store, subfolder_id, project_id)
