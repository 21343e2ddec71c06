"""Decides whether a step passed, from the line that ran it and the way that line ended."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.guards.call import Call
    from miner.guards.walk import Run

# How a failure shows in the output when a pipe or a later command hides the exit status.
SHOWS_FAILURE = (
    r"(?m)\b[1-9]\d* (?:failed|fail|failing|failures?|errors?)\b|^make(?:\[\d+\])?: \*\*\*|^(?:--- )?FAIL(?:ED)?\b"
    r"|^(?:error|Error|ERROR)(?:\[\w+\])?:|\berror TS\d|:\d+: error\b|^npm (?:ERR!|error)|command not found"
    r"|(?i:\bexit(?:ed with)?(?: code| status)?[:= ] ?[1-9])"
    r"|^(?:\S*sh: |\(eval\):|cd: ).*(?i:no such file|not found|can't cd|permission denied)|^\S+: No module named"
)
STATUS = r"\$\?|\$\{?(?i:pipestatus)(?:\[.\])?\}?"
# A command after one of these runs only on some condition.
TESTS = ("[", "[[", "test", "false", "grep", "command", "which")


def has_passed(call: Call, step: Run, has_failed: bool | None, output: str) -> bool:
    """`has_failed` is about the whole line, and None if that is unknown."""
    line = list({run.step: run for run in reversed(call.runs) if run.step.words and not run.launcher}.values())[::-1]
    at = next((at for at, run in enumerate(line) if run.step is step.step), len(line))
    earlier, later = line[:at], line[at + 1 :]
    output = re.sub(r"\AExit code \d+", "", output).strip()
    if later[0].step.separator == "&" if later else call.line.rstrip().endswith("&"):
        return False
    piped = next((count for count, run in enumerate(later) if not run.step.is_piped_into), len(later))
    is_masked = piped > 0 and "pipefail" not in call.line
    if has_failed:
        return is_masked and not output and _found_no_fault(later[-1])
    is_optional = step.step.separator == "||" or step.step.all_words[0] in ("then", "else")
    is_chained = all(run.step.separator in ("&&", "") or run.step.is_piped_into for run in later)
    if has_failed is not None and is_chained and not (is_masked or is_optional):
        return True
    if (reported := _reported(later[piped:], output)) is not None and not (reported and is_masked):
        return reported
    is_optional |= not is_chained and step.step.separator == "&&" and any(r.program in TESTS for r in earlier[-1:])
    is_unseen = step.step.outputs[:1] == ["/dev/null"] and ">&" in call.line and bool(later) and not is_chained
    return not (is_unseen or (is_optional and not output) or re.search(SHOWS_FAILURE, output))


def _found_no_fault(last: Run) -> bool:
    """Whether the line failed only because grep, at the end of the step's pipe, had nothing bad to show."""
    if not last.step.is_piped_into or last.program not in ("grep", "rg"):
        return False
    is_about_faults = bool(re.search(r"(?i)err|fail|warn|\.\w|/", " ".join(last.words[1:])))
    return is_about_faults or last.command.has("-v", "--invert-match")


def _reported(later: list[Run], output: str) -> bool | None:
    """What the line itself says of the step, as with `; echo $?` or `&& echo fine || echo broken`."""
    for at, run in enumerate(later):
        text = run.printed.strip() if run.program in ("echo", "printf") and not run.step.outputs else ""
        if re.search(STATUS, text):
            form = r"(\d+)".join(map(re.escape, re.split(STATUS, text, maxsplit=1)))
            found = re.findall(f"(?m)^{form}$", output) or re.findall(r"(?m)^\D*(\d+)\W*\Z", output)
            if found and (int(found[-1][:9]) or not at):
                return not int(found[-1][:9])
        elif text and run.step.separator == "||" and text in output.splitlines():
            return False
        elif text and not at and run.step.separator in ("&&", "||"):
            return (text in output) == (run.step.separator == "&&")
    return None
