"""Decides whether a search through a folder would show lines of a forbidden file."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cached_property

from miner.clients.files import text_of
from miner.guards import files
from miner.guards.checkouts import root_of
from miner.guards.matching import fits
from miner.guards.walk import Run, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from miner.guards.command import Command

MOST_FILES, MOST_FOLDERS = 50, 60
CLASSES = {
    **{"alpha": "A-Za-z", "upper": "A-Z", "lower": "a-z", "digit": "0-9", "alnum": "A-Za-z0-9", "word": r"\w"},
    **{
        "space": r"\s",
        "blank": r" \t",
        "xdigit": "0-9A-Fa-f",
        "punct": r"!-/:-@\[-`{-~",
        "print": " -~",
        "graph": "!-~",
    },
}


class Search:
    """`globs` choose files, or with a leading `!` leave them out.

    `wanted` is a regular expression for the lines that are printed, or None if only names are.
    """

    def __init__(self, folders: list[str], wanted: str | None, globs: list[str], skipped: tuple[str, ...]) -> None:
        self.folders, self.wanted = folders, wanted
        globs = [each.replace("**/", "") for glob in globs for each in files.alternatives(glob)]
        self.chosen = [glob for glob in globs if not glob.startswith("!")]
        self.left_out = [glob[1:] for glob in globs if glob.startswith("!")] + list(skipped)

    def shown(self, pattern: str, cwd: str) -> list[str]:
        """The forbidden files that it asks for by name, or that lie in its folders and hold something that it seeks."""
        named = [os.path.join(folder, glob) for folder in self.folders for glob in self.chosen]
        found = [path for path in files.paths_of(named, cwd) if files.covers(pattern, path, cwd)]
        bases = [] if self.wanted is None else [root_of(cwd) or cwd, *self._bases]
        paths = dict.fromkeys(path for base in bases for path in _files_at(pattern, base))
        return found + [path for path in list(paths)[:MOST_FILES] if self._finds(path, cwd)]

    @cached_property
    def _bases(self) -> list[str]:
        """Where a relative path is looked for: in the searched folders' checkouts, and in the nearest below them."""
        found = list(self.folders)
        for folder in found:
            with suppress(OSError, ValueError), os.scandir(folder) as entries:
                below = (each for each in entries if each.name not in files.DISPOSABLE and each.name != ".git")
                found += sorted(each.path for each in below if each.is_dir(follow_symlinks=False))
            if len(found) > MOST_FOLDERS:
                break
        return [*filter(None, map(root_of, self.folders)), *found[:MOST_FOLDERS]]

    def _finds(self, path: str, cwd: str) -> bool:
        if not any(path.startswith(folder.rstrip("/") + "/") for folder in self.folders):
            return False
        if any(files.covers(glob, path, cwd) for glob in self.left_out):
            return False
        if self.chosen and not any(fits(path, f"*/{glob}") for glob in self.chosen):
            return False
        try:
            return any(map(re.compile(self.wanted or "").search, text_of(path).splitlines()))
        except re.error:  # what it would show is unknown
            return True


def of_tool(given: dict[str, Any], cwd: str) -> Search:
    folder = resolve(str(given.get("path") or "."), cwd)
    wanted = "(?i)" * bool(given.get("-i")) + _translated(str(given.get("pattern", "")), is_basic=False)
    shows_lines = given.get("output_mode") == "content" and not given.get("type")
    return Search([folder], wanted if shows_lines else None, str(given.get("glob") or "").split(), _ignored(folder))


def of_commands(runs: list[Run]) -> list[Search]:
    found = []
    for run in runs:
        if run.program != "rg" and not (run.program == "grep" and run.command.has("-r", "-R", "--recursive")):
            continue
        command = run.command
        given = command.values("-e", "--regexp")
        wanted = _wanted(command, given or command.arguments[:1])
        folders = files.paths_of(
            command.arguments[0 if given or command.has("-f", "--file") else 1 :] or ["."], run.folder
        )
        globs = command.values("--include", "-g", "--glob")
        skipped = tuple(command.values("--exclude", "--exclude-dir"))
        if run.program == "rg" and not command.has("-u", "--no-ignore"):
            skipped += _ignored(run.folder)
        if run.program == "rg" and not command.has("--hidden", "-.") and not {"-uu", "-uuu"} & {*run.words}:
            skipped += (".*",)
        only_names = command.has("-l", "-L", "-c", "-q", "--files", "--files-with-matches", "--count", "-t", "--type")
        found.append(Search(folders, None if only_names else wanted, globs, skipped))
    return found


def _wanted(command: Command, patterns: list[str]) -> str:
    if command.has("-f", "--file"):
        return ""
    is_basic = command.program == "grep" and not command.has("-E", "-P", "--extended-regexp", "--perl-regexp")
    is_fixed = command.has("-F", "--fixed-strings")
    wanted = "|".join(re.escape(each) if is_fixed else _translated(each, is_basic) for each in patterns)
    if command.has("-x", "--line-regexp"):
        wanted = f"^(?:{wanted})$"
    elif command.has("-w", "--word-regexp"):
        wanted = rf"(?<!\w)(?:{wanted})(?!\w)"
    ignores_case = command.has("-i", "--ignore-case") or "(?i)" in wanted
    ignores_case |= command.has("-S", "--smart-case") and wanted.islower()
    wanted = wanted.replace("(?i)", "")
    return "(?i)" * ignores_case + (f"^(?!.*(?:{wanted}))" if command.has("-v", "--invert-match") else wanted)


def _translated(pattern: str, is_basic: bool) -> str:
    """A POSIX expression in Python's syntax. In a basic one, the signs `(){}|+?` are special only after a backslash."""

    def piece(found: re.Match[str]) -> str:
        text = found[0]
        if text.startswith("["):
            inner = re.sub(r"\[:(\w+):\]|\[", lambda each: CLASSES.get(each[1], r"\["), text[1:])
            return f"[{inner}"
        if is_basic and text[-1] in "(){}|+?":
            return text[1:] or f"\\{text}"
        return r"\b" if text in (r"\<", r"\>") else text

    return re.sub(r"\[\^?\]?(?:\[:\w+:\]|[^\]]){0,200}+\]|\\.|[(){}|+?]", piece, pattern)


def _ignored(folder: str) -> tuple[str, ...]:
    lines = text_of(os.path.join(root_of(folder), ".gitignore")).splitlines() if root_of(folder) else []
    return tuple(line.strip().strip("/") for line in lines if line.strip("/ ") and not line.startswith(("#", "!")))


def _files_at(pattern: str, base: str) -> list[str]:
    paths = files.paths_of([pattern], base)
    paths += [path for folder in paths if os.path.isdir(folder) for path in files.paths_of(["*"], folder)]
    return [path for path in paths if os.path.isfile(path)][:MOST_FILES]
