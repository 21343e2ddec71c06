"""Finds the transcripts."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from miner.clients import accounts
from miner.clients.client import Client
from miner.config.settings import Sources
from miner.system import locations

ENDINGS = (".jsonl", ".jsonl.zst")


class Found(NamedTuple):
    """A transcript as the scan saw it. These sort oldest first, so an original is read before its forks."""

    modified: int
    path: str
    size: int
    inode: int

    @property
    def stamp(self) -> str:
        return f"{self.inode} {self.size} {self.modified}"


@dataclass
class Scan:
    """The transcripts under some paths, and why any part could not be looked at."""

    files: list[Found] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)


def configured(sources: Sources) -> list[str]:
    """The folders to read. They need not exist yet."""
    if sources.paths:
        return [
            os.path.normpath(os.path.join(os.path.dirname(locations.config()), os.path.expanduser(path)))
            for path in sources.paths
        ]
    wanted = [client for client in accounts.in_use() if is_read(sources, client)]
    return [os.path.join(client.folder, name) for client in wanted for name in client.transcript_folders]


def is_read(sources: Sources, client: Client) -> bool:
    """An agent can have a key of its name in `[sources]` that switches it off."""
    return bool(getattr(sources, client.name, True))


def scan(paths: Iterable[str]) -> Scan:
    """Walk the folders, following links, and visit nothing twice. A file that is named outright may have any ending."""
    result, seen = Scan(), set()
    due = [(locations.absolute(path), True) for path in sorted(paths, reverse=True)]
    while due:
        path, is_wanted = due.pop()
        try:
            status = os.stat(path)
            if (identity := (status.st_dev, status.st_ino)) in seen:
                continue
            if stat.S_ISDIR(status.st_mode):
                seen.add(identity)
                with os.scandir(path) as entries:
                    inside = [entry for entry in entries if entry.name.endswith(ENDINGS) or _may_be_folder(entry)]
                # Links go last, so that a file is known by its real path.
                inside.sort(key=lambda entry: (entry.is_symlink(), entry.name), reverse=True)
                due += [(entry.path, entry.name.endswith(ENDINGS)) for entry in inside]
            elif is_wanted and stat.S_ISREG(status.st_mode):
                seen.add(identity)
                result.files.append(Found(status.st_mtime_ns, path, status.st_size, status.st_ino))
        except FileNotFoundError:
            continue
        except OSError as error:
            result.faults[path] = error.strerror or str(error)
    # A subagent is kept out if its session is, so sessions go first.
    result.files.sort(key=lambda found: ("/subagents/" in found.path, found))
    return result


def _may_be_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() or entry.is_dir()
