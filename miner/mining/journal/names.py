"""Finds the programs, packages, paths and addresses that an entry tells the agent to use."""

import re
from collections.abc import Iterator

ADDRESS = r"\w+://[^\s`\"')]*[\w/]"
SPAN = r"`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」"
BREAK = r"[,;:.，；：。—]"
PIECE = re.compile(rf"{SPAN}|{ADDRESS}|[~@./]*\w[\w./@+=~'-]*(?<!\.)|[^\x00-\x7f，；：。—“「]+|{BREAK}", re.ASCII)
USE = re.compile(
    r"(?i)(?:re-?)?run(?:ning)?|us(?:e|ing)|install(?:ing)?|add|execute|call|invoke|try|via|open|visit|fetch|download"
    r"|source|set|export|prefix|rode|instale|ejecuta|usa|nutze|installiere|.*(?:运行|执行|用|安装)"
)
NEGATION = re.compile(r"(?i)not|never|avoid|\w+n't|instead|rather|no|nunca|nicht|.*(?:不要|别|禁止|而不是).*")
# After one of these, a name is part of the symptom.
CONDITION = re.compile(r"(?i)when(?:ever)?|if|because|since|otherwise|unless|quando|cuando|wenn|falls")
SYMPTOM = re.compile(
    r"(?i)\b(?:fail|error|missing|not found|cannot|can't|unavailable|fal[hl]a)|报错|失败|找不到|실패|오류"
)
# The word after one of these names a program or a package.
RUNS_ITS_ARGUMENT = frozenset(["npx", "bunx", "uvx", "pipx", "dlx", "exec", "install", "add", "i", "get", "sudo"])
PLACE = re.compile(
    rf"{ADDRESS}|[~.]+/\w\S+|/(?:bin|etc|opt|tmp|usr|var|home|Users)/\S+|\S+\.(?:sh|ps1|exe)|(?:[\w-]+\.)+(?:com|net|org|io|dev|test)(?:/\S*)?"
)


def to_use(text: str, errors: str) -> Iterator[str]:
    """Yield each such name. Any name that stands in the cited `errors` counts, unless the entry only quotes them."""
    in_errors = set(re.findall(r"[\w@][\w./@-]*\w", errors))
    for previous, piece in _recommended(text):
        is_code, is_quoted, follows_use = piece[0] == "`", piece[0] in '"“「', bool(USE.fullmatch(previous))
        if is_quoted and not follows_use and piece[1:-1].strip(" .…") in errors:
            continue
        words = [word.strip("\"'(),;") for word in piece[1:-1].split()] if is_code or is_quoted else [piece]
        words = [word for word in words if not word.startswith("-")]
        for place, word in enumerate(words):
            is_identifier = re.fullmatch(r"\w*[A-Z]\w*|.*:", word)  # part of the code, and nothing to run or fetch
            if is_identifier or not re.fullmatch(r"[~@./]*[A-Za-z][\w./@:+?=&%#~-]*", word):
                continue
            before = words[place - 1] if place else previous
            is_program = is_code and piece[1:].startswith(word) and (" " in piece or previous.lower() == "run")
            is_launched = before in RUNS_ITS_ARGUMENT and (place > 0 or before.endswith("x"))
            is_name = is_code or re.search(r"\w[/@._-]\w", word) or previous.lower() in ("run", "install")
            if is_program or is_launched or PLACE.fullmatch(word) or (is_name and word in in_errors):
                yield word


def _recommended(text: str) -> Iterator[tuple[str, str]]:
    """Each word or quoted span that is neither part of a symptom nor ruled out, with the word before it."""
    clauses: list[list[str]] = [[]]
    for piece in PIECE.findall(text):
        if re.fullmatch(BREAK, piece):
            clauses.append([])
        else:
            clauses[-1].append(piece)
    for clause in clauses:
        is_recommended = not SYMPTOM.search(" ".join(clause))
        for previous, piece in zip(["", *clause], clause, strict=False):
            if NEGATION.fullmatch(piece) or CONDITION.fullmatch(piece):
                is_recommended = False
            elif USE.fullmatch(piece):
                is_recommended = not NEGATION.fullmatch(previous) and previous != "of"
            elif is_recommended:
                yield previous, piece
