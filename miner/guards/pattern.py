"""A command as a guard names it."""

from miner.guards import later_words, programs
from miner.guards.command import Command, spelled
from miner.guards.matching import matches
from miner.guards.walk import Run
from miner.text import shell


class Pattern:
    """A command that a guard names. With a script file, that is the program, and `runner` only one way to start it."""

    def __init__(self, words: list[str]) -> None:
        self.runner = ""
        if words[1:] and words[1].endswith(programs.SCRIPT_ENDINGS) and "*" not in words[1]:
            first = spelled(words[0])[0]
            self.runner, words = (first, words[1:]) if first in programs.FILE_RUNNERS else ("", words)
        self.words, self.program = words, spelled(words[0])[0]

    def fits(self, run: Run, rule: str) -> bool:
        if self.runner and run.words and (run.program == self.program or run.launcher[-1:] == ["-m"]):
            words = later_words.started_file(run.launcher, run.words, rule, self.runner)
            return matches(Command(self.words), Command(words))
        return run.program == self.program and matches(Command(self.words), run.command)


def words_of(command: str) -> list[str]:
    """The words of a guard's command, of which some may be in quotes."""
    steps = shell.steps(command) if "'" in command or '"' in command else []
    return steps[-1].all_words if steps and steps[-1].all_words else command.split() or [""]
