"""Keeps a new instruction file from making an agent stop loading another one."""

import os
from pathlib import Path

from miner.clients.claude import PROJECT_FILES
from miner.clients.codex import PROJECT_BYTES
from miner.clients.files import upwards
from miner.system import git, locations
from miner.system.errors import MinerError
from miner.system.repository import repository_of


def opening(path: Path) -> str:
    """What a file that does not exist yet must start with. Raises MinerError if nothing would keep the other loaded.

    Claude Code loads AGENTS.md only while it finds no CLAUDE.md, and Codex only while there is no AGENTS.override.md.
    """
    if path.exists():
        return ""
    if path.name == "AGENTS.override.md" and path.with_name("AGENTS.md").exists():
        raise _would_stop("Codex", path, path.with_name("AGENTS.md"))
    name = next((each for each in sorted(PROJECT_FILES, key=len, reverse=True) if path.match(each)), None)
    if name is None or (folder := path.parents[name.count("/")]) == Path.home() and "/" in name:
        return ""
    own = os.path.join(locations.absolute(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"), "CLAUDE.md")
    existing = (os.path.join(above, each) for above in upwards(str(folder)) for each in PROJECT_FILES)
    if str(path) == own or any(os.path.exists(each) for each in existing if each != own):
        return ""
    root = repository_of(str(folder)).worktree
    below = [Path(root, each) for each in git.tracked(root, ["*/AGENTS.md"])] if root else []
    above = [Path(each, "AGENTS.md") for each in upwards(str(folder))[1:]]
    others = [each for each in (*above, *(each for each in below if folder in each.parents[1:])) if each.exists()]
    if others:
        raise _would_stop("Claude Code", path, others[0])
    return f"@{os.path.relpath(folder / 'AGENTS.md', path.parent)}\n" if (folder / "AGENTS.md").exists() else ""


def check_size(path: Path, size: int) -> None:
    """Codex loads only so much of a project's AGENTS.md files, the root's first."""
    if path.name not in ("AGENTS.md", "AGENTS.override.md") or (path.exists() and size <= path.stat().st_size):
        return
    root = repository_of(str(path.parent)).worktree
    below = [Path(root, each) for each in git.tracked(root, ["*/AGENTS.md"])] if root else []
    before = path.stat().st_size if path.exists() else 0
    for other in (each for each in below if path.parent in each.parents[1:] and each.exists()):
        if before + other.stat().st_size <= PROJECT_BYTES < size + other.stat().st_size:
            raise MinerError(
                f"{path} would grow so much that Codex cuts {other}. It is untouched. Choose fewer with --id."
            )


def _would_stop(agent: str, path: Path, other: Path) -> MinerError:
    return MinerError(
        f"with {path}, {agent} would stop loading {other}. Nothing was written. Export to AGENTS.md instead."
    )
