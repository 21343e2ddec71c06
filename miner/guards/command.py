"""Reads a simple command as a program with options and arguments, each in one spelling."""

from __future__ import annotations

from miner.guards import programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ALIASES = {
    "egrep": ["grep", "-E"],
    "fgrep": ["grep", "-F"],
    "gsed": ["sed"],
    "gawk": ["awk"],
    "docker-compose": ["docker", "compose"],
}


class Command:
    """`options` maps each option to its values. `maybe_values` holds the positions in `arguments` of the words that
    follow an unknown option, with that option: such a word is either an argument or the option's value.
    """

    def __init__(self, words: list[str]) -> None:
        self.program, *rest = *spelled(words[0] if words else ""), *words[1:]
        self.arguments: list[str] = []
        self.options: dict[str, list[str]] = {}
        self.maybe_values: dict[int, str] = {}
        self._read(iter(rest))

    @property
    def name(self) -> str:
        """The program with its first argument, such as "git push"."""
        return " ".join([self.program, *self.arguments[:1]])

    def values(self, *options: str) -> list[str]:
        return [value for option in options for value in self.options.get(option, ())]

    def given(self, *options: str) -> list[str]:
        """The values of these options, also if it is not known that they take one."""
        return self.values(*options) + [self.arguments[at] for at, its in self.maybe_values.items() if its in options]

    def has(self, *options: str) -> bool:
        return any(option in self.options for option in options)

    def _read(self, words: Iterator[str]) -> None:
        unknown_option = ""
        for word in words:
            if word == "--":
                self.options[word] = list(words)
                self.arguments += self.options[word]
            elif word.startswith("+") and not self.arguments and self.program in programs.TOOLCHAINS:
                continue
            elif word.startswith("-") and word != "-":
                unknown_option = self._read_option(word, words)
            else:
                if unknown_option:
                    self.maybe_values[len(self.arguments)] = unknown_option
                self.arguments.append(word if self.arguments else self._spelling(word))
                unknown_option = ""

    def _read_option(self, word: str, following: Iterator[str]) -> str:
        """Store the option or cluster of options. Returns the last, if the next word could be its value."""
        word = self._spelling(word) if len(word) > 2 else word
        if word.startswith("--") or self.program in programs.SINGLE_DASH:
            name, equals, value = word.partition("=")
            if equals:
                self.options.setdefault("--" + name.lstrip("-"), []).append(value)
                return ""
            found = [("--" + name.lstrip("-"), len(word))]
        else:
            found = [
                (each, end) for end, letter in enumerate(word[1:], 2) for each in self._spelling(f"-{letter}").split()
            ]
        for option, end in found:
            values = self.options.setdefault(option, [])
            if any(option in programs.VALUED.get(key, ()) for key in ("", self.program, self.name)):
                values.append(word[end:].removeprefix("=") or next(following, ""))
                return ""
        # All of git's own options that take a value are listed.
        return "" if self.program == "git" or option in programs.SWITCHES or option.startswith("--no-") else option

    def _spelling(self, word: str) -> str:
        synonyms = programs.SYNONYMS
        return synonyms.get(self.name, {}).get(word) or synonyms.get(self.program, {}).get(word, word)


def spelled(word: str) -> list[str]:
    """The program that a word names, without its folder or version, and the subcommand that the name stands for."""
    name = word.rpartition("/")[2].partition("@")[0]
    program, _, tag = name.partition(":")
    if tag[:1].isdigit() or tag == "latest":  # an image that runs the program, as in hashicorp/terraform:1.9
        name = program
    if name.rstrip("0123456789.") in ("python", "pip"):
        name = name.rstrip("0123456789.")
    return _ALIASES.get(name, [name])
