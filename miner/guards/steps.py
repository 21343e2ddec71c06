"""Follows a session for the guards that require a step: whether it has passed since the last edit."""

from __future__ import annotations

from miner.clients.files import upwards
from miner.guards.call import Call
from miner.guards.check import Guard
from miner.system.session_files import EDITED, SessionFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from miner.clients.client import Client

# The latest call that ran a step, with its folder, and the latest that edited, with the steps that it made due.
STARTED, UNDO = "started", "undo"


class Steps:
    """Each guard has a file for each area. It is missing while the step is due there, names the call while that runs,
    and is then empty. So a full disk, which still takes an empty file, cannot make a finished step look undone.

    A step counts for its own area and for those inside it, such as a submodule.
    """

    def __init__(self, files: SessionFiles, client: Client, guards: list[Guard]) -> None:
        self._files, self._client, self._guards = files, client, guards

    def before(self, call: Call, call_id: str, transcript: str) -> Guard | None:
        """Return a guard whose step is due before this call. If there is none, note what the call does."""
        courses = [(guard, guard.follow(call, True)) for guard in self._guards]
        for guard, course in courses:
            if course.is_denied or not all(self._has_passed(guard, area) for area in course.gated):
                return guard
        undone, edits = [], []
        for guard, course in courses:
            for name in (name for area in course.edited for name in _names(guard, area)):
                if (noted := self._files.read(name)) is not None and self._files.remove(name) and not noted:
                    undone.append(name)
            for area in () if call.given.get("run_in_background") else course.ran_step:
                self._files.write(_names(guard, area)[0], call_id and f"{call_id}\n{transcript}")
            if course.edited and guard.kind == "finish" and guard.acts_in(call):
                edits += [f"{guard.memory_id}\t{area}\t{call_id}\n" for area in course.edited]
        if any(course.ran_step for _, course in courses):
            self._files.write(STARTED, f"{call_id}\n{call.cwd}")
        if any(course.edited for _, course in courses):
            self._files.write(UNDO, "\n".join([call_id, *undone]))
        if edits:
            self._files.write(EDITED, "".join(edits), append=True)
        return None

    def after(self, call: Call, call_id: str, transcript: str, has_failed: bool | None, output: str) -> None:
        """Note how a call ended. A step that was refused never gets here, and so stays due."""
        if has_failed and call_id and not call.line and call.edits:
            self._take_back(call_id)
        steps = [(guard, run) for guard in self._guards for run in call.runs if guard.is_step(run)]
        if not steps or call.given.get("run_in_background"):
            return
        from miner.guards import outcome

        started, _, cwd = (self._files.read(STARTED) or "").partition("\n")
        if started == call_id and cwd not in ("", call.cwd):  # the line's own `cd` has moved the session
            self.after(Call(call.tool, call.given, cwd), call_id, transcript, has_failed, output)
            return
        if not self._client.reports_failures:
            status = self._client.exit_status(transcript, call_id)
            has_failed = None if status is None else bool(status)
        last = {_names(guard, call.scope.area(run.folder))[0]: run for guard, run in steps}
        for name, run in last.items():
            if not outcome.has_passed(call, run, has_failed, output):
                self._files.remove(name)
            elif (noted := self._files.read(name)) and noted.partition("\n")[0] == call_id:
                self._files.write(name, "")

    def at_finish(self, call: Call) -> list[Guard]:
        """The guards whose step is due after this turn's edits. The turn is then over, so none is returned twice."""
        edited = self._files.read(EDITED)
        if edited is None or not self._files.remove(EDITED):
            return []
        edits = {(fields[0], fields[1]) for line in edited.split("\n") if (fields := line.split("\t"))[1:]}
        guards = [guard for guard in self._guards if guard.kind == "finish"]
        if not edits:  # the disk was full, so only a guard without limits is sure to be concerned
            sure = [guard for guard in guards if not (guard.places or guard.branches) and guard.acts_in(call)]
            edits = {(str(guard.memory_id), call.scope.area(call.cwd)) for guard in sure}
        return [g for g in guards if any(key == str(g.memory_id) and not self._has_passed(g, at) for key, at in edits)]

    def _take_back(self, call_id: str) -> None:
        """An editing tool that failed has changed nothing."""
        latest, *undone = (self._files.read(UNDO) or "").split("\n")
        for name in undone if latest == call_id else ():
            self._files.write(name, "")
        edited = self._files.read(EDITED) or ""
        if others := [line for line in edited.splitlines(keepends=True) if not line.endswith(f"\t{call_id}\n")]:
            self._files.write(EDITED, "".join(others))
        elif edited:
            self._files.remove(EDITED)

    def _has_passed(self, guard: Guard, area: str) -> bool:
        for noted in map(self._files.read, _names(guard, area)):
            call_id, _, transcript = (noted or "").partition("\n")
            # Codex sends no event when a command ends that it had stopped waiting for.
            if noted == "" or (noted and self._client.exit_status(transcript, call_id) == 0):
                return True
        return False


def _names(guard: Guard, area: str) -> list[str]:
    """The files for the area and for each folder above it. They change with the step, so none counts for another."""
    keys = (f"{guard.step}\n{folder}".encode(errors="replace") for folder in upwards(area) or [area])
    return [f"step-{guard.memory_id}-{int.from_bytes(key) % 1_000_000_007}" for key in keys]
