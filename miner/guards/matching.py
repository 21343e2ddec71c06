"""Decides whether a command is one that a guard's pattern names."""

from miner.guards import programs
from miner.guards.command import Command

ANY_BRANCH = "\0"


def fits(text: str, pattern: str) -> bool:
    """Whether the text fits a pattern with wildcards. Most are ruled out before the slow work of compiling them."""
    if text == pattern:
        return True
    if "?" not in pattern and "[" not in pattern and not all(piece in text for piece in pattern.split("*")):
        return False
    from fnmatch import fnmatchcase

    # Brackets are often part of a name, as in `app/[id]`.
    return fnmatchcase(text, pattern) or ("[" in pattern and fnmatchcase(text, pattern.replace("[", "[[]")))


def matches(pattern: Command, command: Command) -> bool:
    """Whether the command runs the pattern's program and subcommand, with all of its other words and options."""
    if pattern.program != command.program or not _has_options(pattern, command):
        return False
    wanted = [
        word
        for at, word in enumerate(pattern.arguments)
        if at not in pattern.maybe_values or word not in command.values(pattern.maybe_values[at])
    ]
    if pattern.arguments and _only_looks(command) and not _only_looks(pattern):
        return False
    position = 0
    for number, word in enumerate(wanted):
        is_subcommand = number < _subcommands(pattern) and " " not in word and not word.startswith("*")
        while position < len(command.arguments) and not _is_same(command.arguments[position], word, pattern):
            if is_subcommand and position not in command.maybe_values:
                return False
            position += 1
        if position == len(command.arguments):
            return False
        position += 1
    return True


def _has_options(pattern: Command, command: Command) -> bool:
    for option, values in pattern.options.items():
        given = command.values(option) + [
            command.arguments[at] for at, its in command.maybe_values.items() if its == option
        ]
        if not command.has(option):
            return False
        if not all(any(fits(each, value) for each in given) for value in values if value):
            return False
    return True


def _subcommands(pattern: Command) -> int:
    """How many of the pattern's arguments must come first. The others may stand anywhere after them."""
    if pattern.program in programs.WRITERS | programs.READERS | programs.NON_READERS or 0 in pattern.maybe_values:
        return 0
    if pattern.program in programs.TASK_RUNNERS:
        return 0
    return 2 if pattern.program in programs.GROUPS or pattern.name in programs.GROUPS else 1


def _is_same(word: str, wanted: str, pattern: Command) -> bool:
    if " " in wanted:  # a phrase, such as some SQL
        return fits(word.lower(), f"*{wanted.lower()}*")
    is_inside = pattern.name == "git add" and _bare(word).startswith(f"{_bare(wanted)}/")
    return word == ANY_BRANCH or is_inside or fits(_bare(word), _bare(wanted))


def _bare(path: str) -> str:
    return path.removeprefix("./").rstrip("/") or path


def _only_looks(command: Command) -> bool:
    """Whether the command asks for help, is a dry run, or only lists."""
    if command.has("--help") or (command.has("--dry-run") and not {"none", "false"} & set(command.values("--dry-run"))):
        return True
    return any(word in programs.ONLY_LOOKS.get(command.name, ()) for word in command.arguments[1:2])
