"""Finds this machine's project for each project of an export."""

import os

from miner.store import projects, tombstones, transfer
from miner.store.connection import Store
from miner.store.folders import match
from miner.system.errors import MinerError
from miner.system.repository import Repository, repository_of
from miner.transcripts.admission import Admission
from miner.transfer.records import Folder, ProjectRecord


class ProjectMap:
    """`moves` maps a folder of the other machine, with all that lies under it, or a project's name, to one here."""

    def __init__(self, store: Store, admission: Admission, exported: list[ProjectRecord], moves: dict[str, str]):
        self._store, self._admission = store, admission
        self._holds_phrase = tombstones.phrase_test(store)
        self._ids: dict[str, int] = {}
        self._folders: dict[str, list[Folder]] = {}
        self.moved: set[str] = set()
        unused = set(moves)
        for record in exported:
            found = {old: folders for old in moves if (folders := _moved(record, old, moves[old]))}
            unused -= found.keys()
            self._folders[record.project] = found[max(found, key=len)] if found else record.folders
            if found:
                self.moved.add(record.project)
        if unused:
            known = ", ".join(folder.path for record in exported for folder in record.folders) or "none"
            raise MinerError(f"the export has no project under {min(unused)}. Its folders are: {known}.")

    def allows(self, name: str | None, session: str = "") -> bool:
        """Whether neither the project nor the session is excluded or purged here."""
        folders = [folder.path for folder in self._folders_of(name)] if name else [""]
        if self._holds_phrase(" ".join([name or "", *folders])):
            return False
        return all(self._admission.allows(session, folder) for folder in folders)

    def id_of(self, name: str) -> int:
        """A project is the same if it has one of the same folders, or the same git remote."""
        if name not in self._ids:
            folders = self._folders_of(name)
            known = next((found for each in folders if (found := match(self._store.conn, _repository(each)))), None)
            self._ids[name] = known or self._create(name, folders)
        return self._ids[name]

    def id_if_allowed(self, name: str | None) -> int | None:
        return self.id_of(name) if name and self.allows(name) else None

    def _create(self, name: str, folders: list[Folder]) -> int:
        project_id = projects.create(self._store, name)
        for repository in map(_repository, folders):
            transfer.add_folder(self._store, project_id, repository.root, repository.kind, repository.remote)
        return project_id

    def _folders_of(self, name: str) -> list[Folder]:
        if not self._folders.get(name):
            raise MinerError(f'the export uses the project "{name}" but lacks its line. Nothing was imported.')
        return self._folders[name]


def _moved(record: ProjectRecord, old: str, new: str) -> list[Folder]:
    if old == record.project:
        return [Folder(new, folder.kind, folder.remote) for folder in record.folders[:1]]
    inside = [folder for folder in record.folders if f"{folder.path}/".startswith(f"{old}/")]
    return [Folder(new + folder.path.removeprefix(old), folder.kind, folder.remote) for folder in inside]


def _repository(folder: Folder) -> Repository:
    here = repository_of(folder.path) if os.path.isdir(folder.path) else None
    return here if here and here.kind == "git" else Repository(folder.path, folder.kind, folder.remote)
