"""Asks of each word of a guard's command whether a real call could have it in that place."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from shutil import which

from miner.clients.files import settings_in
from miner.guards import programs
from miner.guards.command import Command, spelled
from miner.guards.examples import KNOWN_PROGRAMS
from miner.system import git
from miner.text.terms import STOP_WORDS

# Why no call would match, and the flags that were probably meant.
Doubt = tuple[str, ...]

MAIN_BRANCHES = ("main", "master", "trunk", "develop")
GIT_WITHOUT_BRANCH = programs.words("add am apply clean commit mv rm stash status tag")
GIT_WITH_BRANCH = programs.words(
    "branch checkout cherry-pick diff fetch log merge pull push rebase reset revert switch"
)
GIT = GIT_WITH_BRANCH | GIT_WITHOUT_BRANCH | programs.words("clone config remote restore submodule worktree")
# Each option with the subcommand that it most often goes with.
GIT_OPTIONS = {"force": "push", "amend": "commit", "hard": "reset", "squash": "merge", "no-verify": "commit"}
VERBS = programs.RECORDING_VERBS | programs.words(
    "apply build delete deploy destroy publish release run star start stats test"
)
SQL = r"(?i)(?:(?:drop|truncate|alter|create) (?:table|database|schema|index|column)|delete from|insert into)\b"
# For libraries that are not installed in the project. Those that are, and the standard library, are looked up.
LIBRARIES = programs.words("axios dayjs express jquery lodash moment numpy pandas react requests underscore zod")
PROSE = programs.words("any directly into on onto the to without")
QUOTES = str.maketrans("“”‘’", "\"\"''")


def as_typed(text: str) -> str:
    """The command without what a word processor, Markdown or a permission rule adds to it."""
    text = re.sub(r"(?<!\S)-?[—–−‑]+-?(\w(?!\S))?", lambda found: f"-{found[1] or '-'}", text.translate(QUOTES))
    text = re.sub(r"^\$ | ?…$| \.\.\.$|(?<=[a-z])\.$", "", text.strip("`"))
    words = text.split()
    has_script_names = "run" in words or (words[1:] and words[0] in programs.TASK_RUNNERS)
    return text if has_script_names else text.removesuffix(":*").strip()


def doubts(words: list[str], folders: Sequence[str]) -> Iterator[Doubt]:
    """The first is the one to show."""
    command = Command(words)
    parts = re.split(r",? (?:or|and) |, |^(\w+)/(?=\w+$)", " ".join(words))
    if parts[1:] and all(part.split()[0] in KNOWN_PROGRAMS for part in parts if part):
        yield "that is more than one command", *(word for part in parts if part for word in ("--forbid", part))
    yield from _about_program(words, folders)
    yield from _about_subcommand(words, command)
    yield from _about_options(words, command)
    yield from _about_operands(words, command, folders)


def is_program(name: str, folders: Sequence[str] = ()) -> bool:
    """Whether it is well known, on this machine, or installed in the project."""
    if spelled(name)[0] in KNOWN_PROGRAMS or which(name):
        return True
    places = ("node_modules/.bin", ".venv/bin", "venv/bin", "bin")
    return any(Path(folder, place, name).exists() for folder in folders for place in places)


def _about_program(words: list[str], folders: Sequence[str]) -> Iterator[Doubt]:
    first, text = words[0], " ".join(words)
    if re.match(SQL, text):
        yield "that is SQL, which a program is given", "--forbid", f"PROGRAM {shlex.quote(text)}"
    if first in GIT and words[1:] and words[1].lstrip("-") in GIT_OPTIONS and first != "rm":  # `reset` is a program too
        yield f"{first} is a subcommand of git", "--forbid", _as_git(words)
    if " " in first and "=" not in first and "/" not in first:
        yield "its quotes make one word of it", "--forbid", "PROGRAM ARGUMENTS"
    for name in programs.SYNONYMS:  # as in `pr merge`
        if words[1:] and not words[1].startswith("-") and name.split()[1:] == [first]:
            yield (
                f"{first} is a subcommand",
                "--forbid",
                _as_git(words) if first in GIT else f"{name} {' '.join(words[1:])}",
            )
    if "=" in first or (is_program(first, folders) and first != "reset"):
        return
    if first != first.lower() and is_program(first.lower(), folders):
        yield f"the program is written {first.lower()}", "--forbid", shlex.join([first.lower(), *words[1:]])
    if re.fullmatch(r"[A-Z]{3,}", first) and first.lower() not in GIT:
        meant = ("--forbid", f"PROGRAM {shlex.quote(text)}") if words[1:] else ("--forbid-text", text)
        yield f"{first} is no program", *meant
    parts = [first.lower()] if first.lower() in GIT | {*GIT_OPTIONS} else re.split(r"[-_]", first.lower())
    if all(part in GIT or part in GIT_OPTIONS for part in parts):
        yield f"{first} is no program", "--forbid", _as_git([*parts, *words[1:]])
    if first.lower() in STOP_WORDS | programs.RECORDING_VERBS | {"run", "never", "avoid", "publish", "delete"}:
        at = next((at for at, word in enumerate(words) if word in KNOWN_PROGRAMS - STOP_WORDS and at), 0)
        yield "a command starts with its program", "--forbid", shlex.join(words[at:] if at else ["PROGRAM", *words])
    if meant_program := _mistyped(first, KNOWN_PROGRAMS, 0.92):
        yield f"{first} is no known program", "--forbid", shlex.join([meant_program, *words[1:]])


def _as_git(words: list[str]) -> str:
    """Git's words in any order, such as "force push", as a command."""
    options = [word.lstrip("-") for word in words if word.lstrip("-") in GIT_OPTIONS]
    subcommand = next((word for word in words if word in GIT), "") or GIT_OPTIONS[options[0]]
    rest = [word for word in words if word != subcommand and word.lstrip("-") not in GIT_OPTIONS and word not in PROSE]
    return " ".join(["git", subcommand, *(f"--{option}" for option in options), *rest])


