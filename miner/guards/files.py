"""Finds the files that a command writes or reads, and matches them against a guard's path."""

import os
import re

from miner.guards import programs
from miner.guards.checkouts import names_files, root_of
from miner.guards.command import Command
from miner.guards.matching import fits
from miner.guards.walk import Run, resolve

TEMPORARY = ("/tmp/", "/private/", "/var/tmp/", "/var/folders/", "/dev/", "$TMP")
# Folders in a project that by convention hold nothing that is committed.
DISPOSABLE = frozenset(["tmp", ".tmp", "node_modules", "__pycache__", ".cache", ".pytest_cache", ".turbo", ".venv"])
# Stands for the files of an archive or a patch that the line does not name.
UNNAMED = "(unnamed)"
# An option with one of these in its name takes a path that the program leaves as it is.
SPARING = ("ignore", "exclude", "skip", "config")


def written(run: Run) -> list[str]:
    named = _written_by(run.command, run.folder) if _handles_files(run) else []
    if run.code:
        from miner.guards import inline_code

        named = named + inline_code.written(run.code)
    return paths_of([] if run.launcher else run.step.outputs, run.shell_folder) + paths_of(named, run.folder)


def removed(run: Run) -> list[str]:
    """The paths that go away together with all that is under them."""
    if run.program == "mv":
        return paths_of(run.command.arguments[:-1], run.folder)
    return paths_of(run.command.arguments, run.folder) if run.program == "rm" and run.command.has("--recursive") else []


def read(run: Run) -> list[str]:
    named = _read_by(run.command) if _handles_files(run) else []
    if run.code:
        from miner.guards import inline_code

        named = named + inline_code.opened(run.code)
    return paths_of(run.step.inputs, run.shell_folder) + paths_of(named, run.folder)


def covers(pattern: str, path: str, cwd: str) -> bool:
    """Whether the pattern names the file or a folder that holds it. A relative one matches at any depth."""
    if "{" in pattern and len(choices := alternatives(pattern)) > 1:
        return any(covers(choice, path, cwd) for choice in choices)
    if "**/" in pattern and covers(pattern.replace("**/", ""), path, cwd):
        return True
    pattern, path = os.path.expanduser(pattern).removeprefix("./").rstrip("/"), os.path.normpath(path)
    if pattern.startswith("/"):
        return _is_under(path, pattern)
    if not _is_under(f"/{path}", f"*/{pattern}"):
        return False
    # A project that lies in /srv/dist is not itself the `dist` that a guard means.
    root = root_of(os.path.dirname(path)) or os.path.dirname(cwd)
    return _is_under("/" + path.removeprefix(root), f"*/{pattern}")


def alternatives(word: str) -> list[str]:
    """The word with its first pair of braces expanded."""
    braces = re.fullmatch(r"([^{]*)\{([^{}]*,[^{}]*)\}(.*)", word) if "{" in word and len(word) < 300 else None
    return [braces[1] + part + braces[3] for part in braces[2].split(",")] if braces else [word]


def holds(folder: str, pattern: str, cwd: str) -> bool:
    """Whether the path that the pattern names from the project's root exists, and lies in the folder."""
    path = resolve(pattern, root_of(folder) or root_of(cwd) or cwd)
    return os.path.isabs(path) and path.startswith(folder.rstrip("/") + "/") and os.path.exists(path)


def is_scratch(path: str, cwd: str) -> bool:
    """Whether it is a temporary file or a device, and no part of a project."""
    if not path.startswith(TEMPORARY) or (cwd and path.startswith(cwd.rstrip("/") + "/")):
        return False
    return not root_of(os.path.dirname(path))


def is_disposable(path: str, cwd: str) -> bool:
    """Whether it is scratch, or lies in one of the project's own temporary or cache folders."""
    if is_scratch(path, cwd):
        return True
    root = root_of(os.path.dirname(path)) or cwd
    return not DISPOSABLE.isdisjoint(path.removeprefix(root).split("/"))


def _is_under(path: str, pattern: str) -> bool:
    return fits(path, pattern) or fits(path, f"{pattern}/*")


def _handles_files(run: Run) -> bool:
    """A later word may be no program at all, so it counts only if it is known to read or write."""
    is_known = run.program in programs.WRITERS | programs.READERS | programs.FORMATTERS | {"unzip"}
    return not run.launcher or is_known or run.is_patching or run.command.has("--write", "--fix")


def copies(command: Command) -> list[tuple[str, str]]:
    """Each source of a copy or a move, with a path where it may land. Another machine's paths are left out."""
    arguments = command.arguments
    target = "".join(command.values("-t")[:1] or arguments[-1:])
    if (command.program in ("scp", "rsync") and ":" in target.partition("/")[0]) or command.has("--dry-run"):
        return []
    sources = arguments if command.values("-t") else arguments[:-1]
    return [(each, path) for each in sources for path in (target, os.path.join(target, os.path.basename(each)))]


