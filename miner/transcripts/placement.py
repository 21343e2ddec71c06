"""Follows a session from folder to folder, to tell which project each event belongs to."""

import os
import re

from miner.clients.hook_event import EDITING_TOOLS
from miner.store import folders, projects, sessions
from miner.store.connection import Store
from miner.system.repository import is_home, repository_of
from miner.transcripts.admission import Admission
from miner.transcripts.reader import Setting, Sighting

CHANGE_OF_FOLDER = re.compile(r"""cd +(?:"([^"$]+)"|'([^']+)'|([^\s;&|$]+)) *(?:&&|;|\n|$)""")
TEMPORARY = ("/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/")


class Placement:
    """Tracks which project one session is working in, while one file is read."""

    def __init__(self, store: Store, admission: Admission, first: Sighting, from_start: bool, fallback: str) -> None:
        """`fallback` names the project of a new session that gives no folder."""
        self.store, self.admission, self.name, self.fallback = store, admission, first.conversation.name, fallback
        stored_project = sessions.first_project if from_start else sessions.latest_project
        self._project_id = stored_project(store, *first.conversation)
        # A session that is read again still starts where it did, whatever has become of that folder since.
        self._setting = first.setting if from_start and self._project_id else None
        self._is_excluded = sessions.is_excluded(store, self.name)
        self._allowed: set[tuple[str, str]] = set()
        self._parents: dict[Setting, bool] = {}
        self._remotes: set[str] = set()
        self._worked_in = ""

    def is_stale(self) -> bool:
        """Whether its project has since been merged into another."""
        return self._project_id is not None and not projects.exists(self.store, self._project_id)

    def admits(self, sighting: Sighting) -> bool:
        """Whether the event may be stored. Once a session has been in an excluded project, the rest of it stays out."""
        for folder in (sighting.setting.folder, self._subfolder_in_use(sighting)):
            if not self._is_excluded and (place := (folder, sighting.setting.remote)) not in self._allowed:
                self._allowed.add(place)
                if not self.admission.allows(self.name, *place):
                    self._is_excluded = True
                    sessions.exclude(self.store, self.name)
        return not self._is_excluded

    def project_of(self, sighting: Sighting) -> int:
        """The project that the session is working in at this event. Call it for each event, in order."""
        setting = sighting.setting
        if self._project_id is None:
            self._project_id = projects.ensure(
                self.store, setting.folder or self.fallback, setting.versioned, setting.remote
            )
        elif setting.folder and setting[:3] != (self._setting or ())[:3]:
            self._project_id = self._after_move(self._project_id, setting)
        if setting.remote and setting.remote not in self._remotes:
            self._remotes.add(setting.remote)
            if folders.project_of(self.store.conn, setting.folder) == self._project_id:
                self._project_id = projects.ensure(self.store, setting.folder, setting.versioned, setting.remote)
        self._setting = setting
        if (subfolder := self._subfolder_in_use(sighting)) and subfolder != self._worked_in:
            self._project_id = self._after_work_in(self._project_id, subfolder, sighting)
        return self._project_id

    def _after_move(self, current: int, setting: Setting) -> int:
        """Going up out of a repository, or into a scratch folder, is not a move to another project."""
        repository = repository_of(setting.folder)
        own = folders.of_project(self.store.conn, current)
        is_scratch = repository.root.startswith(TEMPORARY) and not any(path.startswith(TEMPORARY) for path in own)
        if is_scratch or is_home(repository.root):
            return current
        if repository.kind != "git":
            went_up = any(path.startswith(repository.root + "/") for path in own)
            if went_up or folders.match(self.store.conn, repository, setting.versioned) == current:
                return current
        return projects.ensure(self.store, setting.folder, setting.versioned, setting.remote)

    def _after_work_in(self, current: int, subfolder: str, sighting: Sighting) -> int:
        """A session that runs above its repositories belongs to the one that it last changed or ran a command in."""
        parent, tool = sighting.setting.folder, sighting.event.tool
        if tool not in (*EDITING_TOOLS, "Bash") and current != folders.project_of(self.store.conn, parent):
            return current  # it only looks at another repository
        self._worked_in = subfolder
        repository = repository_of(subfolder)
        if repository.kind == "git":
            return projects.ensure(self.store, subfolder)
        if known := folders.match(self.store.conn, repository, versioned=True):
            return known
        edits_own_file = tool in EDITING_TOOLS and not is_home(parent) and "/." not in subfolder.removeprefix(parent)
        return projects.ensure(self.store, parent) if edits_own_file else current

    def _subfolder_in_use(self, sighting: Sighting) -> str:
        """The folder that a call works in, if the session runs in a folder above it that is no repository."""
        event, setting = sighting.event, sighting.setting
        if event.kind != "call" or not self._is_outside_repositories(setting):
            return ""
        if event.paths:
            target = os.path.dirname(event.paths[0])
        elif event.tool == "Bash" and (change := CHANGE_OF_FOLDER.match(event.command)):
            target = os.path.expanduser(change[1] or change[2] or change[3])
        else:
            target = sighting.workdir
        target = os.path.normpath(os.path.join(setting.folder, target))
        return target if target.startswith(setting.folder.rstrip("/") + "/") else ""

    def _is_outside_repositories(self, setting: Setting) -> bool:
        if setting not in self._parents:
            is_plain = bool(setting.folder) and repository_of(setting.folder).kind == "plain"
            self._parents[setting] = is_plain and (not setting.versioned or os.path.isdir(setting.folder))
        return self._parents[setting]
