"""Finds the commands among a program's later words.

No list of launchers is complete, so any later word may start a command, unless the program is known to run none.
"""

import re

from miner.guards import programs
from miner.guards.command import spelled
from miner.text import shell

# No launcher has more words of its own, and each start costs a copy of the rest.
MOST_STARTS = 60
SCRIPT_OPTIONS = ("-c", "-lc", "-ec", "-x", "--run", "--command", "--exec", "--call", "foreach")
# After a launcher, these more often name a folder, a container or a profile than the program.
ALSO_NAMES = programs.words(". code file help source test")
REMOTE_SHELLS = ("ssh", "su")
# Whatever these are given in quotes is a command line, and none of their subcommands only records it.
LINE_RUNNERS = programs.words("concurrently hyperfine parallel screen ssh su tmux")


def wrappers(step: shell.Step) -> list[list[str]]:
    """The step from each wrapper and assignment on, so that a guard can name `sudo`, `eval` or `HUSKY=0`."""
    words = step.all_words
    if words and words[0] in shell.HEADERS:
        return []
    count = min(len(words) - len(step.words), MOST_STARTS)
    known = (*shell.WRAPPERS, *shell.SHELLS, "eval")
    return [words[at:] for at in range(count) if shell.program([words[at]]) in known or _is_assignment(words[at])]


def commands_in(words: list[str], fed: str) -> tuple[list[int], list[str]]:
    """The positions at which a command may start, and the scripts that are given in quotes or on the input."""
    starts: list[int] = []
    scripts: list[str] = []
    program = spelled(words[0])[0] if words else ""
    if program == "export":
        return [at for at, word in enumerate(words[:MOST_STARTS]) if _is_assignment(word)], []
    if not words or program in programs.RUN_NOTHING:
        return starts, scripts
    # `program` is the latest word that is known to be one, since what follows belongs to that.
    is_running = program not in programs.WITH_SUBCOMMANDS
    has_run_word = False
    for at, word in enumerate(words[1:], 1):
        before = words[at - 1]
        if word.startswith("--") and " " in word:  # as in --command="npm start"
            before, _, word = word.partition("=")
            if not word:
                continue
            is_running |= before in programs.RUNNING_WORDS and _may_run(program, words, before)
        if word in programs.RUNNING_WORDS and _may_run(program, words, word):
            is_running = has_run_word = True
        elif not is_running or word.startswith("-") or before in programs.NAMING_OPTIONS:
            continue
        elif len(word.split(maxsplit=1)) > 1:
            if program not in programs.INTERPRETERS and (script := _script(program, before, word)):
                scripts.append(script)
        elif word in programs.RECORDING_VERBS and not has_run_word and _is_subcommand(words, at):
            is_running = program in LINE_RUNNERS
        elif program in ("screen", "tmux") and before in ("-n", "-s", "-S", "-t"):  # a session's name
            continue
        elif not _is_value(words, at) and len(starts) < MOST_STARTS:
            starts.append(at)
            name = spelled(word)[0]
            if name in ALSO_NAMES and before not in programs.SCRIPT_RUNNERS:
                continue
            if name in programs.RUN_NOTHING or name in programs.WITH_SUBCOMMANDS:
                program, is_running = name, at + 1 < len(words) and words[at + 1] in shell.SHELLS
            elif (
                name in LINE_RUNNERS
                or name in programs.INTERPRETERS | programs.SCRIPT_RUNNERS | shell.SHELLS | programs.ENVIRONMENTS
            ):
                program, has_run_word = name, False
    has_script_file = program in shell.SHELLS and "-s" not in words and words[-1].endswith(".sh")
    if fed and (program in shell.SHELLS or program in REMOTE_SHELLS) and not has_script_file:
        scripts.append(fed)
    return starts, scripts


def is_asked_for(launcher: list[str], program: str, rule: str) -> bool:
    """Whether a ban on the bare program means that it should be run through this launcher."""
    names = [spelled(word)[0] for word in launcher]
    if not programs.ENVIRONMENTS.isdisjoint(names) and program not in programs.SCRIPT_RUNNERS:
        return True
    return _recommends(rule, " ".join([*names, program][:2]))


def started_file(launcher: list[str], words: list[str], rule: str, banned: str) -> list[str]:
    """The words from the script file on, if one is run and not just named, and not in a way that the rule asks for."""
    names = [spelled(word)[0] for word in launcher if word == "--" or not word.startswith("-")]
    if names and names[0] != banned and _recommends(rule, names[0]):
        return []
    if launcher[-1:] == ["-m"] and names[-1:] == ["python"]:
        return [words[0].rpartition(".")[2] + ".py", *words[1:]]
    if names and names[-1] in shell.SHELLS and "-n" in launcher:  # only checks the syntax
        return []
    is_started = not names or names[-1] in programs.FILE_RUNNERS | programs.RUNNING_WORDS
    return words if is_started or (words[0].startswith("./") and programs.RUNNING_WORDS & {*names}) else []


def _recommends(rule: str, words: str) -> bool:
    before, *found = re.split(rf"(?<![\w-]){re.escape(words)}(?![\w-])", rule.lower(), maxsplit=1)
    clause = before.translate(str.maketrans(";:,", "...")).rpartition(".")[2]
    return bool(found) and not any(word in ("never", "not", "no", "don't", "avoid") for word in clause.split())


def _script(program: str, before: str, word: str) -> str:
    """Words in quotes are a script after `-c` or `ssh`. Elsewhere, they must look like one and not like prose."""
    if before in SCRIPT_OPTIONS or before.endswith(("-cmd", "-command")) or program in LINE_RUNNERS:
        return word
    first = word.split(maxsplit=1)[0]
    is_known = first in programs.VALUED or first in programs.SYNONYMS or first in programs.WITH_SUBCOMMANDS
    return word if is_known or first in ("cd", "npx", "yarn") or "&&" in word or " -" in word else ""


def _may_run(program: str, words: list[str], word: str) -> bool:
    if program == "git":
        return word != "--" and any(each in words for each in ("rebase", "bisect", "submodule"))
    return program not in programs.RUN_NOTHING or word in ("--", "-exec", "-execdir")


def _is_subcommand(words: list[str], at: int) -> bool:
    """`rm` is one in `pnpm rm x`, but a program in `chronic rm -r x`."""
    return words[at] not in ("rm", "unlink") or words[at - 1] in programs.SCRIPT_RUNNERS


def _is_value(words: list[str], at: int) -> bool:
    """Whether the word is an option's value, as in `--manager npm`, or a folder, as in `src/npm`."""
    word, before, after = words[at], words[at - 1], words[at + 1 : at + 2]
    if after and not after[0].startswith("-"):
        return False
    folder, _, name = word.rpartition("/")
    if folder and "." not in name and folder != "." and not folder.endswith("bin"):
        return True
    is_option = before.startswith("--") and before not in programs.RUNNING_WORDS and "=" not in before
    return is_option and before not in programs.SWITCHES


def _is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()
