"""The scribe as any program that reads a prompt and prints an answer, such as `claude -p`."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from miner.config.settings import Scribe
from miner.mining.journal.backend import Answer, Unavailable
from miner.mining.journal.digest import tokens
from miner.system import locations


class CommandBackend:
    def __init__(self, settings: Scribe) -> None:
        self._command, self._timeout = settings.command, settings.timeout
        self._environment = os.environ | {"MINER_SCRIBE": "1"}
        if Path(self._command[0]).name == "claude":  # it would bill a key that it finds, in place of the subscription
            self._environment.pop("ANTHROPIC_API_KEY", None)

    def ask(self, prompt: str) -> Answer:
        output = self._run(prompt)
        estimate = tokens(prompt), tokens(output)
        with suppress(ValueError, RecursionError):
            if isinstance(envelope := json.loads(output), dict) and "is_error" in envelope:
                return _opened(envelope, estimate)
        return Answer(output, usage=estimate)

    def _run(self, prompt: str) -> str:
        """It runs in a folder of its own, whose sessions are never ingested."""
        folder, name, pipe = Path(locations.home(), "scribe"), self._command[0], subprocess.PIPE
        folder.mkdir(mode=0o700, exist_ok=True)
        try:
            process = subprocess.Popen(
                self._command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                env=self._environment,
                start_new_session=True,
            )
        except OSError as error:
            raise Unavailable(f"could not start {name}: {error.strerror}") from error
        with process:
            try:
                output, complaint = process.communicate(prompt.encode(errors="replace"), self._timeout)
            except subprocess.TimeoutExpired:
                raise Unavailable(f"{name} took more than {self._timeout:g} seconds", maybe_billed=True) from None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            detail = (complaint or output).decode(errors="replace").strip()[-200:]
            raise Unavailable(f"{name} exited with {process.returncode}: {detail}")
        return output.decode(errors="replace")


def _opened(envelope: dict[str, object], estimate: tuple[int, int]) -> Answer:
    """The answer inside what `claude -p --output-format json` prints."""
    if envelope["is_error"]:
        raise Unavailable(f"the program reported an error: {str(envelope.get('result'))[:200]}")
    usage, structured = estimate, envelope.get("structured_output")
    if isinstance(counts := envelope.get("usage"), dict) and isinstance(counts.get("output_tokens"), int):
        read = (count for name, count in counts.items() if name.endswith("input_tokens") and isinstance(count, int))
        usage = sum(read), counts["output_tokens"]
    return Answer(json.dumps(structured) if structured else str(envelope.get("result")), usage=usage)
