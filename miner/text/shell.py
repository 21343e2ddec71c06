"""Splits a shell command line into the simple commands that it runs, in time linear in its length.

Nothing is expanded: `$HOME` stays as written, and a substitution leaves `$()` in its word. Broken syntax is
read as far as it goes.
"""

import re
from itertools import dropwhile

UNQUOTED = re.compile(
    r"""(?P<space>[^\S\n]+|\\\n)|(?P<newline>\n)
    |(?P<arithmetic>\$?\(\([^()]*\)\))|(?P<open>[$<>]?\(|`)|(?P<close>\))
    |(?P<redirect><<<|<<-?|&?>>|[<>]&|&>|>\||<>|[<>])|(?P<separator>[;&|]+)
    |\$?'(?P<single>[^']*)'?|(?P<quote>")|\\(?P<escaped>.)|(?P<plain>[^\s'"\\;&|<>()$`]+|.)""",
    re.VERBOSE | re.DOTALL,
)
DOUBLE_QUOTED = re.compile(
    r"""(?P<arithmetic>\$\(\([^()]*\)\))|(?P<open>\$\(|`)|(?P<quote>")|\\(?P<escaped>["\\$`])|(?P<plain>[^"\\$`]+|.)""",
    re.DOTALL,
)
KEYWORDS = frozenset(["!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac"])
HEADERS = frozenset(["for", "case", "select", "function"])
SHELLS = frozenset(["sh", "bash", "zsh", "dash", "ksh"])
# Programs that run another command, each with its options that take a value.
WRAPPERS = {
    "sudo": ("-u", "-g", "-h", "-p", "-C", "-D"),
    "env": ("-u", "-C"),
    "time": ("-f", "-o"),
    "timeout": ("-k", "-s"),
    "nice": ("-n",),
    "xargs": ("-I", "-n", "-P", "-L", "-d", "-a", "-s"),
    "nohup": (),
    "exec": (),
    "command": (),
}
MAX_SCRIPT_DEPTH = 4


def commands(line: str) -> list[list[str]]:
    """Each simple command's program and arguments, in the order that they run.

    Assignments, redirections, here-documents and wrappers such as sudo are left out, and `sh -c` is opened.
    """
    return [words for words, _ in steps(line) if words]


def steps(line: str, depth: int = 0) -> list[tuple[list[str], list[str]]]:
    """Like `commands`, but each comes with the files that its output is redirected to."""
    found = []
    for parsed, targets, _ in _Parser(line).parse():
        words = _unwrapped(parsed)
        script = _script(words) if depth < MAX_SCRIPT_DEPTH else None
        if script is not None:
            found += steps(script, depth + 1)
            words = []
        if words or targets:
            found.append((words, targets))
    return found


def as_written(line: str) -> list[list[str]]:
    """Each top-level command's words exactly as they were typed, with their quotes, assignments and wrappers.

    A redirection to or from a file counts as one word. Here-documents and discarded output are left out.
    """
    found = (list(dropwhile(KEYWORDS.__contains__, written)) for _, _, written in _Parser(line).parse())
    return [words for words in found if words and words[0] not in HEADERS]


def program(words: list[str]) -> str:
    """The name of a command's program, without its folder."""
    return words[0].rpartition("/")[2] if words else ""


def _unwrapped(words: list[str]) -> list[str]:
    start, wrapper = 0, ""
    while start < len(words):
        word = words[start]
        name, equals, _ = word.partition("=")
        if wrapper == "command" and word in ("-v", "-V"):
            return words[start - 1 :]
        if wrapper and (word.startswith("-") or (wrapper == "timeout" and word[:1].isdigit())):
            start += word in WRAPPERS[wrapper]
        elif program([word]) in WRAPPERS and start + 1 < len(words):
            wrapper = program([word])
        elif word not in KEYWORDS and not (equals and name.isidentifier()):
            return [] if word in HEADERS else words[start:]
        start += 1
    return []


