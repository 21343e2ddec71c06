"""Decides whether a search through a folder would show lines of a forbidden file."""

from __future__ import annotations

import os
import re

from miner.clients.files import text_of
from miner.guards import files
from miner.guards.checkouts import root_of
from miner.guards.matching import fits
from miner.guards.walk import Run, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_FILES = 50


class Search:
    """`globs` choose files, or with a leading `!` leave them out. `wanted` is empty if only names are printed."""

    def __init__(self, folders: list[str], wanted: str, globs: list[str], skipped: tuple[str, ...]) -> None:
        self.folders, self.wanted = folders, wanted
        globs = [each.replace("**/", "") for glob in globs for each in files.alternatives(glob)]
        self.chosen = [glob for glob in globs if not glob.startswith("!")]
        self.left_out = [glob[1:] for glob in globs if glob.startswith("!")] + list(skipped)

    def shows(self, pattern: str, cwd: str) -> bool:
        """Whether it asks for the forbidden files by name, or would find something in one that lies in its folders."""
        named = [os.path.join(folder, glob) for folder in self.folders for glob in self.chosen]
        if any(files.covers(pattern, path, cwd) for path in files.paths_of(named, cwd)):
            return True
        bases = dict.fromkeys([root_of(cwd) or cwd, *self.folders]) if self.wanted else {}
        return any(self._finds(path, cwd) for base in bases for path in _files_at(pattern, base))

    def _finds(self, path: str, cwd: str) -> bool:
        if not any(path.startswith(folder.rstrip("/") + "/") for folder in self.folders):
            return False
        if any(files.covers(glob, path, cwd) for glob in self.left_out):
            return False
        if self.chosen and not any(fits(path, f"*/{glob}") for glob in self.chosen):
            return False
        try:
            return bool(re.search(self.wanted.replace("\\|", "|"), text_of(path), re.MULTILINE))
        except re.error:
            return self.wanted in text_of(path)


def of_tool(given: dict[str, Any], cwd: str) -> Search:
    folder = resolve(str(given.get("path") or "."), cwd)
    wanted = "(?i)" * bool(given.get("-i")) + str(given.get("pattern", ""))
    shows_lines = given.get("output_mode") == "content" and not given.get("type")
    return Search([folder], wanted if shows_lines else "", str(given.get("glob") or "").split(), _ignored(folder))


def of_commands(runs: list[Run]) -> list[Search]:
    found = []
    for run in runs:
        if run.program != "rg" and not (run.program == "grep" and run.command.has("-r", "-R", "--recursive")):
            continue
        command = run.command
        given = command.values("-e", "--regexp")
        wanted = "(?i)" * command.has("-i", "--ignore-case") + "|".join(given or command.arguments[:1])
        folders = files.paths_of(command.arguments[0 if given else 1 :] or ["."], run.folder)
        globs = command.values("--include", "-g", "--glob")
        skipped = tuple(command.values("--exclude", "--exclude-dir"))
        if run.program == "rg" and not command.has("-u", "--no-ignore"):
            skipped += _ignored(run.folder)
        if run.program == "rg" and not command.has("--hidden", "-.") and not {"-uu", "-uuu"} & {*run.words}:
            skipped += (".*",)
        only_names = command.has("-l", "-L", "-c", "-q", "--files", "--files-with-matches", "--count", "-t", "--type")
        found.append(Search(folders, "" if only_names else wanted, globs, skipped))
    return found


def _ignored(folder: str) -> tuple[str, ...]:
    lines = text_of(os.path.join(root_of(folder), ".gitignore")).splitlines() if root_of(folder) else []
    return tuple(line.strip().strip("/") for line in lines if line.strip("/ ") and not line.startswith(("#", "!")))


def _files_at(pattern: str, base: str) -> list[str]:
    paths = files.paths_of([pattern], base)
    paths += [path for folder in paths if os.path.isdir(folder) for path in files.paths_of(["*"], folder)]
    return [path for path in paths if os.path.isfile(path)][:MOST_FILES]
