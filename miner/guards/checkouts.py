"""Knows which branch a folder is on, while a command line switches branches and adds worktrees."""

import os
import re

from miner.guards.command import Command
from miner.guards.matching import ANY_BRANCH
from miner.system.repository import with_parents


def root_of(folder: str) -> str:
    """Return the checkout or worktree that holds the folder, or an empty string."""
    if not os.path.isabs(folder):
        return ""
    return next((above for above in with_parents(folder) if os.path.exists(os.path.join(above, ".git"))), "")


class Checkouts:
    """The branches that the line has checked out so far. An empty name stands for an unknown branch."""

    def __init__(self, at_start: str | None = None) -> None:
        """`at_start` is the branch of a call in the past. Without it, git's files are read."""
        self._at_start = at_start
        self._roots: dict[str, str] = {}
        self._branches: dict[str, str] = {}
        self._previous: dict[str, str] = {}

    def follow(self, command: Command, folder: str) -> None:
        """Note the command's effect on the branches, if it has one."""
        given = command.arguments[1:]
        created = command.values("-b", "-B", "--create", "--force-create", "--orphan")
        if command.name == "git worktree" and given[:1] == ["add"] and given[1:]:
            path = os.path.normpath(os.path.join(folder, os.path.expanduser(given[1])))
            self._branches[path] = [*created, *given[2:], os.path.basename(path)][0]
        elif command.name in ("git checkout", "git switch"):
            if created or command.has("--detach"):
                self._switch(folder, "".join(created[:1]))
            elif len(given) == 1 and (command.name == "git switch" or not names_files(command, folder)):
                self._switch(folder, given[0].partition("/")[2] if command.has("-t", "--track") else given[0])
        elif command.name == "git branch" and command.has("--move") and len(given) == 1:
            self._switch(folder, given[0])
        elif command.name == "gh pr" and given[:1] == ["checkout"]:
            self._switch(folder, "")

    def spell_out_push(self, push: Command, folder: str) -> None:
        """Rewrite a push's arguments as its remote and the branches that it changes there."""
        remote, *refspecs = push.arguments[1:] or ["origin"]
        if any(refspec.startswith("+") for refspec in refspecs):
            push.options["--force"] = []
        if push.has("--all", "--mirror"):
            refspecs = [ANY_BRANCH]
        elif not refspecs and not push.has("--tags"):
            refspecs = ["HEAD"]
        targets = [refspec.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for refspec in refspecs]
        # A substitution in this place nearly always asks git for the current branch.
        current = self.branch(folder) if {"HEAD", "@", "$()"}.intersection(targets) else ""
        push.arguments[1:] = [remote, *(current if each in ("HEAD", "@", "$()") else each for each in targets)]

    def _switch(self, folder: str, branch: str) -> None:
        root = self._root(folder)
        branch = self._previous.get(root, "") if branch == "-" else branch
        self._previous[root] = self.branch(folder)
        self._branches[root] = branch

    def _root(self, folder: str) -> str:
        if "$" in folder:
            return folder
        if folder not in self._roots:
            self._roots[folder] = root_of(folder)
        root = self._roots[folder]
        return next((above for above in with_parents(folder) if above in self._branches or above == root), folder)

    def branch(self, folder: str) -> str:
        root = self._root(folder)
        if root not in self._branches and self._at_start is not None:
            return self._at_start
        if root in self._branches or not os.path.isabs(root):
            return self._branches.get(root, "")
        return _first_line(os.path.join(_git_folder(root), "HEAD")).removeprefix("ref: refs/heads/")


def names_files(checkout: Command, folder: str) -> bool:
    """Whether a `git checkout` restores files, rather than switching to a branch."""
    given = checkout.arguments[1:]
    if checkout.has("-b", "-B", "--orphan") or not given:
        return False
    if checkout.values("--") or len(given) > 1:
        return True
    name, root = given[0], root_of(folder)
    if root and _is_branch(name, root):
        return False
    path = os.path.normpath(os.path.join(folder, name))
    if os.path.exists(path) or re.search(r"\*|[A-Za-z_]\.[A-Za-z]\w*$|/$", name):
        return True
    # A deleted file is still in the index, where two bytes for its length come before its path.
    entry = re.escape(path.removeprefix(f"{root}/").encode(errors="replace"))
    return bool(root and re.search(b"(?s)\0." + entry + b"[\0/]", _bytes(os.path.join(_git_folder(root), "index"))))


def _is_branch(name: str, root: str) -> bool:
    git = _git_folder(root)
    git = os.path.join(git, _first_line(os.path.join(git, "commondir")))
    packed = _bytes(os.path.join(git, "packed-refs")).decode(errors="replace")
    refs = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
    return any(os.path.isfile(os.path.join(git, ref)) or f" {ref}\n" in packed for ref in refs)


def _git_folder(root: str) -> str:
    git = os.path.join(root, ".git")
    # In a worktree or a submodule, it is a file that points there.
    return os.path.join(root, _first_line(git).removeprefix("gitdir: ")) if os.path.isfile(git) else git


def _first_line(path: str) -> str:
    return _bytes(path, 4096).decode(errors="replace").partition("\n")[0].strip()


def _bytes(path: str, most: int = -1) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(most)
    except (OSError, ValueError):
        return b""
