"""Checks a tool call against the guards that the user switched on."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from miner.clients.hook_event import EDITORS, HookEvent
from miner.system.repository import lineage
from miner.text import shell

# Spellings that mean the same, by program.
SYNONYMS = {
    "npm": {"i": "install", "add": "install", "t": "test"},
    "pnpm": {"i": "install"},
    "bun": {"i": "install"},
    "git push": {"-f": "--force"},
    "git commit": {"-n": "--no-verify"},
    "git add": {"--all": "-A"},
    "rm": {"--recursive": "-r", "-R": "-r", "--force": "-f"},
}
# Options that stand before a subcommand and take a value.
VALUED = ("-C", "-c", "-R", "--repo", "--cwd", "--prefix", "--filter", "--dir", "--git-dir", "--work-tree", "--context")
MESSAGES = ("-m", "-am", "--message", "--title", "--body")
SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
LAUNCHERS = (["npx"], ["bunx"], ["uvx"], ["uv", "run"], ["poetry", "run"], ["pnpm", "exec"], ["bundle", "exec"])
WRITERS = ("rm", "mv", "tee", "touch", "truncate")
READERS = ("cat", "head", "tail", "less", "more", "source", ".", "bat", "cp", "sed", "grep", "rg", "awk")


class Guard:
    """Stops a `command`, an `edit` of a path, any `read` of one, or a command until a `step` has run."""

    def __init__(self, memory_id: int, summary: str, kind: str, patterns: str, step: str = "") -> None:
        self.memory_id, self.summary, self.kind, self.step = memory_id, summary, kind, step
        self.patterns = patterns.split("\n")

    def stops(self, event: HookEvent, steps_done: set[int]) -> bool:
        """Whether the call is denied. `steps_done` follows the session: it holds the guards whose step has run."""
        if self.kind == "step":
            return self._lacks_step(event, steps_done)
        if self.kind == "command":
            return any(self._names(words, event.cwd) for words in shell.commands(event.command))
        written, read = _files(event)
        touched = written + read if self.kind == "read" else written
        return any(_covers(pattern, path, event.cwd) for pattern in self.patterns for path in touched)

    def after_failure(self, event: HookEvent, steps_done: set[int]) -> None:
        """A step that failed does not count as done."""
        if self.step and any(map(self._is_step, shell.commands(event.command))):
            steps_done.discard(self.memory_id)

    def as_json(self) -> dict[str, object]:
        return {"kind": self.kind, "patterns": self.patterns, "step": self.step or None, "check": self.describe()}

    def _is_step(self, words: list[str]) -> bool:
        """Lenient, where a ban is strict: `bun run verify` and `uv run pytest` do for `bun verify` and `pytest`."""
        launched = [words[len(launcher) :] for launcher in LAUNCHERS if words[: len(launcher)] == launcher]
        return any(_matches(_without_run(self.step.split()), _without_run(each)) for each in (words, *launched) if each)

    def describe(self) -> str:
        listed = " or ".join(f"`{pattern}`" for pattern in self.patterns)
        if self.kind == "step":
            return f"requires `{self.step}` since the last edit before {listed}"
        return {"command": "forbids", "edit": "forbids editing", "read": "forbids reading"}[self.kind] + f" {listed}"

    def _lacks_step(self, event: HookEvent, steps_done: set[int]) -> bool:
        if event.tool in EDITORS:
            steps_done.discard(self.memory_id)
        for words, targets in shell.steps(event.command):
            if words and self._is_step(words):
                steps_done.add(self.memory_id)
            elif words and self._names(words, event.cwd) and self.memory_id not in steps_done:
                return True
            elif any(_is_inside(path, event.cwd) for path in _written(words, targets)):
                steps_done.discard(self.memory_id)
        return False

    def _names(self, words: list[str], cwd: str) -> bool:
        if cwd and shell.program(words) == "git" and "push" in words:
            words = _with_branch(words, cwd)
        return any(_matches(pattern.split(), words) for pattern in self.patterns)


def _matches(pattern: list[str], words: list[str]) -> bool:
    """Whether the command runs the pattern's program and subcommand, with all of its other words and options."""
    (program, wanted, wanted_options), (actual, given, options) = _parts(pattern), _parts(words)
    rest = iter(given[1:])
    return (
        program == actual
        and wanted_options <= options
        and (not wanted or (bool(given) and fnmatchcase(given[0], wanted[0])))
        and all(any(fnmatchcase(word, one) for word in rest) for one in wanted[1:])
    )


