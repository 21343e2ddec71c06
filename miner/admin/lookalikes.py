"""Finds projects that may be one repository, although nothing on disk proves it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise

from miner.store import projects
from miner.store.connection import Store
from miner.store.projects import Folder
from miner.system.repository import with_parents

# What people add to the name of a second copy, as in shop2, shop-old or "shop copy".
COPY_SUFFIX = re.compile(r"(?:[-_. ]*(?:v?\d+|\(\d+\))|[-_. ]+(?:old|new|copy|clone|backup|bak|main))+$")
MOST_NAMESAKES = 10


def lookalikes(store: Store) -> list[tuple[str, str]]:
    """Return the names of pairs of projects that look like one repository. Of many namesakes, only neighbours pair."""
    pairs = (sorted(pair, key=lambda folder: folder.project) for pair in _candidates(projects.every_folder(store)))
    return sorted({(a.project, b.project) for a, b in pairs if a.project != b.project and _look_alike(a, b)})


def _candidates(folders: list[Folder]) -> Iterator[tuple[Folder, Folder]]:
    """The folders that share a name or the name of a remote, or of which one lies in the other."""
    by_path, namesakes = {folder.path: folder for folder in folders}, defaultdict(list)
    for folder in folders:
        yield from ((by_path[above], folder) for above in with_parents(folder.path) if above in by_path)
        namesakes["folder", _stem(folder.path)].append(folder)
        if folder.remote:
            namesakes["remote", os.path.basename(folder.remote)].append(folder)
    for group in namesakes.values():
        yield from combinations(group, 2) if len(group) <= MOST_NAMESAKES else pairwise(group)


def _look_alike(first: Folder, second: Folder) -> bool:
    if first.remote and second.remote:  # such as a fork
        return os.path.basename(first.remote) == os.path.basename(second.remote)
    outer, inner = sorted((first, second), key=lambda folder: len(folder.path))
    is_inside = outer.kind == "versioned" and inner.kind != "git" and inner.path.startswith(outer.path + "/")
    return is_inside or _stem(first.path) == _stem(second.path)


def _stem(path: str) -> str:
    name = os.path.basename(path).lower()
    return re.sub(r"[-_. ]", "", COPY_SUFFIX.sub("", name)) or name