def _about_subcommand(words: list[str], command: Command) -> Iterator[Doubt]:
    has_own = command.program in programs.WITH_SUBCOMMANDS - {"fd", "find"} or command.program in ("npm", "pip", "gh")
    if not has_own or not command.arguments or 0 in command.maybe_values:
        return
    given, is_git = command.arguments[0], command.program == "git"
    why = f"{command.program} has no subcommand {given}"
    parts = [given] if given in GIT_OPTIONS else re.split(r"[-_]", given)
    if is_git and given not in GIT and {*parts} & {*GIT_OPTIONS} and {*parts} <= GIT | {*GIT_OPTIONS}:
        yield why, "--forbid", _as_git([*parts, *words[words.index(given) + 1 :]])
    if command.program == "gh" and given in ("close", "create", "merge", "review"):
        yield why, "--forbid", _with(words, given, "pr", given)
    known = GIT if is_git else VERBS
    if (stem := re.sub(r"\.[*+]$", "", given)) != given and stem in known:
        yield why, "--forbid", _with(words, given, stem)
    if meant := _mistyped(given, known, 0.85) or (given != given.lower() and given.lower() in known and given.lower()):
        yield why, "--forbid", _with(words, given, meant)


def _about_options(words: list[str], command: Command) -> Iterator[Doubt]:
    synonyms = programs.SYNONYMS.get(command.program, {}) | programs.SYNONYMS.get(command.name, {})
    known = {option for each in synonyms.values() for option in each.split() if option.startswith("--")}
    if command.program == "git":
        known |= {f"--{option}" for option in GIT_OPTIONS}
    valued = {option for key in ("", command.program, command.name) for option in programs.VALUED.get(key, ())}
    operands = command.arguments[command.program not in ("rm", "cp") :] if "run" not in command.arguments else []
    for before, word in zip(words, words[1:], strict=False):
        is_bare = word in operands and not before.startswith("-")
        if (is_bare and f"--{word}" in known - valued) or (len(word) > 4 and f"-{word}" in known):
            yield f"the option is written --{word.lstrip('-')}", "--forbid", _with(words, word, f"--{word.lstrip('-')}")
        elif is_bare and len(word) < 4 and all(f"-{each}" in synonyms.keys() - valued for each in word):
            yield f"the option is written -{word}", "--forbid", _with(words, word, f"-{word}")
        elif word.startswith("--") and (meant := _mistyped(word, known, 0.85)):
            yield f"{word} is no known option", "--forbid", _with(words, word, meant)


