"""Asks git which files a repository has, which it has lost, and where its history starts."""

import logging
import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 5
# Only this many of the latest commits that deleted a file are read, since a whole history can take minutes.
DELETING_COMMITS = 500


def stamp(checkout: str) -> int:
    """Return a number that changes when HEAD moves, without running git. It is 0 if that is not recorded."""
    with suppress(OSError):
        return os.stat(f"{checkout}/.git/logs/HEAD").st_mtime_ns
    return 0


def paths_named(checkout: str, name: str) -> list[str]:
    """Return the committed files and folders whose path ends with `name`: present ones first, then deleted ones."""
    ending = f"/{name}/"
    fitting = (f"/{path}/" for path in _known_paths(checkout, stamp(checkout)) if name in path)
    return list(dict.fromkeys(path[1 : path.index(ending) + len(ending) - 1] for path in fitting if ending in path))


@lru_cache(maxsize=4)
def _known_paths(checkout: str, head_stamp: int) -> list[str]:
    """`head_stamp` is only part of the cache's key."""
    present = _paths(checkout, "ls-tree", "-r", "HEAD")
    deletions = ("log", "--diff-filter=D", "--no-renames", "--format=", f"--max-count={DELETING_COMMITS}")
    return present + _paths(checkout, *deletions) if present else []


def first_commit(checkout: str) -> str:
    """Return the commit that the history starts with, which all full clones share. It is empty if unknown."""
    if not os.path.exists(f"{checkout}/.git") or os.path.exists(f"{checkout}/.git/shallow"):
        return ""
    return _output(checkout, "rev-list", "--max-parents=0", "--first-parent", "HEAD").strip()


def tracked(checkout: str, patterns: Sequence[str]) -> list[str]:
    """Return the files that fit one of the patterns, and that git tracks or would add. An ignored one is private."""
    return _output(checkout, "ls-files", "--cached", "--others", "--exclude-standard", "-z", "--", *patterns).split(
        "\0"
    )[:-1]


def first_written(checkout: str, name: str, text: str) -> int | None:
    """Return the time of the commit that brought the text into the file, in seconds since 1970."""
    times = _output(checkout, "log", "--format=%at", f"-S{text}", "--", name).split()
    return int(times[-1]) if times else None


def branches(checkout: str) -> list[str]:
    """Return the names of the local branches, if the folder is a checkout."""
    if not os.path.exists(f"{checkout}/.git"):
        return []
    return _output(checkout, "for-each-ref", "--format=%(refname:short)", "refs/heads").split()


def _paths(checkout: str, command: str, *options: str) -> list[str]:
    return _output(checkout, command, "--name-only", "-z", *options).split("\0")[:-1]


def _output(checkout: str, *arguments: str) -> str:
    command = ["git", "-C", checkout, "--git-dir=.git", *arguments]
    try:
        done = subprocess.run(command, capture_output=True, check=True, timeout=TIMEOUT_SECONDS)
    except (OSError, subprocess.SubprocessError) as error:
        log.info("Could not read the history of %s: %s", checkout, error)
        return ""
    return done.stdout.decode(errors="replace")
