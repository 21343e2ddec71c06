"""Codex."""

from __future__ import annotations

import os

from miner.clients.client import Client
from miner.clients.files import text_of, upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Codex loads this much of a project's instruction files in all.
PROJECT_BYTES = 32 * 1024


class Codex(Client):
    name, title = "codex", "Codex"
    folder_variable, usual_folder = "CODEX_HOME", "~/.codex"
    transcript_folders = ("sessions", "archived_sessions")
    hooks_file = "hooks.json"
    hook_events = {
        "SessionStart": None,
        "SubagentStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": "Bash|apply_patch",
        "PostToolUse": "Bash",
    }
    hooks_note = "Trust them in Codex's /hooks to use them."
    reports_failures = False
    tool_names = {"apply_patch": "Edit"}
    mcp_key = "mcp_servers"

    @property
    def mcp_path(self) -> str:
        return os.path.join(self.folder, "config.toml")

    def instructions(self, cwd: str, subagent_type: str) -> Iterator[tuple[str, str]]:
        """The user's file, then the project's from the repository's root down. Without git, only that of `cwd`."""
        yield (path := _file_in(self.folder)), text_of(path)
        folders = upwards(cwd)
        root = next((index for index, folder in enumerate(folders) if os.path.exists(f"{folder}/.git")), 0)
        room = PROJECT_BYTES
        for path in map(_file_in, reversed(folders[: root + 1])):
            loaded = text_of(path).encode()[:room]
            room -= len(loaded)
            yield path, loaded.decode(errors="ignore")


def _file_in(folder: str) -> str:
    override = os.path.join(folder, "AGENTS.override.md")
    return override if os.path.exists(override) else os.path.join(folder, "AGENTS.md")


CLIENT = Codex
