"""Any program that reads a prompt on standard input and prints the answer."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from miner.config.settings import Scribe
from miner.mining.journal.backends.base import ANSWER_TOKENS, QUOTA, Answer, Unavailable
from miner.system import locations

# What Claude Code adds to a call, with its usual system prompt.
CLAUDE_TOKENS = 2200
# Any program may be Claude Code behind a wrapper, so all of them get these.
ENVIRONMENT = {
    "MINER_SCRIBE": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(ANSWER_TOKENS),
}
COMPLAINTS = {
    r"(?i)not logged in|/login|authenticat|invalid api key|oauth": "it is not logged in. Run it once and log in",
    r"(?i)usage limit|rate.limit|quota|limit reached|hit your \w* ?limit|credit balance": QUOTA,
}


def problem(settings: Scribe) -> str | None:
    return None if shutil.which(settings.command[0]) else f"{settings.command[0]} is not on the PATH"


def added_tokens(settings: Scribe) -> int:
    return CLAUDE_TOKENS if _is_claude(settings) else 0


def ask(settings: Scribe, prompt: str) -> Answer:
    status, output, errors = _run(settings, prompt)
    envelope = _envelope(output)
    if status or envelope.get("is_error"):
        name, detail = settings.command[0], str(envelope.get("result") or errors or output).strip()[-200:]
        usual = f"it exited with {status}" if status else "it reported an error"
        meaning = next((words for pattern, words in COMPLAINTS.items() if re.search(pattern, detail)), usual)
        raise Unavailable(f"{name} failed: {meaning} ({detail})")
    if not envelope:
        return Answer(output)
    usage, structured = None, envelope.get("structured_output")
    if isinstance(counts := envelope.get("usage"), dict) and isinstance(counts.get("output_tokens"), int):
        read = (count for name, count in counts.items() if name.endswith("input_tokens") and isinstance(count, int))
        usage = sum(read), counts["output_tokens"]
    return Answer(json.dumps(structured) if structured else str(envelope.get("result")), usage=usage)


def _is_claude(settings: Scribe) -> bool:
    return Path(settings.command[0]).name == "claude"


def _run(settings: Scribe, prompt: str) -> tuple[int, str, str]:
    """The program's exit status, output and errors. It runs in a folder of its own, whose sessions are never read."""
    folder, name, pipe = Path(locations.home(), "scribe"), settings.command[0], subprocess.PIPE
    folder.mkdir(mode=0o700, exist_ok=True)
    environment = os.environ | ENVIRONMENT
    if _is_claude(settings):  # it would bill a key that it finds, in place of the subscription
        environment.pop("ANTHROPIC_API_KEY", None)
    try:
        process = subprocess.Popen(
            settings.command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment, start_new_session=True
        )
    except OSError as error:
        raise Unavailable(f"could not start {name}: {error.strerror}") from error
    with process:
        try:
            output, errors = process.communicate(prompt.encode(errors="replace"), settings.timeout)
        except subprocess.TimeoutExpired:
            raise Unavailable(f"{name} took more than {settings.timeout:g} seconds", maybe_billed=True) from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output.decode(errors="replace"), errors.decode(errors="replace")


def _envelope(output: str) -> dict[str, Any]:
    """What `claude -p --output-format json` prints around the answer, or nothing for any other output."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(output), dict) and "is_error" in parsed:
            return parsed
    return {}
