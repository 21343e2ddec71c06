"""Turns what a user or a model asks for into a guard, and refuses one that no real call would set off."""

import re
import shlex
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from shutil import which
from typing import cast, get_args

from miner import clients
from miner.clients.files import settings_in
from miner.clients.hook_event import EDITING_TOOLS
from miner.guards import examples, programs
from miner.guards.check import PLACES, Guard
from miner.guards.command import Command
from miner.store.guards import GuardKind, GuardRow
from miner.system import git
from miner.system.errors import MinerError
from miner.text import shell

MAIN_BRANCHES = ("main", "master", "trunk", "develop")
TOOLS = {
    "Bash",
    "Read",
    "Grep",
    "Glob",
    "Agent",
    "Task",
    "Skill",
    "WebFetch",
    "WebSearch",
    "view_image",
    *EDITING_TOOLS,
}
TOOLS |= {name for client in clients.every() for name in (*client.tool_names, *client.unhooked_tools)}
GIT_WITHOUT_BRANCH = programs.words("add am apply clean commit mv rm stash status tag")
GIT_WITH_BRANCH = programs.words(
    "branch checkout cherry-pick diff fetch log merge pull push rebase reset revert switch"
)
GIT_OPTIONS = {"force": "push --force", "amend": "commit --amend", "hard": "reset --hard", "squash": "merge --squash"}
# For libraries that are not installed in the project. Those that are, and the standard library, are looked up.
LIBRARIES = programs.words("axios dayjs express jquery lodash moment numpy pandas react requests underscore zod")
ABOUT_LIBRARIES = r"(?i)\b(?:import|librar(?:y|ies)|dependenc(?:y|ies))"
PROSE = programs.words("directly into on onto the to without")


def define(
    kind: str,
    patterns: Sequence[str],
    step: str = "",
    branches: Sequence[str] = (),
    places: Sequence[str] = (),
    folders: Sequence[str] = (),
    rule: str = "",
    tools: Sequence[str] = (),
) -> GuardRow:
    """Return the guard, switched off. `folders` are the project's. Raises MinerError with what to say instead."""
    has_step = kind in ("step", "finish")
    if kind not in get_args(GuardKind) or not (patterns or kind == "finish") or has_step != bool(step):
        raise MinerError("a guard forbids a command, a path, a text or a tool, or it requires a step.")
    if places and kind not in ("text", "finish"):
        raise MinerError("--in goes only with --forbid-text or --before-finish.")
    for name in unknown_programs(patterns) if kind == "command" and re.search(ABOUT_LIBRARIES, rule) else ():
        raise _refuse(name, "it is no known program, and the rule speaks of a library", "--forbid-text", name)
    if kind == "command" or has_step:
        lines = [_command(text, folders) for text in patterns]
    else:
        lines = [{"text": _text, "tool": _tool}.get(kind, _path)(_one_line(text)) for text in patterns]
    lines += [f"tool\t{_tool(_one_line(name))}" for name in tools if kind == "command"]
    lines += [f"branch\t{_branch(_one_line(name))}" for name in branches]
    lines += [f"in\t{_place(_one_line(place), kind)}" for place in places]
    row = GuardRow(cast(GuardKind, kind), "\n".join(dict.fromkeys(lines)), step and _command(step, folders), False)
    if missed := examples.missed(Guard(0, "", *row[:3])):
        raise MinerError(f"this guard would not even stop `{missed}`. See `miner guard on --help`.")
    return row


def check_again(guard: Guard, folders: Sequence[str]) -> GuardRow:
    """The same check for a guard that an older version, an import or a rule's wording gave."""
    limits = guard.branches, guard.places
    return define(guard.kind, guard.patterns, guard.step, *limits, folders, guard.summary, guard.tools)


def unknown_programs(patterns: Sequence[str]) -> list[str]:
    """The patterns that are one word, which names no well-known program and none on this machine."""
    names = [each for each in patterns if re.fullmatch(r"[a-z][a-z\d-]*", each)]
    return [name for name in names if name not in examples.KNOWN_PROGRAMS and not which(name)]


