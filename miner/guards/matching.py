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
    position, subcommands = 0, _subcommands(pattern)
    if script := _script(pattern):
        wanted, position, subcommands = wanted[wanted.index(script) :], _script_position(command), 1
    for number, word in enumerate(wanted):
        is_subcommand = number < subcommands and " " not in word and not word.startswith("*")
        # It may be a deeper subcommand, unless it follows a verb such as `install`.
        is_deeper = bool(subcommands and number) and wanted[number - 1] not in programs.RECORDING_VERBS
        has_passed_one = False
        for at in range(position, len(command.arguments)):
            is_value = at in command.maybe_values
            is_others = is_value and has_passed_one and is_deeper and word.isalpha()
            if not is_others and _is_same(command.arguments[at], word, pattern):
                position = at + 1
                break
            if is_subcommand and not is_value:
                return False
            has_passed_one |= not is_value
        else:
            # A guard may leave out a switch's dashes, as in `terraform apply auto-approve`.
            is_switch = command.options.get(f"--{word}") == [] and number > 0 and not is_subcommand
            if not is_switch:
                return False
    return True


def _script(pattern: Command) -> str:
    """The project's script that the pattern names, which runs the same with or without `run`."""
    if pattern.program not in programs.SCRIPT_RUNNERS or 0 in pattern.maybe_values:
        return ""
    at = _script_position(pattern)
    name = "".join(pattern.arguments[at : at + 1])
    is_own = name in programs.OWN_COMMANDS or (pattern.program == "bun" and name in programs.BUN_COMMANDS)
    return "" if is_own or "*" in name[:1] or at > 1 or at in pattern.maybe_values else name


def _script_position(command: Command) -> int:
    given = command.arguments
    start = 2 if given[:1] == ["workspace"] else 0
    for at in range(start, len(given)):
        if given[at] == "run":
            return at + 1
        if at not in command.maybe_values:
            break
    return start


def _has_options(pattern: Command, command: Command) -> bool:
    for option, values in pattern.options.items():
        given = command.given(option)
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
    return word == ANY_BRANCH or is_inside or f"{word}:*" == wanted or fits(_bare(word), _bare(wanted))


def _bare(path: str) -> str:
    return path.removeprefix("./").rstrip("/") or path


def _only_looks(command: Command) -> bool:
    """Whether the command asks for help, is a dry run, or only lists."""
    if command.has("--help") or (command.has("--dry-run") and not {"none", "false"} & set(command.values("--dry-run"))):
        return True
    return any(word in programs.ONLY_LOOKS.get(command.name, ()) for word in command.arguments[1:2])
