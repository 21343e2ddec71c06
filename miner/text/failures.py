"""Reads the output of a failed command: which line is the error, and which errors are the same."""

import re
from functools import lru_cache

# The patterns are compiled on first use, since most hook calls never need them.
COLOUR = r"\x1b?\[[0-9;]{1,20}m"
# What a shell or a program's argument parser prints before doing any work.
NEVER_STARTED = (
    r"(?i)command not found|(?:unknown|unrecognized) (?:flag|option|(?:sub)?command|argument)"
    r"|(?:invalid|illegal) option|ModuleNotFoundError|cannot find module|missing script"
)
NEVER_STARTED_WORDS = ("found", "unknown", "unrecognized", " option", "module", "missing")  # far quicker to look for
# Errors about the surroundings rather than the code under work.
SURROUNDINGS = NEVER_STARTED + (
    r"|no module named|no matches found|no such (?:file|command|option|table|column)|not a git repo|bad option"
    r"|(?:script|module|task|type|package|target|command)[^\n]{0,40} not found|: not found|did not match any|unknown \w"
    r"|are ignored by|already (?:in use|exists|checked out|used)|not permitted|permission denied|is a directory"
    r"|deprecated|not (?:installed|supported|allowed|set)|must (?:specify|be|come)|is required|required when"
    r"|unexpected argument|externally.managed|connection refused|no rule to make|does not exist|certificate"
)
ERROR = r"(?i)\b(?:fatal|err|fail|failed|cannot|can't|unable|denied|invalid|panic)\b|error\b|not found"
NAMED_ERROR = r"(?i)(?:error|exception|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: +\S|^[×✖✗] "
# From the most telling to the least.
ERROR_SIGNS = (NEVER_STARTED, SURROUNDINGS, NAMED_ERROR, ERROR, r"(?i)timed out|aborted")
# Lines that may hold the word "error" and report none: a passed test, a warning, an echoed command or source line.
NO_ERROR = r"""(?ix)^(?:exit\ code|traceback\ \(|[$>\#+✓✔•"]|={3}|-{3}|ok\b|pass|warn|hint:|note:|npm\ warn
    |at\ |raise\ |throw\ |file\ "|\d+\s*[|│:→]|\[(?:started|completed|skipped|warn\w*|info)\])
    |\(pass\)|\b(?:0|no)\ (?:errors?|fail)|\bwarning:|deprecationwarning"""
# Lines that only say that something failed, after the line that says why.
SUMMARY = (
    r"(?i)exit(?:ed)? (?:with )?(?:code|status)|exited \(|\(code \d+\)|\b\d+ (?:errors?|fail)|failed:? +\d|\[failed\]"
    r"|(?:run|command|script|build) failed|elifecycle|make(?:\[\d+\])?: \*\*\*|unhandled error|some errors"
)
SPEAKER = r"(?i)^(?:(?:\(eval\)|\S{0,20}\b(?:ba|z|da)?sh)(?:: ?(?:line )?\d+)?: |(?:npm )?(?:error|fatal):? )+"
MISSING_COMMAND = r"command not found: (\S+)|(?:^|: )([^\s:]+): (?:command )?not found$"
PATH = r"(?<![^\s'\"`(])[^\s'\"`(/*]*[/*][^\s'\"`]*|(?<![\w.-])[\w-]+\.[a-z]{1,5}\b"
NUMBER = r"\b[0-9a-f]{7,64}\b|\b\d+"


def is_hidden_failure(output: str) -> bool:
    """Whether output that was not flagged as an error opens like one, as happens behind a pipe."""
    start = output[:200].lower()
    return any(word in start for word in NEVER_STARTED_WORDS) and bool(re.search(NEVER_STARTED, start))


def error_line(output: str) -> str:
    """The line that says most about why the command failed, without the shell's own prefix."""
    return _best_line(output)[0]


def stated_error(output: str) -> str:
    """The same line, but nothing if the output names no cause."""
    line, names_a_cause = _best_line(output)
    return line if names_a_cause else ""


@lru_cache(maxsize=8)
def _best_line(output: str) -> tuple[str, bool]:
    ends = output if len(output) < 4000 else f"{output[:2500]}\n{output[-1500:]}"
    lines = [line.strip(" \t\r│|")[:200] for line in re.sub(f"{COLOUR}|</?tool_use_error>", "", ends).split("\n")]
    lines = [line for line in lines if line and not line.startswith(("Exit code", "Traceback (", "$ ", "> "))]
    telling = (line for sign in ERROR_SIGNS for line in lines if re.search(sign, line))
    cause = next((line for line in telling if not re.search(NO_ERROR, line) and not re.search(SUMMARY, line)), "")
    others = (line for sign in (SURROUNDINGS, ERROR, "") for line in lines if re.search(sign, line))
    return re.sub(SPEAKER, "", cause or next(others, "")).strip(), bool(cause)


def signature(output: str) -> str:
    """The error line without what differs between two occurrences: paths, numbers, case and the shell's wording."""
    line = error_line(output).lower()
    if missing := re.search(MISSING_COMMAND, line):
        return f"command not found: {missing[1] or missing[2]}"
    return " ".join(re.sub(NUMBER, "#", re.sub(PATH, "*", line)).split()[:12])