def _refuse(text: str, why: str, *flags: str) -> MinerError:
    return MinerError(f'no real call would set off "{text}": {why}. Did you mean {shlex.join(flags)}?')


def _one_line(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise MinerError("a guard's pattern must be on one line, and not empty.")
    return text


def _command(text: str, folders: Sequence[str]) -> str:
    first = _one_line(text := " ".join(text.split())).split()[0]
    if first.startswith("mcp__") or first.partition("(")[0] in TOOLS:
        inner = re.fullmatch(r"Bash\((.+?):? ?\*?\)", text)
        meant = ("--forbid", inner[1]) if inner else ("--forbid-tool", first.partition("(")[0])
        raise _refuse(text, "that is the name of a tool, not a command", *meant)
    if first.startswith("-"):
        raise _refuse(text, "a command starts with its program", "--forbid", f"PROGRAM {text}")
    if _is_code(text, folders):
        raise _refuse(text, "that is a library or some code, not a command", "--forbid-text", text)
    steps = shell.steps(text)
    if len(steps) != 1 or steps[0].inputs or steps[0].outputs or not steps[0].all_words:
        raise MinerError(f'"{text}" is not one simple command, such as "git push main".')
    words = steps[0].all_words
    if len(words) == 1 and re.search(r"^\.\w[^/]*$|^\*|/\*?$|\.(?:json|lock|md|toml|ya?ml|txt)$", first):
        raise _refuse(text, "that is a path, not a command", "--forbid-edit", text)
    if re.fullmatch(r"[A-Z]{3,}", first) and not which(first):
        meant = ("--forbid", f"PROGRAM {shlex.quote(text)}") if words[1:] else ("--forbid-text", text)
        raise _refuse(text, f"{first} is no program", *meant)
    if re.fullmatch(r"(?:[A-Z][a-z]+){2,}|[a-z]+(?:_[a-z]+){2,}", text) and not which(first):
        raise _refuse(text, "that looks like the name of a tool", "--forbid-tool", text)
    if set(first) & set("*?,"):
        raise MinerError(f'"{first}" is not one program. Give --forbid once for each.')
    _check_arguments(text, words, folders)
    return " ".join(shlex.quote(word) if set(word) & set(" '\"") else word for word in words)


def _check_arguments(text: str, words: list[str], folders: Sequence[str]) -> None:
    command = Command(words)
    given = [word for at, word in enumerate(command.arguments) if at not in command.maybe_values]
    if command.program not in ("git", "gh"):
        if given[1:] and given[-1] in ("main", "master") and given[0] not in GIT_WITH_BRANCH | {"run"}:
            rest = " ".join(word for word in words if word != given[-1] and word not in PROSE)
            raise _refuse(text, f"`{rest}` takes no branch", "--forbid", rest, "--on-branch", given[-1])
        return
    if command.program == "git" and given and given[0] not in GIT_WITH_BRANCH | GIT_WITHOUT_BRANCH:
        meant = [each for word, each in GIT_OPTIONS.items() if given[0].startswith(word)]
        meant += get_close_matches(given[0], GIT_WITH_BRANCH | GIT_WITHOUT_BRANCH, cutoff=0.85)
        if meant:
            raise _refuse(text, f"git has no subcommand {given[0]}", "--forbid", f"git {meant[0]}")
    known = {*MAIN_BRANCHES, *(branch for folder in folders for branch in git.branches(folder))}
    named = [word for word in given[2 if command.program == "gh" else 1 :] if word not in PROSE]
    is_commit = command.name == "git commit"
    if is_commit and named and named[-1] not in known and re.search(r"\.[A-Za-z]|/$", named[-1]):
        raise _refuse(text, "a commit seldom names its files", "--forbid", f"git add {named[-1]}")
    takes_none = command.name == "gh pr" or (given and given[0] in GIT_WITHOUT_BRANCH)
    if named and takes_none and (is_commit or named[-1] in known):
        rest = " ".join(word for word in words if word not in named and word not in PROSE)
        raise _refuse(text, f"`{rest}` takes no branch", "--forbid", rest, "--on-branch", named[-1])
    if PROSE.intersection(given):
        plain = " ".join(word for word in words if word not in PROSE)
        raise _refuse(text, "it has words that are no part of the command", "--forbid", plain)


def _is_code(text: str, folders: Sequence[str]) -> bool:
    first = text.split()[0]
    if which(first) and first not in ("import", "as"):
        return False
    if re.match(r"@|[\w-]+:[\w:/]|[\w.]+\(|(?:import|from|require|as|new|use|using|#include) ", text):
        return True
    if "." in first.strip(".") and "/" not in first and "=" not in first:  # `console.log`, but not `deploy.sh`
        return not re.search(r"\.(?:\d+|(?:ba|z)?sh|py|[mc]?[jt]s|rb|pl|exe|json|lock|md|toml|ya?ml|txt|ext\d)$", first)
    if text != first or first in examples.KNOWN_PROGRAMS or not re.fullmatch(r"[\w-]+", first):
        return False
    for folder in map(Path, folders):
        if manifest := settings_in(str(folder / "node_modules" / first / "package.json")):
            return "bin" not in manifest
        if any(folder.glob(f"*venv/lib/*/site-packages/{first}")):
            return not any(folder.glob(f"*venv/bin/{first}"))
    return first in LIBRARIES or first in ("any", "var") or first in sys.stdlib_module_names - {"http", "venv", "pdb"}


def _path(text: str) -> str:
    text = text.strip()
    if not text.strip("./"):
        raise _refuse(text, "it names no file", "--forbid-edit", "*")
    if text.startswith("mcp__") or text in TOOLS:
        raise _refuse(text, "that is the name of a tool, not a path", "--forbid-tool", text)
    if " " in text and text.split()[0] in examples.KNOWN_PROGRAMS:
        raise _refuse(text, "that is a command, not a path", "--forbid", text)
    if text == "master":
        raise _refuse(text, "that is a branch, not a path", "--forbid-edit", "*", "--on-branch", text)
    if "://" in text or ("," in text and "{" not in text):
        raise MinerError(f'"{text}" is not one path. Give the option once for each.')
    return text


def _place(text: str, kind: str) -> str:
    if kind == "text" and text in PLACES:
        return text
    if text.startswith("@") and "/" not in text:
        raise MinerError(f'--in takes a path or, with --forbid-text, {" or ".join(PLACES)}, but not "{text}".')
    return _path(text)


def _text(text: str) -> str:
    if re.search(r"\\\.|\\s[*+]", text):
        plain = re.sub(r"\\s[*+]", " ", text).replace("\\", "")
        raise _refuse(text, "the text is taken literally, not as a regular expression", "--forbid-text", plain)
    return text


def _tool(text: str) -> str:
    text = text.strip()
    if not re.fullmatch(r"[\w*?-]+", text) or (text in examples.KNOWN_PROGRAMS and text.title() not in TOOLS):
        inner = re.fullmatch(r"Bash\((.+?):? ?\*?\)", text)
        if not inner and text.split()[0] not in examples.KNOWN_PROGRAMS and not which(text.split()[0]):
            raise _refuse(text, "that is not a tool's name", "--forbid-tool", "mcp__SERVER__TOOL")
        raise _refuse(text, "that is a command, not a tool", "--forbid", inner[1] if inner else text)
    return text


def _branch(name: str) -> str:
    if re.search(r"[\s,~^:]", name):
        raise MinerError(f'"{name}" is not one branch. Give --on-branch once for each.')
    if (local := re.sub(r"^(?:origin|upstream|refs/heads)/", "", name)) != name:
        raise _refuse(name, "a checkout is on a local branch", "--on-branch", local)
    return name