def _written_by(command: Command, folder: str) -> list[str]:
    program, arguments = command.program, command.arguments
    if program in programs.COPIERS or program == "mv":
        return [path for pair in copies(command) for path in (pair if program == "mv" else pair[1:])]
    if program in ("tar", "unzip", "zip"):
        return _archived(command)
    if program == "patch" and not command.has("--dry-run"):
        return [
            os.path.join(*command.values("-d", "--directory"), each)
            for each in command.values("-o", "--output") or arguments[:1]
        ]
    if program in programs.WRITERS or (program == "find" and command.has("--delete")):
        return [word for at, word in enumerate(arguments) if program != "find" or at not in command.maybe_values]
    if program in ("sed", "perl", "yq") and command.has("--in-place", "-i"):
        return _searched(command)
    if program == "awk" and "inplace" in arguments:
        return arguments[2:]
    if program == "git":
        changes = command.name in ("git rm", "git mv", "git restore") and not command.has("--cached", "--staged")
        return arguments[1:] if changes or (command.name == "git checkout" and names_files(command, folder)) else []
    is_formatter = any(part in program for part in ("fmt", "format", "prettier", "imports"))
    is_rewritten = program in programs.FORMATTERS or command.name in ("ruff format", "terraform fmt", "deno fmt")
    is_fixed = command.has("--write", "--fix", "--in-place") or (is_formatter and command.has("-w", "-i"))
    if is_fixed or (is_rewritten and not command.has("--check", "--check-only", "--diff")):
        spared = {at for at, option in command.maybe_values.items() if any(word in option for word in SPARING)}
        return [word for at, word in enumerate(arguments) if at not in spared and not word.startswith("!")]
    return command.values("--output", "-O") + [word[3:] for word in arguments if program == "dd" and word[:3] == "of="]


def _archived(command: Command) -> list[str]:
    """What packing or unpacking writes."""
    arguments = command.arguments
    if command.program == "zip":
        return arguments[:1]
    if command.program == "unzip":
        unpacks = not command.has("-l", "-p", "-t", "-v", "-c", "-Z")
        folder, members = command.values("-d"), arguments[1:]
    else:
        if arguments and arguments[0].isalpha() and not command.has("-f", "--file"):  # as in `tar xf a.tgz`
            folders = [word for each in command.values("-C", "--directory") for word in ("-C", each)]
            command = Command(["tar", "-" + arguments[0].replace("f", ""), "-f", *arguments[1:], *folders])
        if command.has("-c", "--create"):
            return [path for path in command.values("-f", "--file") if path != "-"]
        unpacks = command.has("-x", "--extract") and not command.has("-O", "--to-stdout")
        folder, members = command.values("-C", "--directory"), command.arguments
    return [os.path.join(*folder, member) for member in [*members, UNNAMED]] if unpacks else []


def _read_by(command: Command) -> list[str]:
    program = command.program
    if program in programs.SEARCHERS:
        return _searched(command) + command.values("-f", "--file")
    if program in programs.READERS or (program == "find" and programs.READERS & {*command.arguments} - {"."}):
        return command.arguments
    if program in programs.NON_READERS or (program == "git" and not programs.GIT_READERS & {*command.arguments[:1]}):
        return []
    # Any other program is taken to read what looks like a path, also in `@path`, `if=path` and `HEAD:path`.
    paths = [word for word in command.arguments if ("." in word or "/" in word) and "://" not in word]
    return [word.replace("=", ":").rpartition(":")[2].removeprefix("@") for word in paths if len(word.split()) == 1]


def _searched(command: Command) -> list[str]:
    arguments = [word for word in command.arguments if word]
    has_script = command.has("-f", "--file", "--regexp", "--expression") or command.values("-e")
    return arguments if has_script else arguments[1:]


def paths_of(words: list[str], folder: str) -> list[str]:
    """The paths that the words stand for, with one pair of braces and a wildcard in the last part expanded."""
    paths = [resolve(each, folder) for word in words if word for each in alternatives(word)]
    return [each for path in paths for each in (path, *_expanded(path))]


def _expanded(path: str) -> list[str]:
    folder, name = os.path.split(path)
    if not any(sign in name for sign in "*?["):
        return []
    try:
        found = os.listdir(folder) if os.path.isabs(folder) else []
    except (OSError, ValueError):
        found = []
    visible = [each for each in found if name.startswith(".") or not each.startswith(".")]
    names = [each for each in visible if fits(each, name)] or [name.rstrip("*")]
    return [os.path.join(folder, each) for each in names]
