"""Follows a command line from step to step, to know in which folder and on which branch each command runs."""

from __future__ import annotations

import os

from miner.guards import later_words, programs
from miner.guards.checkouts import Checkouts, root_of
from miner.guards.command import Command, spelled
from miner.guards.variables import Variables
from miner.text import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LONGEST_PATH = 1024
LONGEST_FED = 1_000_000
REMEMBERED_FOLDERS = MOST_FED_FILES = 16


class Run:
    """A command that a step runs, or may run: its own, a wrapper's, or one that starts at a later word."""

    def __init__(self, step: shell.Step, words: list[str], folder: str, launcher: list[str]) -> None:
        self.step, self.words = step, words
        self.program = spelled(words[0])[0] if words else ""
        self.launcher = launcher  # the words before it, if another program starts it
        self.folder = folder
        self.shell_folder = folder  # where redirections lead, which `git -C` does not change
        self.branch = ""
        self.fed = ""  # the text that reaches it through a here-document, a pipe or a substitution
        self.fed_files: list[str] = []  # the files whose text reaches it in that way
        self._command: Command | None = None

    @property
    def command(self) -> Command:
        self._command = self._command or Command(self.words)
        return self._command

    @property
    def code(self) -> str:
        """The code that an interpreter is given on the line."""
        text = "\n".join([*self.words, self.fed]) if self.program in programs.INTERPRETERS else ""
        return text if "(" in text else ""

    @property
    def is_patching(self) -> bool:
        if self.program == "patch":  # as a later word, it is more often a subcommand, as in `npm version patch`
            return not self.launcher or bool(self.fed or self.step.inputs)
        return self.program == "apply_patch" or (self.program == "git" and self.command.name in ("git apply", "git am"))

    @property
    def printed(self) -> str:
        """The text that it is known to print."""
        if self.program in ("echo", "printf"):
            text = " ".join(self.words[2:] if self.words[1:2] in (["-n"], ["-e"]) else self.words[1:])
            has_escapes = self.program == "printf" or self.words[1:2] == ["-e"]
            return (text.replace("\\n", "\n") if has_escapes else text) + f"\n{self.fed}"
        return self.fed if self.program in ("cat", "tee", "") else ""

    @property
    def printed_files(self) -> list[str]:
        """The files that it is known to print."""
        if self.program not in ("cat", "tee", "echo", "printf", ""):
            return []
        named = [*self.step.inputs, *(self.command.arguments if self.program == "cat" else ())]
        return [resolve(path, self.folder) for path in named[:MOST_FED_FILES]] + self.fed_files


def walk(line: str, cwd: str, checkouts: Checkouts, depth: int = 0) -> Iterator[Run]:
    # The folders that each subshell has been in, the current one last. A `cd` ends with its subshell.
    visited: dict[tuple[int, ...], list[str]] = {(): [cwd]}
    earlier: list[Run] = []
    variables = Variables()
    for step in shell.steps(line):
        feeders = variables.substitute(step, earlier[-1].words if step.is_piped_into and earlier else [])
        feeders = list(dict.fromkeys(feeders + _feeders(step, earlier)))
        around = (step.subshells[:level] for level in range(len(step.subshells), -1, -1))
        folders = next(visited[subshell] for subshell in around if subshell in visited)
        own = Run(step, step.words, folders[-1], [])
        own.fed = "".join([step.document, *(run.printed for run in feeders)])[:LONGEST_FED]
        own.fed_files = [path for run in feeders for path in run.printed_files][:MOST_FED_FILES]
        variables.note(own, feeders)
        earlier.append(own)
        wrappers = [Run(step, words, own.folder, words[:1]) for words in later_words.wrappers(step)]
        starts, scripts = later_words.commands_in(step.words, own.fed)
        if wrappers and len(step.words) == 1 and " " in step.words[0]:  # as in `watch "make test"`
            scripts += step.words
        started = [Run(step, step.words[at:], own.folder, step.words[:at]) for at in starts]
        folder = own.folder
        for run in (*wrappers, own, *started):
            if run.program in programs.FOLDER_OPTIONS:  # what it starts runs there too
                for path in run.command.given(*programs.FOLDER_OPTIONS[run.program]):
                    folder = resolve(path, folder)
            run.folder = folder
            if run.program == "git" and run.command.name == "git push":
                checkouts.spell_out_push(run.command, folder)
            run.branch, run.fed, run.fed_files = checkouts.branch(folder), own.fed, own.fed_files
            yield run
            if run.program in ("git", "gh"):
                checkouts.follow(run.command, run.folder)
        for script in scripts if depth < shell.MAX_SCRIPT_DEPTH else ():
            yield from walk(script, own.folder, checkouts, depth + 1)
        if own.program in ("cd", "pushd", "popd"):
            visited[step.subshells] = _after_cd(own.command, folders)[-REMEMBERED_FOLDERS:]


def _feeders(step: shell.Step, earlier: list[Run]) -> list[Run]:
    """The commands whose output reaches the step. Its substitutions, or the group that it ends, leave `earlier`."""
    found = []
    if step.outputs and step.all_words == ["}"]:
        while earlier:
            found.append(earlier.pop())
            if found[-1].step.all_words[:1] == ["{"]:
                break
    elif any("$()" in word for word in step.all_words) or (step.outputs and not step.words):
        while earlier and len(earlier[-1].step.subshells) > len(step.subshells):
            found.append(earlier.pop())
    return found + earlier[-1:] if step.is_piped_into else found


def resolve(path: str, folder: str) -> str:
    """The path as seen from the folder. One that starts with an unknown variable stays relative."""
    for variable, value in (("HOME", "~"), ("PWD", ".")):
        path = path.replace(f"${{{variable}}}", value).replace(f"${variable}", value)
    if path.startswith("$()"):  # nearly always the root of the repository, or the current folder
        path = (root_of(folder) or folder or ".") + path[3:]
    if path.startswith("~/") or path == "~":
        path = os.path.expanduser(path)
    return os.path.normpath(path if path.startswith("$") else os.path.join(folder, path))[:LONGEST_PATH]


def _after_cd(command: Command, folders: list[str]) -> list[str]:
    if command.program == "popd":
        return folders[:-1] or folders
    target = [*command.arguments, "~"][0]
    return [*folders, folders[-2:][0] if target == "-" else resolve(target, folders[-1])]
