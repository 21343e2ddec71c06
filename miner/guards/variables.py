"""Puts in the values that a command line itself gives: a loop's, an assignment's, and what `find` searches."""

from __future__ import annotations

import re

from miner.text import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.guards.walk import Run

VARIABLE = r"\$(\w+)|\$\{(\w+)\}"
# Each use may double the length of a value.
MOST_USES, LONGEST_VALUE = 200, 100_000
DECLARING = ("export", "local", "declare", "readonly", "typeset")


class Variables:
    def __init__(self) -> None:
        self._values: dict[str, list[str]] = {}
        self._feeders: dict[str, list[Run]] = {}  # the commands whose output a variable holds
        self._used: list[str] = []

    def substitute(self, step: shell.Step, piped_from: list[str]) -> list[Run]:
        """Rewrite the step. Returns the commands whose output reaches it through a variable."""
        finder = step.words if step.words[:1] == ["find"] else piped_from
        found = _found_by(finder) if finder[:1] == ["find"] else []
        if found and "xargs" in step.all_words and "{}" not in step.words:
            step.words = [*step.words, "{}"]
        if not (self._values or found):
            return []
        before = len(self._used)
        step.words, step.inputs, step.outputs = (
            [value for word in words for value in (found if found and word == "{}" else self._words(word))]
            for words in (step.words, step.inputs, step.outputs)
        )
        step.document = self._text(step.document)
        return [run for name in dict.fromkeys(self._used[before:]) for run in self._feeders.get(name, ())]

    def note(self, run: Run, feeders: list[Run]) -> None:
        """Keep what the step assigns."""
        given = [word for word in run.step.all_words if word not in shell.KEYWORDS]
        if given[:1] == ["for"] and given[2:3] == ["in"]:
            self._values[given[1]] = given[3:] or [""]
        elif run.program == "read" and run.fed:
            self._values[given[-1]] = [run.fed]
        elif not run.words or run.program in DECLARING:
            for name, equals, value in (word.partition("=") for word in given):
                if value == "$()" and feeders and feeders[-1].program == "mktemp":
                    value = f"/tmp/{name}"
                if equals:
                    self._values[name], self._feeders[name] = [self._text(value)[:LONGEST_VALUE]], feeders

    def _words(self, word: str) -> list[str]:
        several = self._values.get(word.strip("${}"), []) if word.startswith("$") else []
        return several if len(several) > 1 else [self._text(word)]

    def _text(self, text: str) -> str:
        return re.sub(VARIABLE, self._value, text) if "$" in text else text

    def _value(self, found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if name not in self._values or len(self._used) >= MOST_USES:
            return found[0]
        self._used.append(name)
        return self._values[name][0]


def _found_by(words: list[str]) -> list[str]:
    """A path for each folder that `find` searches, with the name that it looks for."""
    options = next((at for at, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    is_plain = not {"-not", "!", "-prune"} & {*words}
    names = [name for option, name in zip(words, words[1:], strict=False) if option == "-name" and is_plain]
    return [f"{folder}/{name}" for folder in words[1:options] or ["."] for name in names or ["file"]]