def _parts(words: list[str]) -> tuple[str, list[str], set[str]]:
    """A command's program, its plain arguments and its options, each in one spelling."""
    if shell.program(words).startswith("python") and words[1:2] == ["-m"] and words[2:]:
        words = words[2:]
    program = shell.program(words)
    program = {"pip3": "pip", "python3": "python"}.get(program, program)
    plain: list[str] = []
    options: set[str] = set()
    for before, word in zip(words, words[1:], strict=False):
        if before in MESSAGES or (before in VALUED and not plain):
            continue
        if word.startswith("--"):
            options |= {word, word.partition("=")[0]}
        elif word.startswith("-"):
            options |= {f"-{letter}" for letter in word[1:]}
        else:
            plain.append(word)
    same = SYNONYMS.get(program) or SYNONYMS.get(" ".join([program, *plain[:1]]), {})
    if program == "git" and plain[:1] == ["push"]:
        options |= {"--force" for word in plain if word.startswith("+")}
        plain = [word.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for word in plain]
    return program, [same.get(word, word) for word in plain], {same.get(option, option) for option in options}


def _without_run(words: list[str]) -> list[str]:
    return [words[0], *words[2:]] if shell.program(words) in SCRIPT_RUNNERS and words[1:2] == ["run"] else words


def _with_branch(words: list[str], folder: str) -> list[str]:
    """A push that names no branch pushes the one that is checked out."""
    plain = _parts(words)[1]
    if plain[:1] != ["push"] or plain[2:] not in ([], ["HEAD"]) or {"-C", "--tags"} & set(words):
        return words
    try:
        with open(os.path.join(_checkout(folder), ".git", "HEAD"), errors="replace") as head:
            return [*words, head.read(300).strip().removeprefix("ref: ")]
    except OSError:
        return words


def _checkout(folder: str) -> str:
    return next((above for above in lineage(folder) if os.path.exists(os.path.join(above, ".git"))), folder)


def _files(event: HookEvent) -> tuple[list[str], list[str]]:
    """The files that the call writes, and those that it reads."""
    if not event.command:
        return (event.paths, []) if event.tool in EDITORS else ([], event.paths)
    written: list[str] = []
    read: list[str] = []
    folder = event.cwd
    for words, targets in shell.steps(event.command):
        written += [os.path.join(folder, path) for path in _written(words, targets)]
        if shell.program(words) in READERS:
            searches = shell.program(words) in ("grep", "rg", "sed", "awk")
            read += [os.path.join(folder, path) for path in _operands(words)[searches:]]
        elif words[:1] == ["cd"] and words[1:]:
            folder = os.path.join(folder, words[1])
    return written, read


def _written(words: list[str], targets: list[str]) -> list[str]:
    program = shell.program(words)
    if program in WRITERS:
        return targets + _operands(words)
    if program == "sed" and any(word.startswith(("-i", "--in-place")) for word in words):
        return targets + _operands(words)[1:]
    return targets + _operands(words)[-1:] if program == "cp" else targets


def _operands(words: list[str]) -> list[str]:
    return [word for word in words[1:] if word and not word.startswith("-")]


def _is_inside(path: str, folder: str) -> bool:
    return not path.startswith(("/", "~", "$")) or (bool(folder) and path.startswith(folder.rstrip("/") + "/"))


def _covers(pattern: str, path: str, cwd: str) -> bool:
    """Whether the pattern names the file or a folder that holds it. A relative one matches at any depth."""
    pattern, path = os.path.expanduser(pattern).removeprefix("./").rstrip("/"), os.path.normpath(path)
    if not pattern.startswith("/"):
        # A project that happens to lie under /srv/dist is not itself the `dist` that a guard means.
        pattern, path = f"*/{pattern}", "/" + path.removeprefix(os.path.dirname(_checkout(cwd)))
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
