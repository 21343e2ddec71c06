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
    |\$'(?P<coded>(?:[^'\\]|\\.)*)'?|'(?P<single>[^']*)'?
    |(?P<quote>")|\\(?P<escaped>.)|(?P<plain>[^\s'"\\;&|<>()$`]+|.)""",
    re.VERBOSE | re.DOTALL,
)
# Compiled on first use, since many lines have no double quote.
DOUBLE_QUOTED = (
    r"""(?s)(?P<arithmetic>\$\(\([^()]*\)\))|(?P<open>\$\(|`)|(?P<quote>")"""
    r"""|\\(?P<escaped>["\\$`])|(?P<plain>[^"\\$`]+|.)"""
)
# The escapes of $'...'.
ESCAPE = r"(?s)\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[ntr\\'\"])"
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
    "doas": ("-u",),
    "watch": ("-n",),
    "stdbuf": (),
    "nohup": (),
    "exec": (),
    "command": (),
}
MAX_SCRIPT_DEPTH = 4
MAX_SUBSHELL_DEPTH = 8


class Step:
    """One simple command of a line, with its redirections and its place in the line."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.written: list[str] = []  # the words as they were typed
        self.all_words: list[str] = []  # with the assignments and wrappers, and the script of `sh -c`
        self.document = ""  # its here-documents and here-strings
        self.appends = False
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.separator = ""  # what stands between the command before it and this one
        self.subshells: tuple[int, ...] = ()  # a number for each subshell around it, the outermost first

    @property
    def is_piped_into(self) -> bool:
        return self.separator in ("|", "|&")


def commands(line: str) -> list[list[str]]:
    """Each simple command's program and arguments, in the order that they run.

    Assignments, redirections, here-documents and wrappers such as sudo are left out, and `sh -c` is opened.
    """
    return [step.words for step in steps(line) if step.words]


def steps(line: str, depth: int = 0) -> list[Step]:
    """Like `commands`, but with each command's redirections and its place in the line."""
    found = []
    for number, step in enumerate(_Parser(line).parse()):
        step.all_words, step.words = step.words, _unwrapped(step.words)
        script = _script(step.words) if depth < MAX_SCRIPT_DEPTH else None
        if script is not None:
            for inner in steps(script, depth + 1):
                inner.subshells = (*step.subshells, -1 - number, *inner.subshells)
                found.append(inner)
            step.words = []
        found.append(step)
    return found


def as_written(line: str) -> list[list[str]]:
    """Each top-level command's words exactly as they were typed, with their quotes, assignments and wrappers.

    A redirection to or from a file counts as one word. Here-documents and discarded output are left out.
    """
    parsed = [step for step in _Parser(line).parse() if step.words or step.outputs]
    found = (list(dropwhile(KEYWORDS.__contains__, step.written)) for step in parsed)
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
            if word in WRAPPERS[wrapper]:
                start += 1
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


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if code[1:]:
        return chr(int(code[1:], 16)).encode(errors="replace").decode()
    return {"n": "\n", "t": "\t", "r": "\r"}.get(code, code)


class _Level:
    """The command being read at one depth of parentheses or backticks."""

    def __init__(self, opener: str = "", subshells: tuple[int, ...] = ()) -> None:
        self.opener, self.subshells = opener, subshells
        self.step = Step()
        self.start = 0  # where the current word, or its redirection, begins in the line
        self.parts: list[str] = []
        self.redirect = ""
        self.quoted = False


class _Parser:
    def __init__(self, line: str) -> None:
        self.line = line
        self.position = self.token_start = 0
        self.levels = [_Level()]
        self.delimiters: list[tuple[str, Step]] = []
        self.found: list[Step] = []

    def parse(self) -> list[Step]:
        while token := self._next_token():
            self.token_start, self.position = token.span()
            kind = token.lastgroup or ""
            self._take(kind, token[kind])
        self.token_start = len(self.line)
        while self.levels:
            self._end_command()
            self.levels.pop()
        return self.found

    def _next_token(self) -> re.Match[str] | None:
        return (re.compile(DOUBLE_QUOTED) if self.levels[-1].quoted else UNQUOTED).match(self.line, self.position)

    def _take(self, kind: str, text: str) -> None:
        level = self.levels[-1]
        if not level.parts and not level.redirect:
            level.start = self.token_start
        if kind == "space":
            self._end_word()
        elif kind in ("separator", "newline"):
            self._end_command()
            level.step.separator = level.step.separator or text
            if kind == "newline":
                self._read_here_documents()
        elif kind == "close" or (kind == "open" and text == "`" == level.opener):
            self._end_command()
            if level.opener:
                self.levels.pop()
        elif kind == "open":
            if text == "(":
                level.parts.clear()  # the name of a function or an array
            else:
                level.parts.append("$()")
            self.levels.append(_Level(text, (*level.subshells, self.position)[:MAX_SUBSHELL_DEPTH]))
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
            level.parts.append(re.sub(ESCAPE, _unescaped, text) if kind == "coded" else text)

    def _end_word(self) -> None:
        level = self.levels[-1]
        if not level.parts:
            return
        word = "".join(level.parts)
        is_plumbing = level.redirect in ("<<", "<<-", ">&") or (level.redirect and word == "/dev/null")
        if level.opener in ("", "(") and not is_plumbing:
            level.step.written.append(self.line[level.start : self.token_start])
        if not level.redirect:
            level.step.words.append(word)
        elif level.redirect in ("<<", "<<-"):
            self.delimiters.append((word, level.step))
        elif level.redirect == "<<<":
            level.step.document += f"{word}\n"
        elif ">" in level.redirect and not (level.redirect == ">&" and (word.isdigit() or word == "-")):
            level.step.outputs.append(word)
            level.step.appends |= ">>" in level.redirect
        elif level.redirect == "<":
            level.step.inputs.append(word)
        level.parts, level.redirect = [], ""

    def _end_command(self) -> None:
        self._end_word()
        level = self.levels[-1]
        step, level.redirect = level.step, ""
        if step.words or step.inputs or step.outputs:
            step.subshells = level.subshells
            self.found.append(step)
            level.step = Step()
        else:
            step.written.clear()

    def _read_here_documents(self) -> None:
        for delimiter, step in self.delimiters:
            lines = []
            while self.position < len(self.line):
                start, end = self.position, self._end_of_line()
                self.position = end + 1
                if self.line[start:end].strip() == delimiter:
                    break
                lines.append(self.line[start : self.position])
            step.document += "".join(lines)
        self.delimiters.clear()

    def _end_of_line(self) -> int:
        end = self.line.find("\n", self.position)
        return len(self.line) if end < 0 else end
