"""Follows a session for the guards that require a step: whether it has passed since the last edit."""

from __future__ import annotations

import re

from miner.guards.call import Call
from miner.guards.check import Guard
from miner.system.session_files import EDITED, SessionFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.clients.client import Client

# How a failure shows in the output when a pipe or a later command hides the exit status.
SHOWS_FAILURE = (
    r"(?m)\b[1-9]\d* (?:failed|fail|failing|failures?|errors?)\b|^make(?:\[\d+\])?: \*\*\*|^(?:--- )?FAIL(?:ED)?\b"
    r"|^(?:error|Error|ERROR)(?:\[\w+\])?:|\berror TS\d|^npm (?:ERR!|error)|command not found"
    r"|(?i:\bexit(?:ed with)?(?: code| status)?[:= ] ?[1-9])"
)


class Steps:
    """Each guard has a file. It is missing while the step is due, names the call while that runs, and is then empty.

    So a full disk, which still takes an empty file, cannot make a finished step look undone.
    """

    def __init__(self, files: SessionFiles, client: Client, guards: list[Guard]) -> None:
        self._files, self._client, self._guards = files, client, guards

    def before(self, call: Call, call_id: str, transcript: str) -> Guard | None:
        """Return a guard whose step is due before this call. If there is none, note what the call does."""
        courses = [(guard, guard.follow(call, False)) for guard in self._guards]
        for guard, course in courses:
            if course.is_denied and guard.follow(call, self._has_passed(guard)).is_denied:
                return guard
        for guard, course in courses:
            if course.ran_step and not call.given.get("run_in_background"):
                self._files.write(_name(guard), call_id and f"{call_id}\n{transcript}")
            elif course.edited:
                self._files.remove(_name(guard))
        if concerned := [g for g, course in courses if course.edited and g.kind == "finish" and g.acts_in(call)]:
            self._files.write(EDITED, "".join(f"{guard.memory_id}\n" for guard in concerned), append=True)
        return None

    def after(self, call: Call, call_id: str, transcript: str, has_failed: bool, output: str) -> None:
        """Note how a command ended. A step that was refused never gets here, and so stays due."""
        for guard in self._guards:
            runs = [run for run in call.runs if guard.is_step(run)]
            noted = self._files.read(_name(guard)) if runs else None
            if noted is None or call.given.get("run_in_background"):
                continue
            last = call.runs[-1]
            is_hidden = last.step is not runs[-1].step
            if not self._client.reports_failures:
                status = self._client.exit_status(transcript, call_id)
                has_failed, is_hidden = bool(status), is_hidden or status is None
            # When the output went to grep, a failure only says that grep found nothing.
            is_filtered = last.step.is_piped_into and last.program in ("grep", "rg") and "pipefail" not in call.line
            if (has_failed and not is_filtered) or (
                is_hidden and re.search(SHOWS_FAILURE, output.removeprefix("Exit code"))
            ):
                self._files.remove(_name(guard))
            elif noted.partition("\n")[0] == call_id:
                self._files.write(_name(guard), "")

    def at_finish(self) -> list[Guard]:
        """The guards whose step is due after this turn's edits. The turn is then over, so none is returned twice."""
        edited = self._files.read(EDITED)
        if edited is None or not self._files.remove(EDITED):
            return []
        guards = [guard for guard in self._guards if guard.kind == "finish"]
        # The file is empty if the disk was full. Then only a guard without limits is sure to be concerned.
        concerned = [g for g in guards if str(g.memory_id) in edited.split() or not (g.places or g.branches or edited)]
        return [guard for guard in concerned if not self._has_passed(guard)]

    def _has_passed(self, guard: Guard) -> bool:
        noted = self._files.read(_name(guard))
        if not noted:
            return noted is not None
        call_id, _, transcript = noted.partition("\n")
        # Codex sends no event when a command ends that it had stopped waiting for.
        return self._client.exit_status(transcript, call_id) == 0


def _name(guard: Guard) -> str:
    """It changes with the step, so that one step cannot count for another."""
    return f"step-{guard.memory_id}-{int.from_bytes(guard.step.encode(errors='replace')) % 1_000_000_007}"
