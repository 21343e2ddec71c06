"""Finds the repository that a folder belongs to: from git's files if they are there, else from the folder's name."""

from __future__ import annotations

import os
import re
import sys

from miner.text.normalize import printable

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing typing would slow every prompt
    from typing import Literal

    # store/schema.sql explains these.
    FolderKind = Literal["git", "worktree", "versioned", "workspaces", "plain"]

# REPO/.worktrees/NAME and similar layouts: the checkout is the folder above.
NESTED_WORKTREE = r"(.+?)/(?:\.claude/worktrees|\.worktrees|\.conductor)/."
# A folder that holds the worktrees of one repository, and is named after it.
WORKSPACES = r"(.*?/\.codex/worktrees/[^/]+/[^/]+)|(.*?/(?:conductor/workspaces|\.?worktrees|wt)/[^/]+)/."
HOME = r"/(?:(?:Users|home)/[^/]+|root|tmp|private/tmp|Users|home)?"


class Repository:
    """What is known of a folder.

    `kind` is `git` if git's files were read, `workspaces` for a folder of worktrees, and `plain` otherwise.
    `remote` is shared by every clone. `birth` is the first commit in the reflog, which identifies one clone even after
    a rename. `worktree` differs from `root` in a linked worktree.
    """

    def __init__(self, root: str, kind: FolderKind, remote: str = "", birth: str = "", worktree: str = "") -> None:
        self.root = printable(root)
        self.worktree = printable(worktree) or self.root
        self.kind = kind
        self.remote = printable(remote)
        self.birth = birth

    def possible_roots(self) -> list[str]:
        """Return the folders that may be its project's root. Without git's files, any folder above may be."""
        return [self.root] if self.kind == "git" else with_parents(self.root)


def repository_of(folder: str, remote: str = "") -> Repository:
    """The repository of `folder`, which need not exist. `remote` is what a transcript recorded of it."""
    folder = printable(folder)
    if re.match(r"[A-Za-z]:\\", folder):  # a transcript that was written on Windows
        folder = "/" + folder.replace("\\", "/")
    folder = os.path.normpath(folder)
    if not os.path.isabs(folder):
        return Repository(folder, "plain")
    if os.path.isdir(folder):
        folder = os.path.realpath(folder)
    for above in with_parents(folder):
        if found := _read_git(above):
            # A checkout above a folder that is gone, such as one for dotfiles, may be another repository.
            if not remote or remote == found.remote or os.path.isdir(folder):
                return found
            break
    if (nested := re.match(NESTED_WORKTREE, folder)) and not is_home(nested[1]):
        return repository_of(nested[1], remote)
    if workspaces := re.match(WORKSPACES, folder):
        return Repository(workspaces[1] or workspaces[2], "workspaces", remote)
    return Repository(folder, "plain", remote)


def is_same_folder(first: str, second: str) -> bool:
    """Whether two paths are one folder. macOS and Windows pay no heed to case, and macOS none to an accent's form."""
    if first == second or (first.isascii() and second.isascii() and first.lower() != second.lower()):
        return first == second
    if folded(first) != folded(second):
        return False
    if os.path.exists(first) or os.path.exists(second):
        return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)
    return ignores_case(first)


def ignores_case(path: str) -> bool:
    """Whether the path is from a system whose disks usually do."""
    return sys.platform == "darwin" or re.match(r"(?i)/(?:Users|Volumes|(?:mnt/)?[a-z]:?)/", path) is not None


def folded(path: str) -> str:
    import unicodedata  # the hook seldom gets here

    return unicodedata.normalize("NFC", path).casefold()


def with_parents(folder: str) -> list[str]:
    """The folder and its parents, nearest first. It stops below a home folder, which is no project's root."""
    found = [folder]
    while (above := os.path.dirname(found[-1])) != found[-1] and not is_home(above):
        found.append(above)
    return found


def is_home(folder: str) -> bool:
    """Whether unrelated projects live under this folder."""
    return re.fullmatch(HOME, folder) is not None or folder == os.path.expanduser("~")


def _read_git(folder: str) -> Repository | None:
    git, root = os.path.join(folder, ".git"), folder
    if not os.path.isdir(git):
        if not (pointer := _read(git).strip()).startswith("gitdir: "):
            return None
        git = os.path.normpath(os.path.join(folder, pointer.removeprefix("gitdir: ")))
        if os.path.basename(os.path.dirname(git)) == "worktrees":
            git = os.path.dirname(os.path.dirname(git))
            root = os.path.dirname(git) if os.path.basename(git).startswith(".") else git.removesuffix(".git")
    first_commit = re.match(r"0+ ([0-9a-f]+) ", _read(os.path.join(git, "logs", "HEAD"), 200))
    remote = _origin(_read(os.path.join(git, "config")), root)
    return Repository(os.path.realpath(root), "git", remote, first_commit[1] if first_commit else "", folder)


def _origin(config: str, root: str) -> str:
    section = config.partition('[remote "origin"]')[2].partition("\n[")[0]
    return remote_name(url[1], root) if (url := re.search(r"\burl ?= ?(.+)", section)) else ""


def remote_name(url: str, root: str) -> str:
    """host/owner/name, the same over SSH and HTTPS, and without any credentials."""
    address = url.strip(' "\r').rpartition("://")[2].rpartition("@")[2]
    if address.startswith("."):
        address = os.path.normpath(os.path.join(root, address))
    return address.replace(":", "/").rstrip("/").removesuffix(".git").lower()


def _read(path: str, limit: int = 65536) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(limit)
    except (OSError, ValueError):
        return ""
