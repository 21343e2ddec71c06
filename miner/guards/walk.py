"""Follows a command line from step to step, to know in which folder and on which branch each command runs."""

import os
from collections.abc import Iterator

from miner.guards.checkouts import Checkouts, root_of
from miner.guards.command import Command, run_as_well
from miner.text import shell

LONGEST_PATH = 1024
REMEMBERED_FOLDERS = 16


class Run:
    """A step with the folder that it runs in. `commands` holds its own command first, and then any that it starts."""

    def __init__(self, step: shell.Step, commands: list[Command], folder: str, shell_folder: str) -> None:
        self.step, self.commands = step, commands
        self.folder = folder
        self.shell_folder = shell_folder  # where redirections lead, which `git -C` does not change


def walk(line: str, cwd: str) -> Iterator[Run]:
    checkouts = Checkouts()
    # The folders that each subshell has been in, the current one last. A `cd` ends with its subshell.
    visited: dict[tuple[int, ...], list[str]] = {(): [cwd]}
    for step in shell.steps(line):
        around = (step.subshells[:depth] for depth in range(len(step.subshells), -1, -1))
        folders = next(visited[subshell] for subshell in around if subshell in visited)
        command, folder = Command(step.words), folders[-1]
        if command.program == "git":
            for path in command.values("-C"):
                folder = resolve(path, folder)
        if command.name == "git push":
            checkouts.spell_out_push(command, folder)
        yield Run(step, [command, *map(Command, run_as_well(step.words))], folder, folders[-1])
        checkouts.follow(command, folder)
        if command.program in ("cd", "pushd", "popd"):
            visited[step.subshells] = _after_cd(command, folders)[-REMEMBERED_FOLDERS:]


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
