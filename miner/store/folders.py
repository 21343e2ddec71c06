"""Which project a folder belongs to. Mining and the hook both ask here, so they agree."""

import os
import sqlite3

from miner.system.repository import Repository, is_same_folder, repository_of


def project_of(connection: sqlite3.Connection, folder: str) -> int | None:
    """The id of the known project that holds `folder`, which need not exist. Writes nothing."""
    return match(connection, repository_of(folder)) if folder else None


def match(connection: sqlite3.Connection, repository: Repository, versioned: bool = False) -> int | None:
    """The known project of this repository. `versioned` says that a transcript saw a git branch in its folder."""
    rows = _related(connection, repository)
    replaced = [row for row in rows if row[0] == repository.root and is_another(repository, *row[3:])]
    rows = [row for row in rows if row not in replaced]
    known = {path: (project_id, kind) for path, project_id, kind, _, _ in rows}
    for above in repository.possible_roots():
        if above in known and (above == repository.root or not versioned or known[above][1] != "plain"):
            return int(known[above][0])
    lowered = {path.lower(): path for path in known}
    for above in repository.possible_roots():
        alike = [lowered[above.lower()]] if above.lower() in lowered else [] if above.isascii() else known
        for path in (path for path in alike if is_same_folder(path, above)):
            if above == repository.root or not versioned or known[path][1] != "plain":
                return int(known[path][0])
    for path, project_id, kind, remote, birth in rows:
        is_clone = remote and _without_port(remote) == _without_port(repository.remote)
        is_renamed = kind == "git" and birth and birth == repository.birth and not os.path.exists(f"{path}/.git")
        if is_clone or is_renamed:
            return int(project_id)
    return _match_by_name(known, repository)


def is_another(repository: Repository, remote: str, birth: str) -> bool:
    """Whether the repository has taken the place of the one that was seen in its folder with this remote and birth."""
    if remote and remote == repository.remote:
        return False
    if birth and repository.birth:
        return birth != repository.birth
    # Git drops old reflog entries, so the birth may be unknown. A repository that only changed owner keeps its name.
    return bool(remote and repository.remote) and os.path.basename(remote) != os.path.basename(repository.remote)


def of_project(connection: sqlite3.Connection, project_id: int) -> list[str]:
    return [path for (path,) in connection.execute("SELECT path FROM folders WHERE project_id = ?", [project_id])]


def _without_port(remote: str) -> str:
    """A server has other ports for SSH and for HTTPS."""
    host, *rest = remote.split("/")
    return "/".join([host, *rest[len(rest) > 1 and rest[0].isdigit() :]])


def _related(connection: sqlite3.Connection, repository: Repository) -> list[tuple[str, int, str, str, str]]:
    """The folders that `match` may choose. SQLite folds only ASCII letters, so any other path is compared with all."""
    roots, ending = [*repository.possible_roots()], "/" + os.path.basename(repository.root)
    name = os.path.basename(repository.remote)
    return connection.execute(
        f"""SELECT path, project_id, kind, remote, birth FROM folders
            WHERE ?1 OR substr(remote, -length(?2)) = ?2 OR birth = ?3 OR substr('/' || path, -length(?4)) = ?4
               OR path COLLATE NOCASE IN ({", ".join("?" * len(roots))}) ORDER BY path""",
        [not "".join(roots).isascii(), name or None, repository.birth or None, ending, *roots],
    ).fetchall()


def _match_by_name(known: dict[str, tuple[int, str]], repository: Repository) -> int | None:
    """Match a folder of worktrees with the only checkout of the same name, whichever was seen first."""
    name = os.path.basename(repository.root)
    namesakes = [entry for path, entry in known.items() if os.path.basename(path) == name]
    projects = {project_id for project_id, _ in namesakes}
    only_workspaces = all(kind == "workspaces" for _, kind in namesakes)
    return projects.pop() if len(projects) == 1 and (repository.kind == "workspaces" or only_workspaces) else None