def _script(words: list[str]) -> str | None:
    if program(words) == "eval":
        return " ".join(words[1:])
    if program(words) in SHELLS:
        for flag, following in zip(words[1:], words[2:], strict=False):
            if flag.startswith("-") and flag[1:].isalpha() and "c" in flag:
                return following
    return None


class _Level:
    """The command being read at one depth of parentheses or backticks."""

    def __init__(self, opener: str = "") -> None:
        self.opener = opener
        self.written: list[str] = []
        self.start = 0  # where the current word, or its redirection, begins in the line
        self.words: list[str] = []
        self.targets: list[str] = []
        self.parts: list[str] = []
        self.redirect = ""
        self.quoted = False


class _Parser:
    def __init__(self, line: str) -> None:
        self.line = line
        self.position = self.token_start = 0
        self.levels = [_Level()]
        self.delimiters: list[str] = []
        self.found: list[tuple[list[str], list[str], list[str]]] = []

    def parse(self) -> list[tuple[list[str], list[str], list[str]]]:
        """Each command's words, its redirection targets, and its words as written."""
        while token := (DOUBLE_QUOTED if self.levels[-1].quoted else UNQUOTED).match(self.line, self.position):
            self.token_start, self.position = token.span()
            kind = token.lastgroup or ""
            self._take(kind, token[kind])
        self.token_start = len(self.line)
        while self.levels:
            self._end_command()
            self.levels.pop()
        return self.found

    def _take(self, kind: str, text: str) -> None:
        level = self.levels[-1]
        if not level.parts and not level.redirect:
            level.start = self.token_start
        if kind == "space":
            self._end_word()
        elif kind in ("separator", "newline"):
            self._end_command()
            if kind == "newline":
                self._skip_here_documents()
        elif kind == "close" or (kind == "open" and text == "`" == level.opener):
            self._end_command()
            if level.opener:
                self.levels.pop()
        elif kind == "open":
            if text == "(":
                level.parts.clear()  # the name of a function or an array
            else:
                level.parts.append("$()")
            self.levels.append(_Level(text))
        elif kind == "redirect":
            if "".join(level.parts).isdigit():
                level.parts.clear()  # the descriptor of 2>
            elif level.parts:
                self._end_word()
                level.start = self.token_start
            level.redirect = text
        elif kind == "quote":
            level.quoted = not level.quoted
            level.parts.append("")
        elif kind == "plain" and text.startswith("#") and not level.parts:
            self.position = self._end_of_line()
        else:
            level.parts.append(text)

    def _end_word(self) -> None:
        level = self.levels[-1]
        if not level.parts:
            return
        word = "".join(level.parts)
        is_plumbing = level.redirect in ("<<", "<<-", ">&") or (level.redirect and word == "/dev/null")
        if level.opener in ("", "(") and not is_plumbing:
            level.written.append(self.line[level.start : self.token_start])
        if not level.redirect:
            level.words.append(word)
        elif level.redirect in ("<<", "<<-"):
            self.delimiters.append(word)
        elif ">" in level.redirect and not (level.redirect == ">&" and (word.isdigit() or word == "-")):
            level.targets.append(word)
        level.parts, level.redirect = [], ""

    def _end_command(self) -> None:
        self._end_word()
        level = self.levels[-1]
        if level.words or level.targets:
            self.found.append((level.words, level.targets, level.written))
        level.words, level.targets, level.written, level.redirect = [], [], [], ""

    def _skip_here_documents(self) -> None:
        for delimiter in self.delimiters:
            while self.position < len(self.line):
                start, end = self.position, self._end_of_line()
                self.position = end + 1
                if self.line[start:end].strip() == delimiter:
                    break
        self.delimiters.clear()

    def _end_of_line(self) -> int:
        end = self.line.find("\n", self.position)
        return len(self.line) if end < 0 else end