def _about_operands(words: list[str], command: Command, folders: Sequence[str]) -> Iterator[Doubt]:
    given = [word for at, word in enumerate(command.arguments) if at not in command.maybe_values]
    is_git = command.program in ("git", "gh")
    named = [word for word in given[2 if command.program == "gh" else 1 :] if word not in PROSE]
    if command.name in ("git push", "git pull", "git fetch") and named:
        remote, slash, branch = named[0].partition("/")
        if slash and remote in ("origin", "upstream"):
            yield "the remote and the branch are two words", "--forbid", _with(words, named[0], remote, branch)
        if named[0] != (branch := re.sub(r"^(?:HEAD:|refs/heads/)+", "", named[0])):
            yield "a guard names the branch alone", "--forbid", _with(words, named[0], branch)
        if named[1:] and (nouns := {"branch", "remote"}.intersection(named)):
            yield "it has words that are no part of the command", "--forbid", _with(words, nouns.pop())
    is_commit = command.name == "git commit"
    if is_git:
        known = {*MAIN_BRANCHES, *(branch for folder in folders for branch in git.branches(folder))}
        if is_commit and named and named[-1] not in known and re.search(r"\.[A-Za-z]|/$", named[-1]):
            yield "a commit seldom names its files", "--forbid", f"git add {named[-1]}"
        takes_none = command.name == "gh pr" or bool(given and given[0] in GIT_WITHOUT_BRANCH)
    else:
        known, takes_none = {"main", "master"}, bool(given) and given[0] not in GIT_WITH_BRANCH | {"run"}
    if named and takes_none and (is_commit or named[-1] in known):
        rest = " ".join(word for word in words if word not in (named if is_git else named[-1:]) and word not in PROSE)
        yield f"`{rest}` takes no branch", "--forbid", rest, "--on-branch", named[-1]
    if PROSE.intersection(given if is_git else given[:-1]) or "directly" in given:
        plain = [word for word in words[: [*words, "without"].index("without")] if word not in PROSE]
        yield "it has words that are no part of the command", "--forbid", " ".join(plain)


def _mistyped(word: str, known: Iterable[str], cutoff: float) -> str:
    """The known word of which this is a slip. One that it only extends, as `logs` does `log`, is another word."""
    others = sorted(each for each in known if not word.startswith(each) and f"un{each}" != word != each[2:])
    if word in known or "*" in word:
        return ""
    swaps = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1) if len(word) > 2}
    return next(iter([each for each in others if each in swaps] or get_close_matches(word, others, 1, cutoff)), "")


def _with(words: list[str], old: str, *new: str) -> str:
    changed = [each for word in words for each in (new if word == old else [word])]
    return " ".join(shlex.quote(word) if " " in word else word for word in changed)


def is_code(text: str, folders: Sequence[str]) -> bool:
    first = text.split()[0]
    if (which(first) and first not in ("import", "as")) or (first == "use" and KNOWN_PROGRAMS & {*text.split()}):
        return False
    if re.match(r"@|[\w-]+:[\w:/]|[\w.]+\(|(?:import|from|require|as|new|use|using|#include) ", text):
        return True
    if text == first and re.fullmatch(r"\w[\w.-]*(?:/[\w-]+)+", first):  # `fs/promises`, but not `scripts/deploy`
        is_script = re.search(r"(?:^|/)(?:\w*bin|scripts?|tools|hack|ci)/", first) or is_program(
            first.rpartition("/")[2]
        )
        return not is_script and not any(Path(folder, first).exists() for folder in folders)
    if "." in first.strip(".") and "/" not in first and "=" not in first:  # `console.log`, but not `deploy.sh`
        return not re.search(r"\.(?:\d+|(?:ba|z)?sh|py|[mc]?[jt]s|rb|pl|exe|json|lock|md|toml|ya?ml|txt|ext\d)$", first)
    if text != first or first in KNOWN_PROGRAMS or not re.fullmatch(r"[\w-]+", first):
        return False
    for folder in map(Path, folders):
        if manifest := settings_in(str(folder / "node_modules" / first / "package.json")):
            return "bin" not in manifest
        if any(folder.glob(f"*venv/lib/*/site-packages/{first}")):
            return not any(folder.glob(f"*venv/bin/{first}"))
    return first in LIBRARIES or first in ("any", "var") or first in sys.stdlib_module_names - {"http", "venv", "pdb"}
