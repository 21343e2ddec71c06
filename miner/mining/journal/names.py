"""Finds the programs, packages, paths and addresses in an entry, and asks where each comes from."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from miner.language import commands
from miner.language.clauses import own_words
from miner.language.entities import EXTENSIONS
from miner.language.words import FUNCTION_WORDS

ADDRESS = r"\w+://[^\s`\"')]*[\w/]"
SPAN = r"`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」"
BREAK = r"[,;:.，；：。—]"
PIECE = re.compile(rf"{SPAN}|{ADDRESS}|[~@./]*\w[\w./@+=~'*:-]*(?<![.:])|[^\x00-\x7f，；：。—“「]+|{BREAK}", re.ASCII)
USE = re.compile(
    r"(?i)(?:re-?)?run(?:ning)?|us(?:e|ing)|install(?:ing)?|add|execute|call|invoke|try|via|open|visit|fetch|download"
    r"|source|set|export|prefix|rode|instale|ejecuta|usa|nutze|installiere|.*(?:运行|执行|用|安装)"
)
RULES_OUT = re.compile(
    r"(?i)not|never|avoid|don't|omit|drop|remove|leave|skip|instead|rather|nunca|nicht|.*(?:不要|别|禁止|而不是).*"
)
# One of these ends what a negation rules out, or makes it a double one.
RULES_IN = re.compile(r"(?i)forget|skip|omit|hesitate|fail|until|unless|without|before|but|then|except")
SYMPTOM = re.compile(
    r"(?i)\b(?:when(?:ever)?|if|because|since|otherwise|quando|cuando|wenn|falls|no|not|\w+n't|cannot)\b"
    r"|\b(?:fail|error|missing|unavailable|refus|reject|lack|fal[hl]a)|报错|失败|找不到|실패|오류"
)
# The word after one of these names a program or a package, in a command and in prose.
LAUNCHERS = frozenset(["npx", "bunx", "uvx", "pipx", "dlx", "exec", "install", "add", "i", "get", "sudo"])
INTRODUCES = re.compile(r"(?i)run|install|execute|invoke|use|using|with|via|package|tool|library|program|npx|bunx|uvx")
HOST = re.compile(
    rf"{ADDRESS}|(?:[a-z\d-]+\.)+(?:com|net|org|io|dev|ai|app|co|cloud|xyz|example|internal)(?:[/:]\S*)?|[\w.]+@\w+\.\S+"
)
PATH = re.compile(rf"[~.]*/[\w.-]+/\S*|[~.]+/\w\S+|\S+/\S*\.(?:{EXTENSIONS})|\S+\.(?:sh|ps1|exe)")
# Where an error stops saying what is wrong, and starts to say what to do.
ADVICE = re.compile(
    r"(?im)(?:(?:^|[.:;,!(-] |\b(?:please|to|or|and|can|just) )\W*"
    r"(?:run|use|install|try|get|see|visit|set|download|add)"
    r"|\b(?:must|should|always|never|did you mean|fix:|hint:|npx|bunx|uvx))(?!\w).*"
)


class Standing(IntEnum):
    """How well a project's sessions vouch for a name."""

    UNKNOWN = 0  # it stands nowhere, or an error advises it and nothing shows that this worked
    FAILED = 1  # an error names it as part of the trouble
    SEEN = 2  # the agent wrote it
    VOUCHED = 3  # the person named it, or a command with it worked


class Name(NamedTuple):
    word: str
    needs: Standing


def in_entry(text: str, errors: str = "") -> Iterator[Name]:
    """Each name that the entry does not rule out. One that it only gives as a symptom needs less to vouch for it."""
    advised = {
        word
        for before, word, after, _ in _pieces(advice(errors).replace("get ", "use "))
        if _is_bare_name(before, word, after)
    }
    for previous, piece, following, is_symptom in _pieces(text):
        is_code, is_quoted = piece[0] == "`", piece[0] in '"“「'
        words = re.split(r"[\s=]+", piece[1:-1].strip() if is_code or is_quoted else piece)
        words = [word.strip("\"'(),;").rstrip(".") for word in words]
        for place, word in enumerate(words):
            if not re.fullmatch(r"[~@./]*[A-Za-z][\w./@:+?&%#~-]*", word) or word.lower() in FUNCTION_WORDS:
                continue
            before = words[place - 1] if place else previous.lower()
            is_plain = bool(re.fullmatch(r"[@a-z][a-z\d_./@-]+", word))  # an identifier is nothing to run or fetch
            is_launched = is_plain and before in LAUNCHERS and ((is_code and place > 0) or before.endswith("x"))
            is_program = is_plain and is_code and not place and (len(words) > 1 or before == "run") and "=" not in piece
            if is_launched or is_program or HOST.fullmatch(word) or PATH.fullmatch(word):
                yield Name(word, Standing.FAILED if is_symptom or is_quoted else Standing.VOUCHED)
            elif is_plain and (
                is_code or word in advised or (not is_quoted and _is_bare_name(previous, word, following))
            ):
                yield Name(word, Standing.FAILED if is_symptom else Standing.SEEN)


