"""Finds projects that may be one repository, although nothing on disk proves it."""

import os
import re
from itertools import combinations

from miner.store import projects
from miner.store.connection import Store
from miner.store.projects import Folder

# What people add to the name of a second copy, as in shop2, shop-old or "shop copy".
COPY_SUFFIX = re.compile(r"(?:[-_. ]*(?:v?\d+|\(\d+\))|[-_. ]+(?:old|new|copy|clone|backup|bak|main))+$")


def lookalikes(store: Store) -> list[tuple[str, str]]:
    """Return the names of each pair of projects that look like one repository."""
    pairs = combinations(projects.every_folder(store), 2)
    return sorted({(a.project, b.project) for a, b in pairs if a.project != b.project and _look_alike(a, b)})


def _look_alike(first: Folder, second: Folder) -> bool:
    if first.remote and second.remote:  # such as a fork
        return os.path.basename(first.remote) == os.path.basename(second.remote)
    outer, inner = sorted((first, second), key=lambda folder: len(folder.path))
    is_inside = outer.kind == "versioned" and inner.kind != "git" and inner.path.startswith(outer.path + "/")
    return is_inside or _stem(first.path) == _stem(second.path)


def _stem(path: str) -> str:
    name = os.path.basename(path).lower()
    return re.sub(r"[-_. ]", "", COPY_SUFFIX.sub("", name)) or name
