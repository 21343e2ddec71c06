"""Small files that hold what the hook knows of a running session."""

import os

from miner.system import locations

# It exists while the current turn has edited files, and lists the guards that this concerns.
EDITED = "edited"


def folder() -> str:
    return os.path.join(locations.home(), "contexts")


def path_of(session: str) -> str:
    name = "".join(letter if letter.isascii() and letter.isalnum() else f"-{ord(letter):x}" for letter in session)
    return os.path.join(folder(), name[-200:])


class SessionFiles:
    """One session's files, by name. Nothing here raises or takes a lock."""

    def __init__(self, session: str) -> None:
        self._start = path_of(session)

    def read(self, name: str) -> str | None:
        try:
            with open(f"{self._start}.{name}", "rb") as file:
                return os.fsdecode(file.read())
        except OSError:
            return None

    def write(self, name: str, text: str, append: bool = False) -> bool:
        """Return whether the file exists now. On a full disk, it is left empty."""
        path, mode = f"{self._start}.{name}", os.O_APPEND if append else os.O_TRUNC
        try:
            os.makedirs(folder(), mode=0o700, exist_ok=True)
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | mode, 0o600), "wb") as file:
                file.write(text.encode(errors="replace"))
        except OSError:
            return os.path.exists(path) and os.access(path, os.W_OK)
        return True

    def remove(self, name: str) -> bool:
        try:
            os.unlink(f"{self._start}.{name}")
        except OSError:
            return False
        return True
