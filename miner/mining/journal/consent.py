"""Which sessions may be sent where. The user agrees to one destination for each folder of transcripts.

The record is a file beside the store, so that restoring a backup brings back no consent that was withdrawn.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from miner import clients
from miner.clients.files import upwards
from miner.config.settings import Config, Scribe
from miner.mining.journal import backends
from miner.mining.journal.backends.base import Destination, Unavailable
from miner.system import locations
from miner.system.errors import MinerError
from miner.system.files import replace_file
from miner.transcripts import discovery

FILE = "consent.json"
SETTLE = "`miner consent` shows the destination and asks"
WHAT_IS_SENT = (
    "your prompts, a few lines of the agent's replies around them, failed commands with one line of their error, the "
    "project's memories, and its instruction files, such as CLAUDE.md, unless git ignores them"
)


@dataclass(frozen=True)
class Consent:
    """Without a `destination`, the user has refused or withdrawn it, and no backfill records another."""

    destination: Destination | None
    instruction_files: bool = True


Consents = dict[str, Consent]


def load() -> Consents:
    try:
        return msgspec.json.decode(_path().read_bytes(), type=Consents)
    except FileNotFoundError:
        return {}
    except msgspec.DecodeError as error:
        raise MinerError(
            f"{_path()} is damaged ({error}), so nothing is sent. Delete it, and run `miner consent`."
        ) from error


def record(paths: Iterable[str], consent: Consent) -> None:
    """Set the consent for these folders or files, in place of any for what they hold. A withdrawal there stays."""
    chosen = {real(path) for path in paths}
    others = {path: each for path, each in load().items() if not each.destination or chosen.isdisjoint(upwards(path))}
    _save(others | dict.fromkeys(sorted(chosen), consent))


def record_missing(
    settings: Scribe, paths: Iterable[str], instruction_files: bool
) -> tuple[list[str], Destination | None]:
    """Record this shell's destination for those of the paths that have none. Returns those, and the destination."""
    consents = load()
    wanted = {path for path in map(real, paths) if covering(consents, path) is None}
    if not (missing := sorted(path for path in wanted if wanted.isdisjoint(upwards(path)[1:]))):
        return [], None
    destination = here(settings)
    _save(consents | dict.fromkeys(missing, Consent(destination, instruction_files)))
    return missing, destination


def here(settings: Scribe) -> Destination:
    """Where a call from this shell would go. Raises Unavailable if none could."""
    backend = backends.load(settings.backend)
    return backend.destination(settings, backend.environment(settings, None))


def own_folders(config: Config) -> dict[str, str]:
    """The folders of transcripts of this shell's agents, each with its agent's title."""
    wanted = (client for client in clients.every() if discovery.is_read(config.sources, client))
    return {os.path.join(client.folder, name): client.title for client in wanted for name in client.transcript_folders}


def covering(consents: Mapping[str, Consent], path: str) -> Consent | None:
    """The consent for the nearest folder that holds the path."""
    return next((consents[folder] for folder in upwards(real(path)) if folder in consents), None)


def admits(consents: Mapping[str, Consent], path: str) -> bool:
    return bool((found := covering(consents, path)) and found.destination)


def reproduce(settings: Scribe, recorded: Destination) -> Mapping[str, str]:
    """The variables with which a call reaches the recorded destination. Raises Unavailable if none do."""
    backend = backends.load(settings.backend)
    environment = backend.environment(settings, recorded)
    if lacking := [name for name in recorded.digests if name.isupper() and not environment.get(name)]:
        raise Unavailable(
            f"{', '.join(lacking)} is not set here, so nothing goes to {recorded}. Set it, for a service as "
            f"docs/operations.md says, or choose anew: {SETTLE}"
        )
    if (found := backend.destination(settings, environment)) != recorded:
        change = f"it would now be {found}" if str(found) != str(recorded) else "its key or settings have changed"
        raise Unavailable(f"you agreed to {recorded}, but {change}, so nothing is sent. {SETTLE}")
    return environment


@lru_cache(maxsize=100_000)
def real(path: str) -> str:
    return os.path.realpath(locations.absolute(path))


def _save(consents: Consents) -> None:
    replace_file(_path(), msgspec.json.format(msgspec.json.encode(consents)))


def _path() -> Path:
    return Path(locations.home(), FILE)
