"""Any program that reads a prompt on standard input and prints the answer."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from miner.config.settings import Scribe
from miner.mining.journal.backends import base, claude_account, process
from miner.mining.journal.backends.base import (
    Answer,
    Crashed,
    Destination,
    Refused,
    Request,
    TooLong,
    Unavailable,
    Usage,
)
from miner.text.normalize import clipped, one_line
from miner.text.redact import redact

# What Claude Code adds to a call, with its usual system prompt.
CLAUDE_TOKENS = 2200
# The user's settings apply to `claude -p` too. These would change the form of its output, or what a call costs.
CLAUDE_SETTINGS = {"verbose": False, "viewMode": "default", "outputStyle": "default", "fastMode": False}
CLAUDE_SETTINGS |= {"language": "", "advisorModel": ""}
CLAUDE_VARIABLES = {"CLAUDE_CODE_EFFORT_LEVEL": "low", "MAX_THINKING_TOKENS": "", "CLAUDE_CODE_EXTRA_BODY": ""}
COMPLAINTS = {
    r"(?i)not logged in|/login|authenticat|invalid api key|oauth": "it is not logged in. Run it once and log in",
    r"(?i)usage limit|rate.limit|quota|limit reached|hit your \w* ?limit|credit balance": base.QUOTA,
    r"(?i)overloaded|API Error: 5\d\d|connection (?:error|refused)|unable to connect": "the service is unavailable",
}


def environment(settings: Scribe, recorded: Destination | None) -> Mapping[str, str]:
    """Any program may be Claude Code behind a wrapper, so each gets the plain variables that were recorded."""
    if _is_claude(settings):
        return claude_account.environment(recorded)
    others = claude_account.choosing(os.environ)[0] if recorded else {}
    return {name: value for name, value in os.environ.items() if name not in others} | (
        recorded.variables if recorded else {}
    )


def destination(settings: Scribe, environment: Mapping[str, str]) -> Destination:
    if not shutil.which(settings.command[0]):
        raise Unavailable(f"{settings.command[0]} is not on the PATH")
    if _is_claude(settings):
        return claude_account.destination(settings.command[0], environment)
    line, (variables, secrets) = shlex.join(settings.command), claude_account.choosing(environment)
    digests = {"scribe.command": base.digest(line)} | (secrets if "ANTHROPIC_BASE_URL" in variables else {})
    payer = "The program decides where they go from there, and who pays."
    return Destination(f"the program `{clipped(one_line(redact(line)), 120)}`", "", "", payer, variables, digests)


def added_tokens(settings: Scribe) -> int:
    return CLAUDE_TOKENS if _is_claude(settings) else 0


def most_usage(settings: Scribe, prompt_tokens: int, answer_tokens: int) -> Usage:
    if _is_claude(settings):
        return with_continuations(prompt_tokens + CLAUDE_TOKENS, answer_tokens)
    return prompt_tokens, answer_tokens


def with_continuations(prompt_tokens: int, answer_tokens: int) -> Usage:
    """When an answer runs to its limit, Claude Code asks three more times, each with the pieces so far."""
    return 4 * prompt_tokens + 6 * answer_tokens, 4 * answer_tokens


def ask(settings: Scribe, request: Request) -> Answer:
    limits = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.answer_tokens)}
    ours, command = {"MINER_SCRIBE": "1"} | limits, list(settings.command)
    if _is_claude(settings) and "--settings" not in command:
        command[1:1] = ["--settings", json.dumps(CLAUDE_SETTINGS | {"env": ours | CLAUDE_VARIABLES})]
    status, output, errors = process.run(command, request.prompt, {**request.environment, **ours}, settings.timeout)
    envelope = _envelope(output)
    usage, structured = _usage(envelope), envelope.get("structured_output")
    if status or envelope.get("is_error") or envelope.get("stop_reason") in ("refusal", "max_tokens"):
        detail = str(envelope.get("result") or errors or output).strip()[-200:]
        if meaning := next((words for pattern, words in COMPLAINTS.items() if re.search(pattern, detail)), None):
            raise Unavailable(f"{command[0]} failed: {meaning} ({detail})", usage or (0, 0))
        is_too_long = base.TOO_LONG.search(detail) and "output" not in detail.lower()
        kind = TooLong if is_too_long else Refused if envelope else Crashed
        usual = f"it exited with {status}" if status else "it reported an error"
        raise kind(
            f"{command[0]} failed: {usual} ({detail})", usage or (base.tokens(request.prompt), base.tokens(output))
        )
    return Answer(
        (json.dumps(structured) if structured else str(envelope.get("result"))) if envelope else output, usage
    )


def _is_claude(settings: Scribe) -> bool:
    return Path(settings.command[0]).name == "claude"


def _usage(envelope: dict[str, Any]) -> Usage | None:
    if isinstance(counts := envelope.get("usage"), dict) and isinstance(counts.get("output_tokens"), int):
        read = (count for name, count in counts.items() if name.endswith("input_tokens") and isinstance(count, int))
        return sum(read), counts["output_tokens"]
    return None


def _envelope(output: str) -> dict[str, Any]:
    """What `claude -p --output-format json` prints around the answer, or nothing for any other output."""
    with suppress(ValueError, RecursionError):
        parsed = json.loads(output)
        last = parsed[-1] if isinstance(parsed, list) and parsed else parsed  # with `verbose`, it ends a list
        if isinstance(last, dict) and "is_error" in last:
            return last
    return {}
