"""Follows a command line from step to step, to know in which folder and on which branch each command runs."""

from __future__ import annotations

import os

from miner.guards import later_words, programs
from miner.guards.checkouts import Checkouts, root_of
from miner.guards.command import Command, spelled
from miner.text import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LONGEST_PATH = 1024
LONGEST_FED = 1_000_000
REMEMBERED_FOLDERS = 16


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
    def printed(self) -> str:
        """The text that it is known to print."""
        if self.program in ("echo", "printf"):
            text = " ".join(self.words[2:] if self.words[1:2] in (["-n"], ["-e"]) else self.words[1:])
            has_escapes = self.program == "printf" or self.words[1:2] == ["-e"]
            return (text.replace("\\n", "\n") if has_escapes else text) + f"\n{self.fed}"
        return self.fed if self.program in ("cat", "tee", "") else ""


def walk(line: str, cwd: str, checkouts: Checkouts, depth: int = 0) -> Iterator[Run]:
    # The folders that each subshell has been in, the current one last. A `cd` ends with its subshell.
    visited: dict[tuple[int, ...], list[str]] = {(): [cwd]}
    earlier: list[Run] = []
    variables: dict[str, list[str]] = {}
    for step in shell.steps(line):
        _substitute(step, variables, earlier)
        around = (step.subshells[:level] for level in range(len(step.subshells), -1, -1))
        folders = next(visited[subshell] for subshell in around if subshell in visited)
        own = Run(step, step.words, folders[-1], [])
        own.fed = _fed(step, earlier)
        earlier.append(own)
        wrappers = [Run(step, words, own.folder, words[:1]) for words in later_words.wrappers(step)]
        starts, scripts = later_words.commands_in(step.words, own.fed)
        if wrappers and len(step.words) == 1 and " " in step.words[0]:  # as in `watch "make test"`
            scripts += step.words
        started = [Run(step, step.words[at:], own.folder, step.words[:at]) for at in starts]
        for run in (*wrappers, own, *started):
            if run.program == "git":
                for path in run.command.values("-C"):
                    run.folder = resolve(path, run.folder)
                if run.command.name == "git push":
                    checkouts.spell_out_push(run.command, run.folder)
            run.branch, run.fed = checkouts.branch(run.folder), own.fed
            yield run
            if run.program in ("git", "gh"):
                checkouts.follow(run.command, run.folder)
        for script in scripts if depth < shell.MAX_SCRIPT_DEPTH else ():
            yield from walk(script, own.folder, checkouts, depth + 1)
        if own.program in ("cd", "pushd", "popd"):
            visited[step.subshells] = _after_cd(own.command, folders)[-REMEMBERED_FOLDERS:]


def _substitute(step: shell.Step, variables: dict[str, list[str]], earlier: list[Run]) -> None:
    """Put in the values that the line itself gives: a loop's, an assignment's, and what `find` searches."""
    given = [word for word in step.all_words if word not in shell.KEYWORDS]
    if given[:1] == ["for"] and given[2:3] == ["in"]:
        variables[given[1]] = given[3:]
    elif not step.words:
        variables |= {name: [value] for name, equals, value in (word.partition("=") for word in given) if equals}
    finder = step.words if step.words[:1] == ["find"] else earlier[-1].words if step.is_piped_into and earlier else []
    found = _found_by(finder) if finder[:1] == ["find"] else []
    if found and "xargs" in step.all_words and "{}" not in step.words:
        step.words = [*step.words, "{}"]
    if variables or found:

        def values(word: str) -> list[str]:
            name = word.strip("${}")
            return (found if word == "{}" else variables.get(name) if word.startswith("$") else None) or [word]

        step.words, step.inputs, step.outputs = (
            [value for word in words for value in values(word)] for words in (step.words, step.inputs, step.outputs)
        )


def _found_by(words: list[str]) -> list[str]:
    """A path for each folder that `find` searches, with the name that it looks for."""
    options = next((at for at, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    is_plain = not {"-not", "!", "-prune"} & {*words}
    names = [name for option, name in zip(words, words[1:], strict=False) if option == "-name" and is_plain]
    return [f"{folder}/{name}" for folder in words[1:options] or ["."] for name in names or ["file"]]


def _fed(step: shell.Step, earlier: list[Run]) -> str:
    """Takes the step's substitutions, or the group whose output it redirects, off the end of `earlier`."""
    texts = [step.document]
    if step.outputs and step.all_words == ["}"]:
        while earlier and (inner := earlier.pop()):
            texts.append(inner.printed)
            if inner.step.all_words[:1] == ["{"]:
                break
    elif any("$()" in word for word in step.all_words) or (step.outputs and not step.words):
        while earlier and len(earlier[-1].step.subshells) > len(step.subshells):
            texts.append(earlier.pop().printed)
    if step.is_piped_into and earlier:
        texts.append(earlier[-1].printed)
    return "".join(texts)[:LONGEST_FED]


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
