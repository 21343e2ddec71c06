"""Asks git which files a repository has, and which it has lost."""

import logging
import os
import subprocess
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


def _paths(checkout: str, command: str, *options: str) -> list[str]:
    arguments = ["git", "-C", checkout, "--git-dir=.git", command, "--name-only", "-z", *options]
    try:
        done = subprocess.run(arguments, capture_output=True, check=True, timeout=TIMEOUT_SECONDS)
    except (OSError, subprocess.SubprocessError) as error:
        log.info("Could not list the files of %s: %s", checkout, error)
        return []
    return done.stdout.decode(errors="replace").split("\0")[:-1]
