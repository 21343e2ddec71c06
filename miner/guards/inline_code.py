"""Finds the files that a few lines of Python, JavaScript or Ruby open, when a command line holds the code itself."""

import re

LITERAL = r"""['"]([^'"\n]+)['"]"""
OPENS = rf"(?:open|Path|[rR]ead\w*|file)\(\s*{LITERAL}"
# Each gives the path, or the variable that holds it.
TARGET = rf"(?:{LITERAL}|(\w+))"
WRITES = (
    rf"""open\(\s*{TARGET}\s*,\s*(?:mode=)?['"][wax]""",
    rf"(?:(?:write|append)File(?:Sync)?|(?:File|Bun)\.write)\(\s*{TARGET}",
    rf"(?:Path\({LITERAL}\)|\b(\w+))\.write_(?:text|bytes)\(",
)
# Text that the code looks for, and so does not add.
SOUGHT = r"""(?:replace\w*|sub|split)\(\s*r?(['"/]).*?\1|(['"])[^'"\n]*\2 (?:not )?in """


def opened(code: str) -> list[str]:
    return re.findall(OPENS, code)


def written(code: str) -> list[str]:
    paths = []
    for path, variable in dict.fromkeys(found for pattern in WRITES for found in re.findall(pattern, code)):
        paths += [path] if path else re.findall(rf"\b{variable}\s*=\s*(?:[\w.]*Path\()?{LITERAL}", code)
    return paths


def without_sought(code: str) -> str:
    return re.sub(SOUGHT, "", code)