def standing(name: str, events: Iterable[tuple[str, str, str, str]]) -> Standing:
    """`events` gives the kind, outcome, command or paths, and text of each event that may hold the name."""
    pattern = re.compile(rf"(?i)(?<![a-z\d]){re.escape(bare(name))}(?:e?s)?(?![a-z\d])")
    is_advised = is_in_error = is_seen = has_run = False
    for kind, outcome, command, text in events:
        if kind == "prompt" and pattern.search(own_words(text)):
            return Standing.VOUCHED
        if outcome == "ok" and pattern.search(command):
            steps = [step for step in commands.written_steps(command) if _uses(step, pattern, name)]
            if any(commands.acts(step) and not _hides_failure(command, step) for step in steps):
                return Standing.VOUCHED
            has_run |= bool(steps)
        if kind != "reply" and pattern.search(text):  # an error, or what the person pasted
            is_advised |= bool(pattern.search(advice(text))) and not pattern.search(command)
            is_in_error = True
        is_seen |= bool(pattern.search(f"{command} {text}"))
    if is_advised or not is_seen:
        return Standing.UNKNOWN
    return Standing.VOUCHED if has_run else Standing.FAILED if is_in_error else Standing.SEEN


def advice(error: str) -> str:
    """The parts of an error that say what to do."""
    return "\n".join([*ADVICE.findall(error), *re.findall(ADDRESS, error)])


def bare(name: str) -> str:
    """The name as a command may have written it."""
    return name.removeprefix("./").removeprefix("~").strip("/") or name


def _uses(step: commands.Step, pattern: re.Pattern[str], name: str) -> bool:
    """Whether the step runs or opens the name. To print it or search for it is neither."""
    program = commands.program(step)[:1]
    if program and program[0] in ("echo", "printf"):
        return bool(pattern.fullmatch(program[0]))
    is_argument = commands.acts(step) or re.search(r"[./]", name) or program[:1] in (("git",), ("gh",))
    return any(pattern.search(word) for word in (step if is_argument else step[:1]) if " " not in word.lstrip("<> "))


def _hides_failure(command: str, step: commands.Step) -> bool:
    """Whether the line's exit status is another step's, as before a pipe or a semicolon."""
    return bool(re.search(r"[|;\n]", command[max(command.rfind(step[0]), 0) :].strip()))


def _is_bare_name(previous: str, word: str, following: str) -> bool:
    """Whether a word stands as a name does: in the singular, without an article, and describing no other word."""
    is_last = not following or following.lower() in FUNCTION_WORDS - {"or"}
    return bool(INTRODUCES.fullmatch(previous)) and is_last and not re.search(r"(?:s|ly|ed|ing|ion|ment|ity)$", word)


def _pieces(text: str) -> Iterator[tuple[str, str, str, bool]]:
    """Each word or quoted span that is not ruled out, with its neighbours and whether it is part of a symptom."""
    clauses: list[list[str]] = [[]]
    for piece in PIECE.findall(text):
        if re.fullmatch(BREAK, piece):
            clauses.append([])
        else:
            clauses[-1].append(piece)
    for clause in clauses:
        is_symptom, is_ruled_out = bool(SYMPTOM.search(" ".join(clause))), False
        for previous, piece, following in zip(["", *clause], clause, [*clause[1:], ""], strict=False):
            opens = previous.lower() in ("", "do", "and", "but", "so", "must", "should") or not piece.isascii()
            if RULES_OUT.fullmatch(piece) and (opens or following in ("of", "than")):
                is_ruled_out = piece.lower() not in ("instead", "leave") or following in ("of", "out")
            elif piece == "without" and not (is_ruled_out or is_symptom):
                is_ruled_out = True
            elif RULES_IN.fullmatch(piece):
                is_symptom, is_ruled_out = is_symptom and not is_ruled_out, False
            elif USE.fullmatch(piece):
                is_ruled_out = is_ruled_out and (
                    bool(RULES_OUT.fullmatch(previous)) or previous in ("of", "than", "or")
                )
                is_symptom = is_symptom and bool(SYMPTOM.fullmatch(previous))
            elif SYMPTOM.fullmatch(piece):
                is_symptom = True
            elif not is_ruled_out:
                yield previous, piece, following, is_symptom
